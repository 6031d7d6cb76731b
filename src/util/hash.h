/* CRC-32 fingerprints. Checkpoints store them, so what is hashed, and in which order, is part of
 * that format: a new field may be added only where it differs from its default. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each continues `hash`, and ignores a nullptr array. */
uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t size);

typedef struct HashField {
    size_t offset, size;
} HashField;

/* Hashes the listed fields of each item, so the result does not depend on the struct's layout. */
uint32_t hash_fields(uint32_t hash, const void *items, size_t count, size_t item_size,
                     const HashField *fields, size_t field_count);

#define HASH_FIELD(Type, member) {offsetof(Type, member), sizeof(((Type *)nullptr)->member)}
#define HASH_ITEMS(hash, items, count, fields)                                                     \
    hash_fields(hash, items, count, sizeof *(items), fields, sizeof(fields) / sizeof(HashField))

/* As doubles. */
#define HASH_NUMBERS(hash, ...)                                                                    \
    hash_bytes(hash, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))
