#pragma once

#include <stddef.h>

/* Returns an uninitialised, cache-line-aligned array, or nullptr; release it with free(). Large
 * arrays use huge pages, which avoids most page faults and TLB misses. */
void *array_allocate(size_t count, size_t item_size);

void *array_copy(const void *items, size_t count, size_t item_size);

/* For an array from another allocator; call it before the first write. */
void array_prefer_huge_pages(void *array, size_t bytes);
