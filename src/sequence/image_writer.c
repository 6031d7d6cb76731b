#include "sequence/image_writer.h"

#include "render/workload.h"
#include "sequence/output_memory.h"
#include "sequence/partial_output.h"
#include "util/atomic_file.h"
#include "util/path.h"

#include <inttypes.h>
#include <stdlib.h>

static bool format_frame_path(const ImageOutputs *outputs, int index, uint32_t frame,
                              char name[PATH_MAX], Error *error)
{
    return frame_pattern_format(outputs->patterns[index], outputs->number_fields[index], frame,
                                name) ||
           error_set(error, "the output's name is too long: %s", outputs->patterns[index]);
}

static bool validate_output_path(const char *name, const FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    if (!source_set_check_output(&sequence->sources, name, error))
        return false;
    if (options->results_path && path_is_same_file(name, options->results_path))
        return error_set(error, "%s cannot hold both the image and the results", name);
    if (options->dump_path && path_is_same_file(name, options->dump_path))
        return error_set(error, "%s cannot hold both the image and the dump", name);
    if (options->checkpoint_path && path_is_same_file(name, options->checkpoint_path))
        return error_set(error, "%s cannot hold both the image and the checkpoint", name);
    return path_check_writable(name, error);
}

/* Adds `path`, with its extension replaced by `suffix` and `extension`. */
static bool add_output_pattern(ImageOutputs *outputs, const FrameSequence *sequence,
                               const char *path, const char *suffix, const char *extension,
                               FrameNumberField field, Error *error)
{
    int index = outputs->count++, stem_length = (int)(path_get_extension(path) - path);
    outputs->number_fields[index] = is_video_path(path) ? (FrameNumberField){} : field;
    if (snprintf(outputs->patterns[index], PATH_MAX, "%.*s%s%s", stem_length, path, suffix,
                 extension) >= PATH_MAX)
        return error_set(error, "the output's name is too long: %s", path);
    if (sequence->is_worker)
        return true;
    char name[PATH_MAX];
    for (uint32_t i = 0; i < (outputs->number_fields[index].length ? sequence->frame_count : 1);
         i++)
        if (!format_frame_path(outputs, index, sequence->first_frame + i, name, error) ||
            !validate_output_path(name, sequence, error))
            return false;
    if (sequence->is_open_ended && outputs->number_fields[index].length &&
        !check_numbered_output(outputs->patterns[index], field, sequence->first_frame,
                               &sequence->sources, error))
        return false;
    return image_check_writable(name, frame_sequence_get_region(sequence).width,
                                frame_sequence_get_region(sequence).height, error);
}

static bool check_memory(const ImageOutputs *outputs, const FrameSequence *sequence, Error *error)
{
    enum { RGB_FILM_BYTES = 3 * sizeof(uint64_t), DENOISING_FILM_COUNT = 3 };
    const FrameParams *params = &sequence->options->params;
    const bool has_single_channel = sequence->scene->workload.ops &&
                                    sequence->scene->workload.ops->has_scalar_samples &&
                                    sequence->scene->samples == 1;
    OutputMemoryParams memory = {
        frame_sequence_get_region(sequence).width, frame_sequence_get_region(sequence).height,
        .film_bytes_per_pixel = has_single_channel ? sizeof(uint64_t) : RGB_FILM_BYTES};
    if (params->denoise)
        memory.film_bytes_per_pixel += (size_t)DENOISING_FILM_COUNT * RGB_FILM_BYTES;
    for (Aov aov = AOV_ALBEDO; aov <= AOV_OBJECT_ID; aov++)
        if (params->aov_mask & 1U << aov) {
            memory.film_bytes_per_pixel += RGB_FILM_BYTES;
            memory.aov_channel_count += aov_is_unfiltered(aov) ? 1 : 3;
        }
    const char *paths[MAX_OUTPUTS] = {};
    for (int i = 0; i < outputs->count; i++)
        paths[i] = outputs->patterns[i];
    return sequence->is_worker || check_output_memory(paths, outputs->count, memory, error);
}

static bool add_default_output(ImageOutputs *outputs, const FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    outputs->is_default = true;
    outputs->input_hash = compute_input_hash(options->input);
    DefaultOutput output;
    if (!select_default_output(&output, options->input, options->has_frames, &sequence->sources,
                               error))
        return false;
    if (output.conflicting_path[0] && !sequence->is_worker)
        frame_sequence_report(sequence, TRACER_NOTICE,
                              "%s is not an earlier output of %s; writing %s instead",
                              output.conflicting_path, options->input, output.pattern);
    return add_output_pattern(outputs, sequence, output.pattern, "", ".png", output.number_field,
                              error);
}

bool image_outputs_init(FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    ImageOutputs *outputs = &sequence->outputs;
    outputs->count = 0;
    if (sequence_uses_default_output(options) && !add_default_output(outputs, sequence, error))
        return false;
    for (int i = 0; i < options->output_count; i++) {
        const char *path = options->outputs[i];
        if (!add_output_pattern(outputs, sequence, path,
                                options->output_suffix ? options->output_suffix : "",
                                path_get_extension(path), frame_pattern_find_field(path), error))
            return false;
    }
    return check_memory(outputs, sequence, error);
}

/* Records only the input's base name, since its directories may be private. */
Image make_image_header(const FrameSequence *sequence, double samples)
{
    Image image = {.width = frame_sequence_get_region(sequence).width,
                   .height = frame_sequence_get_region(sequence).height,
                   .is_cancelled = sequence->options->is_cancelled};
    char number[32];
    image_add_metadata(&image, "Software", "tracer " TRACER_VERSION);
    image_add_metadata(&image, "Scene", path_get_basename(sequence->options->input));
    snprintf(number, sizeof number, "%" PRIu64, sequence->options->render.seed);
    image_add_metadata(&image, "Seed", number);
    snprintf(number, sizeof number, "%.10g", round(100.0 * samples) / 100.0);
    if (samples > 0.0)
        image_add_metadata(&image, "Samples", number);
    return image;
}

/* Only a default output records the input hash, so the bytes of a named output do not depend on
 * the input's directory. */
static Image make_frame_header(const FrameSequence *sequence, RenderJob *job)
{
    const ImageOutputs *outputs = &sequence->outputs;
    Image image = make_image_header(sequence, render_count_samples(job, nullptr));
    if (outputs->is_default && outputs->input_hash.text[0])
        image_add_metadata(&image, INPUT_HASH_KEY, outputs->input_hash.text);
    return image;
}

static bool write_bytes(const FrameSequence *sequence, const char *path, ByteRange bytes,
                        Error *error)
{
    AtomicFile file;
    if (!atomic_file_open_cancellable(&file, path, sequence->options->is_cancelled, error))
        return false;
    fwrite(bytes.start, 1, bytes.size, file.stream);
    return atomic_file_commit(&file, error);
}

static bool write_output(FrameSequence *sequence, int index, const Frame *frame, Image *image,
                         bool is_complete, Error *error)
{
    const ImageOutputs *outputs = &sequence->outputs;
    char name[PATH_MAX];
    if (!format_frame_path(outputs, index, frame->number, name, error))
        return false;
    if (!frame->job)
        return write_bytes(sequence, name, frame->encoded[index], error);
    const InputHash *required_hash = outputs->is_default ? &outputs->input_hash : nullptr;
    const char *path =
        is_complete ? name : redirect_partial_output(sequence, index, name, required_hash, error);
    return path && image_read_job(image, frame->job, image_format_from_path(name, error), error) &&
           image_write(path, image, error);
}

bool image_outputs_write(FrameSequence *sequence, const Frame *frame, bool is_complete)
{
    Image image = frame->job ? make_frame_header(sequence, frame->job) : (Image){};
    /* With several frames, the cores are already busy with one frame each. */
    if (frame->job && !sequence->is_open_ended && sequence->frame_count == 1)
        image.thread_pool = renderer_get_thread_pool(sequence->renderer);
    bool all_written = true;
    for (int i = 0; i < sequence->outputs.count; i++) {
        Error error;
        if (!is_video_path(sequence->outputs.patterns[i]) &&
            !write_output(sequence, i, frame, &image, is_complete, &error))
            all_written = frame_sequence_report_error(sequence, &error);
    }
    image_free_buffers(&image);
    return all_written;
}

bool image_outputs_encode(const FrameSequence *sequence, RenderJob *job, FILE *stream,
                          size_t *sizes, Error *error)
{
    const ImageOutputs *outputs = &sequence->outputs;
    Image image = make_frame_header(sequence, job);
    bool ok = true;
    for (int i = 0; ok && i < outputs->count; i++) {
        const long start = ftell(stream);
        const ImageFormat *format = image_format_from_path(outputs->patterns[i], error);
        ok = image_read_job(&image, job, format, error) &&
             ((format->is_video
                   ? fwrite(image.srgb, 3 * (size_t)image.width, image.height, stream) > 0
                   : format->encode(&image, stream)) ||
              error_set_out_of_memory(error));
        sizes[i] = (size_t)(ftell(stream) - start);
    }
    image_free_buffers(&image);
    return ok;
}
