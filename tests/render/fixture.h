/* Runs a list of tests on every device and through every intersection code path. */
#pragma once

#include "support/test_image.h"

/* Runs on the CPU, then in cuda and hybrid modes if there is a GPU. Returns the failure count. */
#define run_in_all_modes(tests) run_test_variants(tests, TR_COUNT_OF(tests), false)

/* The same, and in each mode again with tiny shapes of each type added to every scene. They are too
 * small to change the image, but numerous enough that the scene needs a BVH. */
#define run_with_bvh_padding(tests) run_test_variants(tests, TR_COUNT_OF(tests), true)

int run_test_variants(const struct CMUnitTest *tests, size_t count, bool with_padding);

const char *get_current_mode_name();
RenderOptions get_current_options();

/* Renders in the current mode with the current BVH padding. Every scene may use these materials:
 * black, grey (0.5) and white; mirror; glass (1.5); lamp and spot (radiance 1; spot one-sided). */
[[gnu::format(printf, 1, 2)]]
TestImage render_scene(const char *format, ...);

/* Returns the scene text that render_scene would render. */
const char *add_scene_fixtures(const char *text);

/* Enough samples that the standard error of the mean of values in [0, 1] is below 0.0014. */
#define PROBE "size 16 16\nsamples 512\n"
#define PROBE_TOLERANCE 0.005

#define assert_mean(image, expected, tolerance)                                                    \
    do {                                                                                           \
        TestImage measured = (image);                                                              \
        assert_near(image_compute_mean(&measured), expected, tolerance);                           \
    } while (0)

/* Detects rare events, such as light leaks, that a mean would hide. */
#define assert_black(image)                                                                        \
    do {                                                                                           \
        TestImage measured = (image);                                                              \
        assert_near(image_compute_max(&measured), 0, 0);                                           \
    } while (0)
