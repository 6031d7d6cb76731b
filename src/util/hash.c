#include "util/hash.h"

#include <libdeflate.h>

uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t size)
{
    return bytes ? libdeflate_crc32(hash, bytes, size) : hash;
}

uint32_t hash_fields(uint32_t hash, const void *items, size_t count, size_t item_size,
                     const HashField *fields, size_t field_count)
{
    size_t packed_size = 0;
    for (size_t i = 0; i < field_count && fields[i].offset == packed_size; i++)
        packed_size += fields[i].size;
    if (!items || packed_size == item_size)
        return hash_bytes(hash, items, count * item_size);
    for (const char *item = items; count-- > 0; item += item_size)
        for (size_t i = 0; i < field_count; i++)
            hash = hash_bytes(hash, item + fields[i].offset, fields[i].size);
    return hash;
}
