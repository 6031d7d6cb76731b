#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Allocation {
    void *block;
    struct Allocation *next;
} Allocation;

static Allocation *allocations;

void fail_test_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort(); /* unreachable: _fail calls longjmp, but is not declared noreturn */
}

void assert_near_at(const char *file, int line, const char *name, double actual, double expected,
                    double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_test_at(file, line, "%s is %.9g; expected %.9g within %.3g", name, actual, expected,
                     tolerance);
}

void assert_contains_at(const char *file, int line, const char *text, const char *substring)
{
    if (!strstr(text, substring))
        fail_test_at(file, line, "expected \"%s\" in \"%s\"", substring, text);
}

void skip_test(const char *reason)
{
    print_message("SKIP: %s\n", reason);
    skip();
    abort();
}

void skip_unless_assimp()
{
    if (!TRACER_HAS_ASSIMP)
        skip_test("models other than PLY need libassimp-dev and libjansson-dev");
}

/* Destructors run after atexit handlers, which can therefore still use these allocations. */
__attribute__((destructor)) static void free_allocations()
{
    while (allocations) {
        Allocation *entry = allocations;
        allocations = entry->next;
        free(entry->block);
        free(entry);
    }
}

void *free_at_exit(void *block)
{
    Allocation *entry = malloc(sizeof *entry);
    if (!block || !entry)
        fail_test("out of memory");
    *entry = (Allocation){block, allocations};
    allocations = entry;
    return block;
}

const char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = vformat_text(format, arguments);
    va_end(arguments);
    return text;
}

const char *vformat_text(const char *format, va_list arguments)
{
    char *text = nullptr;
    return free_at_exit(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

void text_builder_begin(TextBuilder *builder)
{
    builder->stream = open_memstream(&builder->text, &builder->size);
    assert_non_null(builder->stream);
}

const char *text_builder_end(TextBuilder *builder)
{
    assert_int_equal(fclose(builder->stream), 0);
    return free_at_exit(builder->text);
}

/* SplitMix64 */
uint32_t rng_next_u32(TestRng *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)(bits >> 32);
}

double rng_uniform(TestRng *random, double low, double high)
{
    return low + (high - low) * rng_next_u32(random) * 0x1p-32;
}
