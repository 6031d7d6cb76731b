#include "api/settings.h"

#include "demos/demos.h"
#include "image/image.h"
#include "sequence/frame_pattern.h"
#include "util/arrays.h"

#include <stdlib.h>
#include <string.h>

static void ignore_message(void *, tracer_severity, const char *)
{
}

SequenceOptions settings_get_options(const tracer_settings *settings)
{
    return settings ? settings->options
                    : (SequenceOptions){.checkpoint_seconds = 60.0,
                                        .frame_rate = 30.0,
                                        .render = render_get_default_options(),
                                        .load.extra_statements = DEMO_STATEMENTS,
                                        .is_standalone = true,
                                        .on_message = ignore_message};
}

tracer_settings *tracer_settings_create(tracer_error *error)
{
    tracer_settings *settings = calloc(1, sizeof *settings);
    if (settings)
        settings->options = settings_get_options(nullptr);
    else
        error_set_out_of_memory(error);
    return settings;
}

static bool set_flag(SequenceOptions *options, const OptionSpec *option, const char *value,
                     Error *error)
{
    int choice = 1;
    if (value && !parse_choice(value, (const char *const[]){"off", "on", nullptr}, &choice, error))
        return false;
    *(bool *)((char *)options + option->flag_offset) = choice == 1;
    return true;
}

static bool assign_option(tracer_settings *settings, const OptionSpec *option, const char *value,
                          Error *error)
{
    SequenceOptions options = settings->options;
    const Assignment assignment = {option, value ? strdup(value) : nullptr};
    if (value && !assignment.value)
        return error_set_out_of_memory(error);
    Error cause;
    const bool is_valid = option->apply ? option->apply(&options, assignment.value, &cause)
                                        : set_flag(&options, option, value, &cause);
    if (is_valid && ARRAY_APPEND(settings->assignments, settings->assignment_count,
                                 settings->assignment_capacity, assignment)) {
        settings->options = options;
        return true;
    }
    free(assignment.value);
    return is_valid ? error_set_out_of_memory(error)
                    : error_set(error, "--%s '%s': %s", option->info.name, value, cause.message);
}

bool tracer_settings_set(tracer_settings *settings, const char *name, const char *value,
                         tracer_error *error)
{
    if (!CHECK_NOT_NULL(settings, error) || !CHECK_NOT_NULL(name, error))
        return false;
    const OptionSpec *option = option_specs;
    while (option->info.name && strcmp(option->info.name, name) != 0)
        option++;
    if (!option->info.name)
        return error_set(error, "unknown option '%s'", name);
    if (option->apply && !value)
        return error_set(error, "--%s needs a value", name);
    return assign_option(settings, option, value, error);
}

void tracer_settings_set_message_callback(tracer_settings *settings,
                                          tracer_message_callback *callback, void *context)
{
    if (!settings)
        return;
    settings->options.on_message = callback ? callback : ignore_message;
    settings->options.message_context = context;
}

tracer_settings *settings_copy(const tracer_settings *settings, Error *error)
{
    tracer_settings *copy = tracer_settings_create(error);
    if (!copy || !settings)
        return copy;
    tracer_settings_set_message_callback(copy, settings->options.on_message,
                                         settings->options.message_context);
    for (size_t i = 0; i < settings->assignment_count; i++)
        if (!assign_option(copy, settings->assignments[i].option, settings->assignments[i].value,
                           error)) {
            tracer_settings_free(copy);
            return nullptr;
        }
    return copy;
}

void tracer_settings_free(tracer_settings *settings)
{
    if (!settings)
        return;
    for (size_t i = 0; i < settings->assignment_count; i++)
        free(settings->assignments[i].value);
    free(settings->assignments);
    free(settings);
}

const OptionInfo *get_option_info(size_t index)
{
    for (const OptionSpec *option = option_specs; option->info.name; option++)
        if (index-- == 0)
            return &option->info;
    return nullptr;
}

const char *tracer_get_option_name(size_t index)
{
    const OptionInfo *info = get_option_info(index);
    return info ? info->name : nullptr;
}

/* A numbered output, a video or --turntable selects every frame, unless --frames is given. */
static bool resolve_frame_range(SequenceOptions *options, Error *error)
{
    if ((options->no_output || options->discard_images) && options->output_count > 0)
        return error_set(error, "give either --output or %s",
                         options->discard_images ? "--discard" : "--no-output");
    if (options->load.overrides.turntable_frames && !options->has_frames) {
        options->has_frames = true;
        options->last_frame = SEQUENCE_LAST_FRAME;
    }
    const char *unnumbered = nullptr;
    for (int i = 0; i < options->output_count; i++)
        if (frame_pattern_find_field(options->outputs[i]).length == 0 &&
            !is_video_path(options->outputs[i]))
            unnumbered = options->outputs[i];
        else if (!options->has_frames)
            options->last_frame = SEQUENCE_LAST_FRAME;
    if (unnumbered && options->last_frame > options->first_frame)
        return error_set(
            error,
            "'%s' cannot hold several frames; put %%04d in the name for their numbers, or "
            "end it with .mp4",
            unnumbered);
    return true;
}

/* With --time or --noise, the scene's sample count is not a limit. */
bool resolve_options(SequenceOptions *options, Error *error)
{
    enum { MAX_ADAPTIVE_SAMPLES = 1 << 16 };
    if (!options->load.samples &&
        (options->params.time_limit > 0.0 || options->params.noise_threshold > 0.0))
        options->load.samples =
            options->params.time_limit > 0.0 ? SCENE_MAX_SAMPLES : MAX_ADAPTIVE_SAMPLES;
    return resolve_frame_range(options, error) &&
           (!options->checkpoint_path || !options->dump_path ||
            error_set(error, "a dump cannot be resumed; give either --dump or --checkpoint"));
}

static bool has_aov_output(const SequenceOptions *options)
{
    Error ignored;
    for (int i = 0; i < options->output_count; i++)
        if (image_format_from_path(options->outputs[i], &ignored)->supports_aovs)
            return true;
    return false;
}

bool settings_validate(const tracer_settings *settings, Error *error)
{
    SequenceOptions options = settings->options;
    return resolve_options(&options, error) &&
           (!options.params.aov_mask || has_aov_output(&options) ||
            error_set(error, "--layers needs an output that ends with .exr"));
}

bool settings_use_default_output(const tracer_settings *settings)
{
    return sequence_uses_default_output(&settings->options);
}

bool settings_use_ranks(const tracer_settings *settings)
{
    return !settings->options.is_standalone && launcher_get_rank_count() > 1;
}
