#include "sequence/simulate_only.h"

#include "util/clock.h"

#include <string.h>

/* A job costs more than a small step, so the stride between requested frames doubles until it takes
 * this long. */
static constexpr double STRIDE_SECONDS = 0.05;

bool run_frame_blocking(RenderContext *context, uint32_t number, const atomic_bool *is_cancelled,
                        RenderReport *report, Error *error)
{
    RenderJob *job = render_context_start_job(context, (FrameParams){.number = number}, error);
    if (!job)
        return false;
    while (!render_wait(job, STRIDE_SECONDS))
        if (*is_cancelled)
            render_cancel(job);
    bool ok = render_finish(job, report, error);
    render_free(job);
    return ok;
}

static void record_progress(FrameSequence *sequence, uint32_t number, const RenderReport *report)
{
    uint32_t end = sequence->first_frame + sequence->frame_count;
    sequence->done_count = number < sequence->first_frame ? 0 : number + 1 - sequence->first_frame;
    sequence->progress = (number + 1.0) / end;
    sequence->report.is_complete = number + 1 == end;
    sequence->report.build_seconds += report->build_seconds;
    memcpy(sequence->report.device, report->device, sizeof report->device);
}

bool simulate_frames(FrameSequence *sequence, Error *error)
{
    if (!frame_sequence_open_context(sequence, error))
        return false;
    uint32_t last = sequence->first_frame + sequence->frame_count - 1, number = 0, stride = 1;
    bool ok = true;
    while (!sequence->report.is_complete &&
           frame_sequence_report_progress(sequence, sequence->progress, nullptr)) {
        RenderReport report;
        double start = clock_get_seconds();
        ok = run_frame_blocking(sequence->context, number, sequence->options->is_cancelled, &report,
                                error);
        if (!ok || !report.is_complete)
            break;
        record_progress(sequence, number, &report);
        stride = min_u32(clock_get_seconds() - start < STRIDE_SECONDS ? 2 * stride : stride, last);
        number = min_u32(number + stride, last);
    }
    return ok && frame_sequence_collect_stats(sequence, error);
}
