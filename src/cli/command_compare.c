/* tracer compare FILE */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first mode's results, which the others are measured against. */
typedef struct Baseline {
    float *rgb;
    double render_seconds;
} Baseline;

/* A fractal's few chaotic pixels dominate its RMS error, so the mismatch fraction is given too. */
typedef struct ImageDifference {
    double rms, max_error, mismatch_fraction;
} ImageDifference;

static constexpr double MISMATCH_TOLERANCE = 0.01;

static ImageDifference measure_difference(const float *a, const float *b, size_t count)
{
    size_t mismatch_count = 0;
    double square_sum = 0.0, max_error = 0.0;
    for (size_t i = 0; i < count; i++) {
        double difference = fabs((double)a[i] - b[i]);
        square_sum += difference * difference;
        max_error = difference > max_error ? difference : max_error;
        mismatch_count += difference > MISMATCH_TOLERANCE * fabsf(a[i]);
    }
    return (ImageDifference){sqrt(square_sum / (double)count), max_error,
                             (double)mismatch_count / (double)count};
}

static bool print_row(Baseline *baseline, const SequenceStatus *status, const char *mode)
{
    const size_t value_count = 3 * (size_t)status->width * status->height;
    float *rgb = calloc(value_count, sizeof *rgb);
    if (!rgb)
        return print_error_format("out of memory");
    tracer_render_read_linear(status->last_render, rgb);
    if (!baseline->rgb) {
        *baseline = (Baseline){rgb, status->render_seconds};
        printf("%s: ", status->input);
        print_workload(status);
        printf("\n%-7s %9s %9s %9s %9s %9s %9s  %s\n", "mode", "build s", "render s", "speed-up",
               "rms diff", "max diff", "1% apart", "device (speed)");
    }
    const ImageDifference difference = measure_difference(baseline->rgb, rgb, value_count);
    if (rgb != baseline->rgb)
        free(rgb);
    printf("%-7s %9.4f %9.4f %8.2fx %9.2g %9.2g %8.3f%%  %s (", mode, status->build_seconds,
           status->render_seconds, baseline->render_seconds / status->render_seconds,
           difference.rms, difference.max_error, 100.0 * difference.mismatch_fraction,
           status->device);
    print_speed(status);
    puts(")");
    fflush(stdout);
    return true;
}

static bool show_progress(void *bar, double progress, tracer_render *)
{
    progress_bar_update(bar, progress);
    return true;
}

static bool measure_mode(Baseline *baseline, const CliOptions *options, tracer_sequence *sequence,
                         const char *mode)
{
    Error error;
    if (!tracer_sequence_load(sequence, &error))
        return print_error(&error);
    interrupt_install_handler();
    ProgressBar bar = progress_bar_begin();
    tracer_sequence_set_progress_callback(sequence, show_progress, &bar);
    const bool ok = tracer_sequence_run(sequence, &error);
    progress_bar_erase(&bar);
    const SequenceStatus status = sequence_get_status(sequence);
    if (!ok)
        return !status.only_write_failed && print_error(&error);
    if (!status.is_complete)
        return print_error_format("interrupted in %s mode", mode);
    return append_results(options, sequence) && print_row(baseline, &status, mode);
}

/* -o out.png becomes out-cpu.png, and so on. */
static bool compare_mode(Baseline *baseline, const CliOptions *options, const char *mode)
{
    Error error;
    if (!tracer_settings_set(options->settings, "mode", mode, &error) ||
        !tracer_settings_set(options->settings, "alone", "on", &error))
        return print_error(&error);
    char suffix[16];
    snprintf(suffix, sizeof suffix, "-%s", mode);
    tracer_sequence *sequence = create_sequence(options, suffix, false);
    if (!sequence)
        return false;
    /* Hybrid waits too, so that it has its GPU from the first tile. */
    const bool has_gpu = strcmp(mode, "cpu") != 0 && sequence_wait_for_gpu(sequence, &error);
    bool ok = true;
    if (!has_gpu && strcmp(mode, "cuda") == 0)
        printf("%-7s unavailable: %s\n", mode, error.message);
    else
        ok = measure_mode(baseline, options, sequence, mode);
    tracer_sequence_free(sequence);
    return ok;
}

bool command_compare(const CliOptions *options)
{
    Baseline baseline = {};
    bool ok = true;
    for (const Subcommand *command = subcommands; ok && command->kind == COMMAND_RENDER; command++)
        ok = *interrupt_get_flag() ? print_error_format("interrupted")
                                   : compare_mode(&baseline, options, command->name);
    free(baseline.rgb);
    return ok;
}
