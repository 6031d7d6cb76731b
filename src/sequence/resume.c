#include "sequence/resume.h"

#include "image/image.h"
#include "scene/commit.h"
#include "util/atomic_file.h"
#include "util/hash.h"
#include "util/path.h"

#include <sys/stat.h>

uint32_t resume_hash_options(const FrameSequence *sequence)
{
    const SequenceOptions *options = sequence->options;
    const Rectangle crop = options->params.crop;
    const uint64_t settings[] = {
        options->render.seed, options->render.sampler, crop.x, crop.y, crop.width, crop.height};
    return hash_bytes(0, settings, sizeof settings);
}

static uint32_t hash_output_settings(const FrameSequence *sequence)
{
    const FrameParams *params = &sequence->options->params;
    const Scene *scene = sequence->scene;
    const double settings[] = {
        scene->samples,     scene->tone_mapping.exposure, scene->tone_mapping.filmic,
        params->time_limit, params->noise_threshold,      params->denoise,
        params->aov_mask};
    return hash_bytes(0, settings, sizeof settings);
}

static bool set_scene_mismatch_error(Error *error)
{
    return error_set(error,
                     "the checkpoint is of another scene, size, depth, crop, seed or sampler");
}

static bool check_earlier_images_exist(const FrameSequence *sequence, Error *error)
{
    const ImageOutputs *outputs = &sequence->outputs;
    for (int i = 0; i < outputs->count; i++)
        for (uint32_t frame = sequence->first_frame;
             frame < sequence->resumed.frame && !is_video_path(outputs->patterns[i]); frame++) {
            char name[PATH_MAX];
            struct stat status;
            frame_pattern_format(outputs->patterns[i], outputs->number_fields[i], frame, name);
            if (stat(name, &status) != 0 || status.st_size == 0)
                return error_set(error, "the checkpoint is at frame %u, but %s is missing",
                                 sequence->resumed.frame, name);
        }
    return true;
}

static bool validate_checkpoint(const FrameSequence *sequence, Error *error)
{
    const Checkpoint *checkpoint = &sequence->resumed;
    const size_t body_bytes = sequence->scene->bodies.count * sizeof(BodyState);
    if (checkpoint->scene_hash != sequence->scene_hash ||
        checkpoint->snapshot.sections[SNAPSHOT_BODIES].size != body_bytes)
        return set_scene_mismatch_error(error);
    if (checkpoint->first_frame != sequence->first_frame ||
        (!sequence->is_open_ended &&
         checkpoint->frame - checkpoint->first_frame >= sequence->frame_count))
        return error_set(error,
                         "the checkpoint holds frames %u to %u; --frames must start with those",
                         checkpoint->first_frame, checkpoint->frame);
    if (checkpoint->frame > checkpoint->first_frame &&
        checkpoint->display_hash != sequence->settings_hash)
        return error_set(error, "the checkpoint's finished frames have other samples, time, noise, "
                                "exposure, curve, layers or denoising");
    return check_earlier_images_exist(sequence, error);
}

static bool add_checkpoint_context(const FrameSequence *sequence, Error *error)
{
    return error_set(error, "%s: %s; it was not modified; delete it or use another path to restart",
                     sequence->options->checkpoint_path, error->message);
}

void resume_select_scene(FrameSequence *sequence)
{
    const char *path = sequence->options->checkpoint_path;
    const uint32_t seed = resume_hash_options(sequence);
    uint32_t saved_hash = 0;
    if (!path || !checkpoint_read_scene_hash(path, &saved_hash) ||
        saved_hash == render_hash_scene(seed, sequence->scene))
        return;
    sequence->is_read_as_0_1 = true;
    Scene *candidate =
        frame_sequence_load_scene(sequence, sequence->options->first_frame, &(Error){});
    sequence->is_read_as_0_1 = candidate && saved_hash == render_hash_scene(seed, candidate);
    scene_free(sequence->is_read_as_0_1 ? sequence->scene : candidate);
    if (!sequence->is_read_as_0_1)
        return;
    sequence->scene = candidate;
    if (!sequence->is_worker)
        frame_sequence_report(
            sequence, TRACER_NOTICE,
            "%s continues with the scene as tracer 0.1.0 read it, without 16-bit textures, "
            "a sky's exposure and primaries, or newer glTF materials; delete it to restart with "
            "them",
            path);
}

bool resume_from_checkpoint(FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    if (!options->checkpoint_path)
        return true;
    if (options->results_path && path_is_same_file(options->checkpoint_path, options->results_path))
        return error_set(error, "%s cannot hold both the checkpoint and the results",
                         options->results_path);
    sequence->scene_hash = render_hash_scene(resume_hash_options(sequence), sequence->scene);
    sequence->settings_hash = hash_output_settings(sequence);
    if (!checkpoint_read(options->checkpoint_path, &sequence->resumed, error) ||
        (sequence->resumed.buffer && !validate_checkpoint(sequence, error)))
        return add_checkpoint_context(sequence, error);
    if (sequence->resumed.buffer) {
        sequence->done_count = sequence->resumed_count =
            sequence->resumed.frame - sequence->first_frame;
        sequence->frame_count = max_u32(sequence->frame_count, sequence->resumed_count + 1);
    }
    return atomic_file_check_writable(options->checkpoint_path, error);
}

bool resume_validate_frame(const FrameSequence *sequence, Error *error)
{
    if (sequence->resumed.snapshot.sections[SNAPSHOT_CELL_SAMPLES].size == 0)
        return true;
    return scene_seek(sequence->scene, &(FrameRequest){.frame = sequence->resumed.frame}, error) &&
           scene_commit(sequence->scene, error) &&
           (render_hash_scene(resume_hash_options(sequence), sequence->scene) ==
                sequence->resumed.frame_hash ||
            set_scene_mismatch_error(error) || add_checkpoint_context(sequence, error));
}

bool resume_save_checkpoint(const FrameSequence *sequence, uint32_t number, uint32_t frame_hash,
                            const FrameSnapshot *snapshot, Error *error)
{
    const Checkpoint checkpoint = {sequence->scene_hash,  frame_hash, sequence->settings_hash,
                                   sequence->first_frame, number,     .snapshot = *snapshot};
    return checkpoint_write(sequence->options->checkpoint_path, &checkpoint, error);
}
