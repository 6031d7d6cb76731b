#include "cli/summary.h"

#include "cli/console.h"
#include "cli/interrupt.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define DEFAULT_RESULTS_DIRECTORY "results/"

void print_workload(const SequenceStatus *status)
{
    if (status->done_count < status->frame_count)
        printf("%u of ", status->done_count);
    if (status->is_simulation_only) {
        printf("%u frame%s", status->frame_count, status->frame_count == 1 ? "" : "s");
        return;
    }
    if (status->frame_count > 1)
        printf("%u frames, ", status->frame_count);
    printf("%ux%u", status->width, status->height);
    if (status->kind == SCENE_KIND_BUDDHABROT) /* its samples are not per pixel */
        return;
    printf(", ");
    if (status->has_early_stop || status->samples > status->scene_samples) {
        printf("%.1f samples", status->samples);
        return;
    }
    if (status->samples < status->scene_samples)
        printf("%.2f of ", floor(100.0 * status->samples) / 100.0);
    printf("%u sample%s", status->scene_samples, status->scene_samples == 1 ? "" : "s");
}

void print_speed(const SequenceStatus *status)
{
    if (status->frame_rate > 0.0)
        printf("%.1f frames/s; last frame: ", status->frame_rate);
    bool has_both = status->frame_summary[0] && status->simulation_summary[0];
    printf("%s%s%s", status->frame_summary, has_both ? "; " : "", status->simulation_summary);
}

static void print_summary(tracer_sequence *sequence, const SequenceStatus *status)
{
    size_t output_count = 0;
    for (const char *path; (path = tracer_sequence_get_output(sequence, output_count));
         output_count++)
        printf("%s%s", output_count > 0 ? ", " : "", path);
    printf("%s", output_count > 0 ? ": " : "");
    print_workload(status);
    printf(", %.3f s (", status->total_seconds);
    if (!status->is_simulation_only)
        printf("%.3f s rendering%s", status->render_seconds,
               status->frame_summary[0] || status->simulation_summary[0] || status->frame_rate > 0.0
                   ? ", "
                   : "");
    print_speed(status);
    printf(") on %s\n", status->device);
    fflush(stdout);
}

static bool print_interruption(const SequenceStatus *status, bool has_output)
{
    int percent = progress_to_percent(status->progress);
    if (!has_output)
        return print_error_format("interrupted at %d%%", percent);
    if (status->frame_count == 1)
        return print_error_format("interrupted at %d%%; wrote the partial image", percent);
    return print_error_format("interrupted at %d%%; wrote frames %u to %u", percent,
                              status->first_frame, status->first_frame + status->done_count - 1);
}

bool append_results(const CliOptions *options, tracer_sequence *sequence)
{
    const char *path = options->results_path;
    if (!path && access(DEFAULT_RESULTS_DIRECTORY, F_OK) != 0)
        return true;
    Error error;
    interrupt_set_exit_timeout(true);
    const bool ok = sequence_append_results(
        sequence, path ? path : DEFAULT_RESULTS_DIRECTORY "timings.csv", &error);
    interrupt_set_exit_timeout(false);
    if (!ok)
        print_message(nullptr, path ? TRACER_FAILURE : TRACER_WARNING, error.message);
    return ok || !path;
}

bool report_sequence(const CliOptions *options, tracer_sequence *sequence)
{
    const SequenceStatus status = sequence_get_status(sequence);
    if (status.done_count == 0)
        return print_error_format("interrupted before %s was ready; nothing was written",
                                  status.frame_count == 1 && !status.is_simulation_only
                                      ? "any part of the image"
                                      : "the first frame");
    const bool is_written = !status.only_write_failed;
    interrupt_set_exit_timeout(true);
    if (is_written)
        print_summary(sequence, &status);
    interrupt_set_exit_timeout(false);
    const bool is_recorded = append_results(options, sequence);
    if (is_written && !status.is_complete)
        return print_interruption(&status, tracer_sequence_get_output(sequence, 0) != nullptr);
    return is_written && is_recorded;
}
