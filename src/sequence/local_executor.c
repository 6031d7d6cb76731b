#include "sequence/frame_executor.h"

/* Two on the devices, and one queued. */
enum { MAX_JOBS_IN_FLIGHT = 3 };

/* One frame of a trajectory is read while one renders. */
enum { MAX_TRAJECTORY_JOBS_IN_FLIGHT = 2 };

static bool open_context(void *sequence, Error *error)
{
    return frame_sequence_open_context(sequence, error);
}

static bool start_job(void *sequence, Frame *frame, Error *error)
{
    frame->job = frame_sequence_start_job(sequence, frame->number, error);
    return frame->job != nullptr;
}

static bool wait_for_job(void *, Frame *frame, double timeout_seconds)
{
    return render_wait(frame->job, timeout_seconds);
}

static bool finish_job(void *, Frame *frame, RenderReport *report, Error *error)
{
    return render_finish(frame->job, report, error);
}

FrameExecutor local_executor_create(FrameSequence *sequence)
{
    return (FrameExecutor){sequence,
                           scene_is_trajectory(sequence->scene) ? MAX_TRAJECTORY_JOBS_IN_FLIGHT
                                                                : MAX_JOBS_IN_FLIGHT,
                           .open = open_context,
                           .start = start_job,
                           .wait = wait_for_job,
                           .finish = finish_job};
}
