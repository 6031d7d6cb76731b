/* Linear light to 8-bit sRGB, correctly rounded, without a power function for each value. */
#pragma once

#include "util/portability.h"

/* Red in the low byte, then green, blue and alpha. */
typedef uint32_t Rgba8;
#define RGBA8_WHITE 0xffffffffU

/* The table covers [2^-13, 1) in steps finer than one code. */
enum { SRGB_FIRST_BUCKET = (127 - 13) << 7, SRGB_BUCKET_COUNT = 13 << 7 };

typedef struct SrgbTable {
    uint8_t min_code[SRGB_BUCKET_COUNT];
    float thresholds[256];
} SrgbTable;

void srgb_table_fill(SrgbTable *table);

float srgb_decode(float encoded);

TR_HOST_DEVICE uint8_t srgb_encode(const SrgbTable *table, float linear)
{
    linear = min_float(max_float(linear, 0x1p-13f), 0x1.fffffep-1f);
    uint8_t code = table->min_code[(float_to_bits(linear) >> 16) - SRGB_FIRST_BUCKET];
    return code + (linear >= table->thresholds[code]);
}
