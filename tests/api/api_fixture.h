/* Helpers for tests that use only tracer.h. */
#pragma once

#include "render/fixture.h"

#include <tracer.h>

enum { IMAGE_SIDE = 24, VALUE_COUNT = 3 * IMAGE_SIDE * IMAGE_SIDE };

typedef struct RgbImage {
    float rgb[VALUE_COUNT];
} RgbImage;

/* These expand to a list and its length. */
#define LIST(Type, ...) (const Type[]){__VA_ARGS__}, TR_COUNT_OF(((const Type[]){__VA_ARGS__}))
#define PARAMETERS(...) LIST(tracer_parameter, __VA_ARGS__)
#define ARRAYS(...) LIST(tracer_array, __VA_ARGS__)

#define NUMBERS(name, ...)                                                                         \
    {                                                                                              \
        name, TR_COUNT_OF(((const double[]){__VA_ARGS__})), .values = { __VA_ARGS__ }              \
    }

/* Calls `function` with an error as its last argument, and returns its result or fails the test. */
#define CHECKED(function, ...)                                                                     \
    ({                                                                                             \
        tracer_error error_;                                                                       \
        __auto_type result_ = function(__VA_ARGS__, &error_);                                      \
        if (!result_)                                                                              \
            fail_test(#function ": %s", error_.message);                                           \
        result_;                                                                                   \
    })

static inline tracer_devices *open_devices(uint64_t seed)
{
    static const tracer_mode MODES[] = {
        [MODE_CPU] = TRACER_CPU, [MODE_CUDA] = TRACER_CUDA, [MODE_HYBRID] = TRACER_HYBRID};
    const tracer_options options = {MODES[get_current_options().mode], .seed = seed};
    return CHECKED(tracer_open, &options);
}

static inline RgbImage render_frame(tracer_scene *scene, const tracer_frame *frame)
{
    tracer_render *job = CHECKED(tracer_render_start, scene, frame);
    CHECKED(tracer_render_finish, job);
    assert_near(tracer_render_progress(job), 1, 0);
    RgbImage image;
    tracer_render_read_linear(job, image.rgb);
    tracer_render_free(job);
    return image;
}

static inline double compute_mean_difference(const RgbImage *a, const RgbImage *b)
{
    double sum = 0;
    for (size_t i = 0; i < VALUE_COUNT; i++)
        sum += fabsf(a->rgb[i] - b->rgb[i]);
    return sum / VALUE_COUNT;
}

/* Only the CPU rounds every sample the same way in each render. */
static inline double get_equality_tolerance()
{
    return get_current_options().mode == MODE_CPU ? 0.0 : 2e-3;
}
