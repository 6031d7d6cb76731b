#include "sequence/video_writer.h"

#include "image/deflate.h"
#include "sequence/partial_output.h"
#include "util/memory.h"

#include <stdlib.h>

static bool encode_frame(VideoWriter *writer, const uint8_t *srgb, Error *error)
{
    for (int i = 0; i < writer->count; i++)
        if (!video_encoder_add_frame(&writer->encoders[i], srgb, error))
            return false;
    return true;
}

static bool replay_cached_frames(VideoWriter *writer, uint32_t frame_count, Error *error)
{
    uint8_t *srgb = array_allocate(writer->cache.frame_bytes, 1);
    bool ok = srgb || error_set_out_of_memory(error);
    for (; ok && writer->frame_count < frame_count; writer->frame_count++)
        ok = frame_cache_read(&writer->cache, srgb, error) && encode_frame(writer, srgb, error);
    free(srgb);
    return ok;
}

bool video_writer_open(VideoWriter *writer, const FrameSequence *sequence, Error *error)
{
    writer->count = 0;
    writer->cache.stream = nullptr;
    writer->frame_count = 0;
    writer->failed = false;
    pthread_mutex_init(&writer->lock, nullptr);
    pthread_cond_init(&writer->frame_added, nullptr);
    const SequenceOptions *options = sequence->options;
    const ImageOutputs *outputs = &sequence->outputs;
    Image header = make_image_header(
        sequence, frame_sequence_has_early_stop(sequence) ? 0.0 : sequence->scene->samples);
    for (int i = 0; i < outputs->count; i++) {
        if (!is_video_path(outputs->patterns[i]))
            continue;
        if (!video_encoder_open(&writer->encoders[writer->count], outputs->patterns[i], &header,
                                options->frame_rate, error))
            return false;
        writer->output_indices[writer->count++] = i;
    }
    return writer->count == 0 || !options->checkpoint_path ||
           (frame_cache_open(&writer->cache, options->checkpoint_path,
                             writer->encoders[0].frame_bytes, sequence->resumed_count > 0, error) &&
            replay_cached_frames(writer, sequence->resumed_count, error));
}

bool video_writer_add_frame(VideoWriter *writer, const FrameSequence *sequence, const Frame *frame)
{
    if (writer->count == 0)
        return true;
    Error error;
    Image image = {};
    if (frame->job)
        image_read_job_srgb(&image, frame->job, false, &error);
    const uint8_t *srgb = frame->job ? image.srgb : frame->encoded[writer->output_indices[0]].start;
    uint8_t *compressed = nullptr;
    size_t compressed_size = 0;
    bool ok = srgb || error_set_out_of_memory(&error);
    if (ok && writer->cache.stream) {
        compressed = deflate_to_zlib(srgb, writer->cache.frame_bytes, nullptr, &compressed_size);
        ok = compressed || error_set_out_of_memory(&error);
    }
    pthread_mutex_lock(&writer->lock);
    while (writer->frame_count < frame->number - sequence->first_frame)
        pthread_cond_wait(&writer->frame_added, &writer->lock);
    if (!writer->failed &&
        !(ok && encode_frame(writer, srgb, &error) &&
          (!compressed || frame_cache_append(&writer->cache, compressed, compressed_size, &error))))
        writer->failed = !frame_sequence_report_error(sequence, &error);
    ok = !writer->failed;
    writer->frame_count++;
    pthread_cond_broadcast(&writer->frame_added);
    pthread_mutex_unlock(&writer->lock);
    free(compressed);
    image_free_buffers(&image);
    return ok;
}

static bool commit_video(VideoEncoder *encoder, FrameSequence *sequence, int output_index,
                         Error *error)
{
    const bool is_complete =
        sequence->report.is_complete && encoder->frame_count == sequence->frame_count;
    if (!video_encoder_finish(encoder, error) ||
        (!is_complete && !redirect_partial_file(sequence, output_index, &encoder->file, error))) {
        video_encoder_discard(encoder);
        return false;
    }
    if (!video_encoder_commit(encoder, error))
        return false;
    if (!is_complete && !frame_sequence_is_cancelled(sequence))
        frame_sequence_report(sequence, TRACER_NOTICE, "%s contains the first %u frames",
                              encoder->file.target_path, encoder->frame_count);
    return true;
}

bool video_writer_close(VideoWriter *writer, FrameSequence *sequence)
{
    bool ok = true;
    for (int i = 0; i < writer->count; i++) {
        Error error;
        VideoEncoder *encoder = &writer->encoders[i];
        const bool is_interrupted_resume =
            frame_sequence_is_cancelled(sequence) && encoder->frame_count > 0;
        if (!encoder->pid ||
            (encoder->frame_count <= sequence->resumed_count && !is_interrupted_resume))
            video_encoder_discard(encoder);
        else if (!commit_video(encoder, sequence, writer->output_indices[i], &error))
            ok = frame_sequence_report_error(sequence, &error);
    }
    frame_cache_close(&writer->cache);
    pthread_cond_destroy(&writer->frame_added);
    pthread_mutex_destroy(&writer->lock);
    return ok;
}
