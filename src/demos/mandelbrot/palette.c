#include "demos/mandelbrot/palette.h"

#include "util/srgb.h"

enum { STOP_COUNT = 8 };

static const uint32_t COLORS[][STOP_COUNT] = {
    [PALETTE_CLASSIC] = {0x02042a, 0x0c2f8a, 0x3a8ad8, 0xc8ecf8, 0xfff3cf, 0xffb020, 0xb04a08,
                         0x2a0c18},
    [PALETTE_EMBER] = {0x0a0418, 0x3c0f5e, 0x8c2468, 0xd8483c, 0xfa9a1c, 0xfcf2b0, 0xb8683c,
                       0x38142c},
    [PALETTE_LAGOON] = {0x03121f, 0x08405c, 0x0f8c92, 0x84d8bc, 0xfaf4dc, 0xf29c78, 0xa03c58,
                        0x2c1840},
    [PALETTE_SILVER] = {0x101014, 0x34363c, 0x80838a, 0xd0d2d6, 0xfafafa, 0xd0d2d6, 0x80838a,
                        0x34363c},
};

/* A Catmull-Rom spline through the stops, in sRGB, which is roughly perceptually uniform. */
static float interpolate_channel(const uint32_t *stops, uint32_t index, int shift)
{
    const uint32_t segment_length = PALETTE_SIZE / STOP_COUNT;
    float p[4], t = (float)(index % segment_length) / (float)segment_length;
    for (uint32_t i = 0; i < 4; i++)
        p[i] = (float)(stops[(index / segment_length + STOP_COUNT - 1 + i) % STOP_COUNT] >> shift &
                       0xff) /
               255.0f;
    float cubic = 3.0f * (p[1] - p[2]) + p[3] - p[0];
    float quadratic = 2.0f * p[0] - 5.0f * p[1] + 4.0f * p[2] - p[3];
    float value = p[1] + 0.5f * t * (p[2] - p[0] + t * (quadratic + t * cubic));
    return min_float(max_float(value, 0.0f), 1.0f);
}

void palette_fill(PaletteEntry table[PALETTE_SIZE], MandelbrotPalette palette)
{
    for (uint32_t i = 0; i < PALETTE_SIZE; i++) {
        float linear[3];
        uint32_t srgb = 0;
        for (int channel = 0; channel < 3; channel++) {
            float encoded = interpolate_channel(COLORS[palette], i, 16 - 8 * channel);
            linear[channel] = srgb_decode(encoded);
            srgb |= (uint32_t)lrintf(255.0f * encoded) << 8 * channel;
        }
        table[i] = (PaletteEntry){{linear[0], linear[1], linear[2]}, srgb};
    }
}
