/* Common test helpers. They fail the test instead of returning errors, and the strings that they
 * return are freed at exit. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include <cmocka.h>

/* Use fail_test instead of these cmocka macros. */
#undef fail
#undef fail_msg

/* Assertions */

[[gnu::format(printf, 3, 4)]]
#define fail_test(...) fail_test_at(__FILE__, __LINE__, __VA_ARGS__)
[[noreturn]] void fail_test_at(const char *file, int line, const char *format, ...);

/* Unlike cmocka's assert_float_equal, fails on NaN and infinity. */
#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at(__FILE__, __LINE__, #actual, actual, expected, tolerance)
void assert_near_at(const char *file, int line, const char *name, double actual, double expected,
                    double tolerance);

#define assert_between(actual, low, high)                                                          \
    assert_near(actual, 0.5 * (double)(low) + 0.5 * (double)(high),                                \
                0.5 * (double)(high) - 0.5 * (double)(low))

#define assert_contains(text, substring) assert_contains_at(__FILE__, __LINE__, text, substring)
void assert_contains_at(const char *file, int line, const char *text, const char *substring);

/* Skips the test, and prints "SKIP: " and `reason` for run.sh to report. */
[[noreturn]] void skip_test(const char *reason);

void skip_unless_assimp();

/* Sets LC_NUMERIC to de_DE, or skips the test if it is unavailable. The caller restores "C". */
void use_decimal_comma_locale();

/* Text and random numbers */

[[gnu::format(printf, 1, 2)]]
const char *format_text(const char *format, ...);
const char *vformat_text(const char *format, va_list arguments);

/* Builds a long string: begin, print to `stream`, end. */
typedef struct TextBuilder {
    FILE *stream;
    char *text;
    size_t size;
} TextBuilder;

void text_builder_begin(TextBuilder *builder);
const char *text_builder_end(TextBuilder *builder);

/* Takes ownership of a malloc block and returns it. */
void *free_at_exit(void *block);

/* Seed by initializing: `TestRng rng = 42;`. */
typedef struct TestRng {
    uint64_t state;
} TestRng;

uint32_t rng_next_u32(TestRng *random);
double rng_uniform(TestRng *random, double low, double high);

/* Files */

const char *get_env_or(const char *name, const char *fallback);

/* The environment variables TRACER_PROGRAM and TRACER_SOURCE_DIR override the macros of the same
 * names, so that test binaries can be copied to other machines. */
const char *get_program_path();
const char *get_source_path(const char *relative);

/* Returns a path in the third-party sample corpus; skips the test if the corpus is absent. */
const char *get_corpus_path(const char *relative);

/* Paths in a per-process temporary directory that is removed at exit. */
const char *make_temp_path(const char *name); /* creates nothing */
const char *make_temp_directory();            /* a new, empty one per call */
const char *write_temp_text(const char *name, const char *text);
const char *write_temp_bytes(const char *name, const void *bytes, size_t size);

void write_file(const char *path, const void *bytes, size_t size);

/* The result is NUL-terminated. `size` may be nullptr. */
const char *read_file(const char *path, size_t *size);

bool file_exists(const char *path);

/* Subprocesses */

typedef struct ProcessSpec {
    const char *const *argv;        /* nullptr-terminated; argv[0] is searched on PATH */
    const char *directory;          /* working directory; nullptr to inherit */
    const char *const *environment; /* optional list: "NAME=value" sets, "NAME" unsets */
} ProcessSpec;

#define ARGV(...) ((const char *const[]){__VA_ARGS__, nullptr})

typedef struct Process {
    pid_t pid;
    const char *out_path, *err_path; /* stdout and stderr files */
} Process;

typedef struct ProcessResult {
    int status; /* the exit status, or 128 + the signal number */
    const char *out, *err;
} ProcessResult;

/* Runs without a shell, and waits for the process to exit. */
ProcessResult process_run(ProcessSpec command);
Process process_start(ProcessSpec command);
ProcessResult process_wait(Process process);
