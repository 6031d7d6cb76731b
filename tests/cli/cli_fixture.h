/* Runs the tracer executable in a temporary directory. */
#pragma once

#include "output/output_readers.h"

/* A cmocka setup: changes to a new directory that holds only ball.txt, a 48x32 scene of 4
 * samples. */
int enter_temp_directory(void **state);

#define TEST_IN_TEMP_DIRECTORY(test) cmocka_unit_test_setup(test, enter_temp_directory)

/* Options that make ball.txt render for longer than any test. */
#define LONG_RENDER_ARGS "--samples", "16000000", "--threads", "1"

void write_text(const char *path, const char *text);

/* With DISPLAY unset. */
ProcessResult run_tracer_argv(const char *const *arguments);
#define run_tracer(...) run_tracer_argv(ARGV(get_program_path(), __VA_ARGS__))

#define assert_status(result, expected) assert_status_at(__FILE__, __LINE__, result, expected)
void assert_status_at(const char *file, int line, ProcessResult result, int expected);

/* For polling loops: sleeps briefly, and after a total of one minute kills the process and fails
 * the test. `poll_count` starts at 0. */
void sleep_or_time_out(Process child, int *poll_count);

bool is_running(Process child);

/* Fails the test on timeout. */
ProcessResult wait_for_exit(Process child);

void assert_files_equal(const char *a, const char *b);

void skip_unless_ffmpeg();
void skip_unless_exr();

/* Runs ffmpeg or ffprobe, which must succeed. */
ProcessResult run_ffmpeg(const char *const *arguments);
