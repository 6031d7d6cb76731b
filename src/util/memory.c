#include "util/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

void array_prefer_huge_pages(void *array, size_t bytes)
{
    size_t page_offset = (uintptr_t)array % (size_t)getpagesize();
    if (bytes >= HUGE_PAGE_BYTES)
        madvise((char *)array - page_offset, page_offset + bytes, MADV_HUGEPAGE);
}

void *array_allocate(size_t count, size_t item_size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_size, &bytes))
        return nullptr;
    void *array = nullptr;
    if (posix_memalign(&array, bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES,
                       bytes ? bytes : 1))
        return nullptr;
    array_prefer_huge_pages(array, bytes);
    return array;
}

void *array_copy(const void *items, size_t count, size_t item_size)
{
    void *copy = array_allocate(count, item_size);
    return copy ? memcpy(copy, items, count * item_size) : nullptr;
}
