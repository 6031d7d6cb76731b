#include "media_fixture.h"

#include <stdlib.h>

const char *write_vol_file(const char *name, const float *values, const uint32_t size[3])
{
    const uint32_t integers[] = {1, size[0], size[1], size[2], 1};
    const float bounds[] = {-1, -1, -1, 1, 1, 1};
    TextBuilder file;
    text_builder_begin(&file);
    fputs("VOL\3", file.stream);
    fwrite(integers, sizeof integers, 1, file.stream);
    fwrite(bounds, sizeof bounds, 1, file.stream);
    fwrite(values, sizeof *values, (size_t)size[0] * size[1] * size[2], file.stream);
    const char *bytes = text_builder_end(&file);
    return write_temp_bytes(name, bytes, file.size);
}

float *make_random_grid(const uint32_t size[3])
{
    TestRng random = {7};
    float *values = free_at_exit(calloc((size_t)size[0] * size[1] * size[2], sizeof *values)),
          *next = values;
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x++)
                *next++ = (x / 12 + y / 12 + z / 12) % 2 ? 0 : (float)rng_uniform(&random, 0, 2);
    return values;
}
