/* Compares random pixels with MPFR. With TRACER_FULL_SIZE=1 in the environment, it uses the
 * benchmark's views, tests every method and checks 4000 pixels of each. */
#include "../render/fixture.h"
#include "views.h"

#include <mpfr.h>

enum { MAX_PIXELS = 4000 };

typedef struct TestView {
    const char *name, *x, *y, *height;
    uint32_t columns, rows, iterations, precision, quick_pixel_count;
    const char *const *options; /* the first is the default */
} TestView;

static double compute_exact_value(const TestView *view, uint32_t columns, uint32_t rows,
                                  uint32_t pixel)
{
    uint32_t row = pixel / columns;
    const double offsets[] = {pixel % columns + 0.5 - 0.5 * columns, 0.5 * rows - row - 0.5};
    mpfr_t c[2], x, y, xx, yy;
    mpfr_inits2(view->precision, c[0], c[1], x, y, xx, yy, (mpfr_ptr) nullptr);
    for (int axis = 0; axis < 2; axis++) {
        mpfr_set_str(x, view->height, 10, MPFR_RNDN);
        mpfr_mul_d(x, x, offsets[axis], MPFR_RNDN);
        mpfr_div_ui(x, x, rows, MPFR_RNDN);
        mpfr_set_str(c[axis], axis ? view->y : view->x, 10, MPFR_RNDN);
        mpfr_add(c[axis], c[axis], x, MPFR_RNDN);
    }
    mpfr_set(x, c[0], MPFR_RNDN);
    mpfr_set(y, c[1], MPFR_RNDN);
    double value = 0;
    for (uint32_t n = 0; n < view->iterations && value == 0; n++) {
        mpfr_sqr(xx, x, MPFR_RNDN);
        mpfr_sqr(yy, y, MPFR_RNDN);
        double norm = mpfr_get_d(xx, MPFR_RNDN) + mpfr_get_d(yy, MPFR_RNDN);
        if (norm >= 36)
            value = n + 1 - log2(log2(sqrt(norm)));
        mpfr_add(x, x, x, MPFR_RNDN);
        mpfr_mul(y, x, y, MPFR_RNDN);
        mpfr_add(y, y, c[1], MPFR_RNDN);
        mpfr_sub(x, xx, yy, MPFR_RNDN);
        mpfr_add(x, x, c[0], MPFR_RNDN);
    }
    mpfr_clears(c[0], c[1], x, y, xx, yy, (mpfr_ptr) nullptr);
    return value;
}

/* A pixel is a mismatch if its value differs by half an iteration or more. */
static void default_method_matches_mpfr_in_99_percent_of_pixels(void **state)
{
    const TestView *view = *state;
    bool is_full_size = *get_env_or("TRACER_FULL_SIZE", "") == '1' && view->options[1];
    uint32_t columns = view->columns / (is_full_size ? 1 : 10),
             rows = view->rows / (is_full_size ? 1 : 10);
    uint32_t count = is_full_size ? MAX_PIXELS : view->quick_pixel_count, pixels[MAX_PIXELS];
    double exact[MAX_PIXELS];
    TestRng rng = {7};
    for (uint32_t i = 0; i < count; i++) {
        pixels[i] = rng_next_u32(&rng) % (columns * rows);
        exact[i] = compute_exact_value(view, columns, rows, pixels[i]);
    }
    for (size_t k = 0; view->options[k] && (is_full_size || k == 0); k++) {
        TestImage image = render_text(
            format_text("size %u %u\nmandelbrot center %s %s  height %s  iterations %u  %s",
                        columns, rows, view->x, view->y, view->height, view->iterations,
                        view->options[k]),
            get_current_options());
        double mismatches = 0;
        for (uint32_t i = 0; i < count; i++)
            mismatches += fabs(image.rgb[3 * (size_t)pixels[i]] - exact[i]) >= 0.5;
        print_message("%s, %s: %.2f%% wrong\n", view->name, view->options[k],
                      100 * mismatches / count);
        assert_true(k > 0 || mismatches <= 0.01 * count);
    }
}

int main()
{
    const char *const *methods = ARGV("method auto", "method plain", "method perturb");
    const char *const *tolerances =
        ARGV("method auto", "tolerance 6e-8", "tolerance 9e-13", "tolerance 0");
    const char *const *automatic = ARGV("method auto");
    TestView views[] = {
        {"frame 600", ZOOM_X, ZOOM_Y, "0.03125", 3840, 2160, 8000, 127, 2000, methods},
        {"frame 1800", ZOOM_X, ZOOM_Y, "1.9073486328125e-6", 3840, 2160, 8000, 127, 1000, methods},
        {"frame 3180", ZOOM_X, ZOOM_Y, "2.7154834e-11", 3840, 2160, 8000, 191, 1000, methods},
        {"deep view", DEEP_X, DEEP_Y, "4e-25", 960, 540, 100000, 191, 300, tolerances},
        {"escaping centre", "-0.7436", "0.1319", "1e-4", 3840, 2160, 2000, 127, 500, automatic},
        {"antenna", "-2", "0", "1e-125", 320, 180, 2000, 640, 200, automatic},
        {"beyond doubles", "0", "1", "1e-1000", 320, 180, 4000, 3500, 30, automatic},
    };
    struct CMUnitTest tests[TR_COUNT_OF(views)];
    for (size_t i = 0; i < TR_COUNT_OF(views); i++)
        tests[i] =
            (struct CMUnitTest){.name = views[i].name,
                                .test_func = default_method_matches_mpfr_in_99_percent_of_pixels,
                                .initial_state = &views[i]};
    int failure_count = run_in_all_modes(tests);
    mpfr_free_cache();
    return failure_count;
}
