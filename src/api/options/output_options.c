#include "api/options/output_options.h"

#include "api/options/options.h"

#include <ctype.h>
#include <stdio.h>

static bool parse_seconds(const char *text, double *seconds, Error *error)
{
    return read_numbers(text, 1, 0.001, 1e9, seconds) ||
           error_set(error, "expected seconds, at least 0.001");
}

bool set_time(SequenceOptions *options, const char *value, Error *error)
{
    return parse_seconds(value, &options->params.time_limit, error);
}

bool set_noise(SequenceOptions *options, const char *value, Error *error)
{
    return read_numbers(value, 1, 1e-5, 1.0, &options->params.noise_threshold) ||
           error_set(error, "expected a relative error from 0.00001 to 1; 0.02 is barely visible");
}

bool set_crop(SequenceOptions *options, const char *value, Error *error)
{
    uint64_t width = 0, height = 0, x = 0, y = 0;
    if (!read_unsigned(&value, 1, SCENE_MAX_SIDE, &width) ||
        tolower((unsigned char)*value++) != 'x' ||
        !read_unsigned(&value, 1, SCENE_MAX_SIDE, &height) || *value++ != '+' ||
        !read_unsigned(&value, 0, SCENE_MAX_SIDE, &x) || *value++ != '+' ||
        !read_unsigned(&value, 0, SCENE_MAX_SIDE, &y) || *value)
        return error_set(error, "expected WIDTHxHEIGHT+LEFT+TOP, in pixels");
    options->params.crop = (Rectangle){(uint32_t)x, (uint32_t)y, (uint32_t)width, (uint32_t)height};
    return true;
}

bool set_aovs(SequenceOptions *options, const char *value, Error *error)
{
    static const char *const names[] = {"albedo", "normal", "depth", "id", "all", nullptr};
    static const uint32_t bits[] = {1U << AOV_ALBEDO, 1U << AOV_NORMAL, 1U << AOV_DEPTH,
                                    1U << AOV_OBJECT_ID, (2U << AOV_OBJECT_ID) - 2};
    do {
        char name[16];
        int length = (int)strcspn(value, ","), choice = 0;
        snprintf(name, sizeof name, "%.*s", length, value);
        if (!parse_choice(name, names, &choice, error))
            return error_set(error, "%s, separated by commas", error->message);
        options->params.aov_mask |= bits[choice];
        value += length;
    } while (*value++);
    return true;
}

bool set_turntable(SequenceOptions *options, const char *value, Error *error)
{
    return parse_count(value, SCENE_MAX_FRAME, &options->load.overrides.turntable_frames, error);
}

bool set_frame_rate(SequenceOptions *options, const char *value, Error *error)
{
    return read_numbers(value, 1, 0.1, 1000.0, &options->frame_rate) ||
           error_set(error, "expected frames per second, from 0.1 to 1000");
}

bool set_checkpoint(SequenceOptions *options, const char *value, Error *error)
{
    options->checkpoint_path = value;
    return value[0] || error_set(error, "expected the name of a file");
}

bool set_checkpoint_interval(SequenceOptions *options, const char *value, Error *error)
{
    return parse_seconds(value, &options->checkpoint_seconds, error);
}
