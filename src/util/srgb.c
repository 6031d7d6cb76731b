#include "util/srgb.h"

float srgb_decode(float encoded)
{
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

void srgb_table_fill(SrgbTable *table)
{
    for (int code = 0; code < 256; code++)
        table->thresholds[code] = srgb_decode(((float)code + 0.5f) / 255.0f);
    uint8_t code = 0;
    for (uint32_t bucket = 0; bucket < SRGB_BUCKET_COUNT; bucket++) {
        while (float_from_bits((SRGB_FIRST_BUCKET + bucket) << 16) >= table->thresholds[code])
            code++;
        table->min_code[bucket] = code;
    }
}
