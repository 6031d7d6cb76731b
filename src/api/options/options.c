#include "api/options/options.h"

#include "api/options/output_options.h"
#include "api/options/scene_options.h"
#include "image/image.h"
#include "util/number.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *const mode_names[] = {
    [MODE_CPU] = "cpu", [MODE_CUDA] = "cuda", [MODE_HYBRID] = "hybrid", nullptr};

const char *const sampler_names[] = {
    [SAMPLER_SOBOL] = "sobol", [SAMPLER_RANDOM] = "random", nullptr};

/* strtoull alone would also accept spaces and a minus sign. */
bool read_unsigned(const char **text, uint64_t min_value, uint64_t max_value, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = nullptr;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0 && *number >= min_value && *number <= max_value;
}

static bool parse_unsigned(const char *text, uint64_t min_value, uint64_t max_value,
                           uint64_t *number, Error *error)
{
    return (read_unsigned(&text, min_value, max_value, number) && !*text) ||
           error_set(error, "expected an integer from %" PRIu64 " to %" PRIu64, min_value,
                     max_value);
}

bool parse_count(const char *text, uint32_t max_value, uint32_t *count, Error *error)
{
    uint64_t number = 0;
    bool ok = parse_unsigned(text, 1, max_value, &number, error);
    *count = (uint32_t)number;
    return ok;
}

static bool parse_dimensions(const char *text, uint32_t max_side, uint64_t max_area,
                             uint32_t *width, uint32_t *height, Error *error)
{
    uint64_t parsed_width = 0, parsed_height = 0;
    if (!read_unsigned(&text, 1, max_side, &parsed_width) ||
        tolower((unsigned char)*text++) != 'x' ||
        !read_unsigned(&text, 1, max_side, &parsed_height) || *text)
        return error_set(error, "expected WIDTHxHEIGHT, each from 1 to %u", max_side);
    if (parsed_width * parsed_height > max_area)
        return error_set(error, "width times height may be at most %" PRIu64, max_area);
    *width = (uint32_t)parsed_width;
    *height = (uint32_t)parsed_height;
    return true;
}

bool read_numbers(const char *text, int count, double min_value, double max_value, double *numbers)
{
    Error ignored;
    StringView remaining = string_view_make(text);
    for (int i = 0; i < count; i++) {
        StringView token = i + 1 < count ? string_view_split(&remaining, ',') : remaining;
        if (!number_read_finite(token, "", &numbers[i], &ignored) || numbers[i] < min_value ||
            numbers[i] > max_value)
            return false;
    }
    return true;
}

bool parse_choice(const char *text, const char *const *names, int *choice, Error *error)
{
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(text, names[*choice]) == 0)
            return true;
    error_set(error, "expected %s", names[0]);
    for (int i = 1; names[i]; i++)
        error_set(error, "%s%s%s", error->message, names[i + 1] ? ", " : " or ", names[i]);
    return false;
}

static bool add_output(SequenceOptions *options, const char *value, Error *error)
{
    if (options->output_count == MAX_OUTPUTS)
        return error_set(error, "expected at most %d outputs", MAX_OUTPUTS);
    options->outputs[options->output_count++] = value;
    return image_format_from_path(value, error) != nullptr;
}

static bool set_dump(SequenceOptions *options, const char *value, Error *error)
{
    options->dump_path = value;
    return value[0] || error_set(error, "expected the name of an XYZ file");
}

static bool set_frames(SequenceOptions *options, const char *value, Error *error)
{
    uint64_t first = 0, last = SEQUENCE_LAST_FRAME;
    bool ok = read_unsigned(&value, 0, SEQUENCE_LAST_FRAME - 1, &first);
    if (*value != ':')
        last = first;
    else if (*++value)
        ok &= read_unsigned(&value, first, SEQUENCE_LAST_FRAME - 1, &last);
    options->has_frames = true;
    options->first_frame = (uint32_t)first;
    options->last_frame = (uint32_t)last;
    return (ok && !*value) ||
           error_set(error,
                     "expected FRAME, FIRST:LAST or FIRST: with integers 0 <= FIRST <= LAST");
}

static bool set_size(SequenceOptions *options, const char *value, Error *error)
{
    return parse_dimensions(value, SCENE_MAX_SIDE, SCENE_MAX_PIXELS, &options->load.width,
                            &options->load.height, error);
}

static bool set_samples(SequenceOptions *options, const char *value, Error *error)
{
    return parse_count(value, SCENE_MAX_SAMPLES, &options->load.samples, error);
}

static bool set_depth(SequenceOptions *options, const char *value, Error *error)
{
    return parse_count(value, SCENE_MAX_DEPTH, &options->load.depth, error);
}

static bool set_seed(SequenceOptions *options, const char *value, Error *error)
{
    return parse_unsigned(value, 0, UINT64_MAX, &options->render.seed, error);
}

static bool set_sampler(SequenceOptions *options, const char *value, Error *error)
{
    int choice = 0;
    if (!parse_choice(value, sampler_names, &choice, error))
        return false;
    options->render.sampler = (SamplerKind)choice;
    return true;
}

static bool set_threads(SequenceOptions *options, const char *value, Error *error)
{
    uint32_t thread_count = 0;
    bool ok = parse_count(value, THREAD_POOL_MAX_THREADS, &thread_count, error);
    options->render.thread_count = (int)thread_count;
    options->has_thread_count = true;
    return ok;
}

static bool set_tile(SequenceOptions *options, const char *value, Error *error)
{
    return parse_dimensions(value, SCENE_MAX_SIDE, SCENE_MAX_PIXELS, &options->render.tile_width,
                            &options->render.tile_height, error);
}

static bool set_block(SequenceOptions *options, const char *value, Error *error)
{
    RenderOptions *render = &options->render;
    render->has_block_size = true;
    render->block_height = 1;
    if (!strpbrk(value, "xX"))
        return parse_count(value, RENDER_MAX_BLOCK_THREADS, &render->block_width, error);
    return parse_dimensions(value, RENDER_MAX_BLOCK_THREADS, RENDER_MAX_BLOCK_THREADS,
                            &render->block_width, &render->block_height, error);
}

static bool set_gpu_percent(SequenceOptions *options, const char *value, Error *error)
{
    return read_numbers(value, 1, 0.01, 100.0, &options->render.gpu_percent) ||
           error_set(error, "expected a number from 0.01 to 100");
}

static bool set_devices(SequenceOptions *options, const char *value, Error *error)
{
    RenderOptions *render = &options->render;
    render->gpu_count = 0;
    for (uint64_t device;
         render->gpu_count < MAX_GPUS && read_unsigned(&value, 0, INT32_MAX, &device);) {
        render->gpus[render->gpu_count++] = (int)device;
        if (!*value)
            return true;
        if (*value++ != ',')
            break;
    }
    return error_set(error, "expected up to %d comma-separated GPU indices, from 0", MAX_GPUS);
}

static bool set_instruction_set(SequenceOptions *options, const char *value, Error *error)
{
    static const char *const names[] = {"baseline", "avx2", "avx512", nullptr};
    int choice = 0;
    const bool ok = parse_choice(value, names, &choice, error);
    options->render.instruction_set = names[choice]; /* static, since a renderer retains it */
    return ok;
}

static bool set_asset_root(SequenceOptions *options, const char *value, Error *error)
{
    struct stat status;
    options->load.asset_root = value;
    return (stat(value, &status) == 0 && S_ISDIR(status.st_mode)) ||
           error_set(error, "expected an existing directory");
}

static bool set_mode(SequenceOptions *options, const char *value, Error *error)
{
    int choice = 0;
    if (!parse_choice(value, mode_names, &choice, error))
        return false;
    options->render.mode = (RenderMode)choice;
    return true;
}

#define FLAG(member) .flag_offset = offsetof(SequenceOptions, member)

const OptionSpec option_specs[] = {
    {{"output", "FILE", "png, jpg, pfm, hdr, exr or mp4; repeatable (default: FILE's name as .png)",
      IMAGE_COMMANDS, 'o'},
     .apply = add_output},
    {{"no-output", nullptr, "write no image; a simulation is stepped but not rendered",
      IMAGE_COMMANDS, 0},
     FLAG(no_output)},
    {{"discard", nullptr, "write no image, but still render a simulation's frames", IMAGE_COMMANDS,
      0},
     FLAG(discard_images)},
    {{"dump", "FILE", "write a simulation's frames as extended XYZ", COMMAND_RENDER, 0},
     .apply = set_dump},
    {{"frames", "A:B", "frames A to B, from 0; -o then needs %04d or mp4 (default: 0, or else all)",
      IMAGE_COMMANDS, 0},
     .apply = set_frames},
    {{"turntable", "N", "orbit the camera around the scene in N frames", SCENE_COMMANDS, 0},
     .apply = set_turntable},
    {{"fps", "N", "video frames per second (default: 30)", IMAGE_COMMANDS, 0},
     .apply = set_frame_rate},
    {{"time", "SECONDS", "time limit for sampling each image", IMAGE_COMMANDS, 0},
     .apply = set_time},
    {{"noise", "LEVEL", "sample each tile until its relative error is this low", IMAGE_COMMANDS, 0},
     .apply = set_noise},
    {{"crop", "WxH+X+Y", "render only this region of the image", IMAGE_COMMANDS, 0},
     .apply = set_crop},
    {{"denoise", nullptr, "denoise the image with Open Image Denoise", IMAGE_COMMANDS, 0},
     FLAG(params.denoise)},
    {{"layers", "LIST", "AOVs for an exr: albedo, normal, depth, id or all", IMAGE_COMMANDS, 0},
     .apply = set_aovs},
    {{"checkpoint", "FILE", "save progress to FILE; resume from it if it exists", COMMAND_RENDER,
      0},
     .apply = set_checkpoint},
    {{"interval", "SECONDS", "between checkpoints (default: 60)", COMMAND_RENDER, 0},
     .apply = set_checkpoint_interval},
    {{"size", "WxH", "image size, overriding the scene's", SCENE_COMMANDS, 0}, .apply = set_size},
    {{"samples", "N", "samples per pixel, overriding the scene's", SCENE_COMMANDS, 0},
     .apply = set_samples},
    {{"depth", "N", "maximum path depth, overriding the scene's", SCENE_COMMANDS, 0},
     .apply = set_depth},
    {{"view", "FROM", "front, back, left, right, top, bottom, or AZIMUTH,ELEVATION", SCENE_COMMANDS,
      0},
     .apply = set_view},
    {{"up", "AXIS", "y or z: the axis that is up in FILE", SCENE_COMMANDS, 0},
     .apply = set_up_axis},
    {{"orthographic", nullptr, "use an orthographic projection", SCENE_COMMANDS, 0},
     FLAG(load.overrides.orthographic)},
    {{"environment", "F", "light from an HDR or EXR image, or studio", SCENE_COMMANDS, 0},
     .apply = set_environment},
    {{"background", "B", "sky, transparent, white, black, #RRGGBB or linear R,G,B", SCENE_COMMANDS,
      0},
     .apply = set_background},
    {{"floor", "on|off", "a shadow-catcher ground plane", SCENE_COMMANDS, 0}, .apply = set_floor},
    {{"exposure", "STOPS", "each stop doubles the brightness of a png or jpg", SCENE_COMMANDS, 0},
     .apply = set_exposure},
    {{"curve", "NAME", "tone mapping: plain sRGB, or filmic to compress highlights", SCENE_COMMANDS,
      0},
     .apply = set_curve},
    {{"asset-root", "DIR", "the only directory from which a model may read other files",
      SCENE_COMMANDS | COMMAND_INFO, 0},
     .apply = set_asset_root},
    {{"seed", "N", "random seed; different seeds give independent noise",
      IMAGE_COMMANDS | COMMAND_BENCH, 0},
     .apply = set_seed},
    {{"sampler", "NAME", "sobol (default) or random", IMAGE_COMMANDS, 0}, .apply = set_sampler},
    {{"threads", "N", "CPU threads (default: every core the process may use)", COMMON_COMMANDS, 0},
     .apply = set_threads},
    {{"tile", "WxH", "CPU tile size in pixels", IMAGE_COMMANDS, 0}, .apply = set_tile},
    {{"block", "WxH", "threads in a CUDA block; N alone is Nx1", IMAGE_COMMANDS, 0},
     .apply = set_block},
    {{"devices", "LIST", "the GPUs to use, as 0,2 (default: all)", IMAGE_COMMANDS | COMMAND_BENCH,
      0},
     .apply = set_devices},
    {{"alone", nullptr, "under mpirun or srun, run each rank independently",
      COMMON_COMMANDS | COMMAND_MATRIX, 0},
     FLAG(is_standalone)},
    {{"gpu-percent", "N", "occupy only this percentage of the GPU (default: 100)", IMAGE_COMMANDS,
      0},
     .apply = set_gpu_percent},
    {{"isa", "NAME", "baseline, avx2 or avx512 (default: the best supported)",
      IMAGE_COMMANDS | COMMAND_BENCH | COMMAND_MATRIX, 0},
     .apply = set_instruction_set},
    {{"mode", "NAME", "cpu, cuda or hybrid (the default)", 0, 0}, .apply = set_mode},
    {},
};
static_assert(sizeof option_specs / sizeof *option_specs <= MAX_LIBRARY_OPTIONS,
              "increase MAX_LIBRARY_OPTIONS");
