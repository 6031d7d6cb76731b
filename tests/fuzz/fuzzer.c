/* libFuzzer entry point. Each input is written to $FUZZED_FILE, whose extension selects the
 * parser. */
#include "fuzz_dispatch.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = getenv("FUZZED_FILE");
    FILE *file = path ? fopen(path, "we") : nullptr;
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0 || !fuzz_file(path))
        abort();
    return 0;
}
