#include "import/trajectory/page_release.h"

#include <stdint.h>
#include <sys/mman.h>

/* A multiple of the page size on every system. */
enum { RELEASE_BYTES = 1 << 22 };

void release_consumed_pages(const char **resident_begin, const LineReader *text)
{
    const char *end = text->remaining.begin;
    if (end - *resident_begin < 2 * (ptrdiff_t)RELEASE_BYTES)
        return;
    const char *begin = *resident_begin + -(uintptr_t)*resident_begin % RELEASE_BYTES;
    *resident_begin = end - (uintptr_t)end % RELEASE_BYTES;
    madvise((void *)begin, (size_t)(*resident_begin - begin), MADV_DONTNEED);
}

bool skip_rows_releasing_pages(LineReader *text, size_t count, const char **resident_begin,
                               Error *error)
{
    for (size_t skipped = 0; skipped < count; skipped++) {
        if (line_reader_skip_rows(text, 1) == 0)
            return line_reader_report_truncation(text, skipped, count, error);
        release_consumed_pages(resident_begin, text);
    }
    return true;
}
