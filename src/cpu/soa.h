/* Structure-of-arrays (SoA) storage: word k of item i is at words[k * stride + i].
 *
 * A loop that loads item i, calls scalar functions on it and stores it back is vectorised across
 * items, and the compiler removes the loads and stores of unused words. */
#pragma once

#include "util/portability.h"

#define WORD_COUNT(type) (sizeof(type) / sizeof(uint32_t))

TR_HOST_DEVICE void soa_load(void *item, size_t size, const uint32_t *words, size_t stride,
                             size_t i)
{
    TR_UNROLL
    for (size_t k = 0; k < size / sizeof *words; k++)
        memcpy((char *)item + k * sizeof *words, &words[k * stride + i], sizeof *words);
}

TR_HOST_DEVICE void soa_store(uint32_t *words, size_t stride, size_t i, const void *item,
                              size_t size)
{
    TR_UNROLL
    for (size_t k = 0; k < size / sizeof *words; k++)
        memcpy(&words[k * stride + i], (const char *)item + k * sizeof *words, sizeof *words);
}

#define SOA_GET(type, words, stride, i)                                                            \
    ({                                                                                             \
        type item_;                                                                                \
        soa_load(&item_, sizeof item_, words, stride, i);                                          \
        item_;                                                                                     \
    })

#define SOA_SET(words, stride, i, value)                                                           \
    do {                                                                                           \
        __auto_type value_ = (value);                                                              \
        soa_store(words, stride, i, &value_, sizeof value_);                                       \
    } while (0)
