#include "sequence/trajectory_writer.h"

#include "sequence/partial_output.h"
#include "util/path.h"

bool dump_writer_open(DumpWriter *writer, const FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    writer->is_open = false;
    if (!options->dump_path)
        return true;
    if (!frame_sequence_is_simulated(sequence))
        return error_set(error, "--dump needs a flock or nbody statement, and %s has none",
                         options->input);
    if (options->results_path && path_is_same_file(options->dump_path, options->results_path))
        return error_set(error, "%s cannot hold both the dump and the results", options->dump_path);
    writer->is_open = trajectory_file_open(
        &writer->file, options->dump_path, sequence->scene->bodies.count,
        sequence->scene->bodies.has_masses, sequence->options->is_cancelled, error);
    return writer->is_open;
}

bool dump_writer_add_frame(DumpWriter *writer, const FrameSequence *sequence, const Frame *frame,
                           Error *error)
{
    if (!writer->is_open ||
        trajectory_file_add_frame(&writer->file, frame->number,
                                  frame->job ? render_get_bodies(frame->job)
                                             : frame->snapshot.sections[SNAPSHOT_BODIES].start,
                                  renderer_get_thread_pool(sequence->renderer), error))
        return true;
    trajectory_file_discard(&writer->file);
    writer->is_open = false;
    return false;
}

bool dump_writer_close(DumpWriter *writer, FrameSequence *sequence, Error *error)
{
    if (!writer->is_open)
        return true;
    if (sequence->done_count > 0 &&
        (sequence->report.is_complete ||
         redirect_partial_file(sequence, DUMP_OUTPUT_INDEX, &writer->file.file, error)))
        return trajectory_file_commit(&writer->file, error);
    trajectory_file_discard(&writer->file);
    return sequence->done_count == 0;
}
