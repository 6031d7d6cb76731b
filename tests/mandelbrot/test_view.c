/* The `mandelbrot` statement and view navigation. */
#include "../import/load_fixture.h"

#include "demos/mandelbrot/navigate.h"

#include <stdlib.h>

static MandelbrotView load_frame_view(const char *text, uint32_t frame)
{
    Error error;
    MandelbrotView view;
    LoadResult file = load_text(text);
    assert_true(mandelbrot_view_copy(&view, file.source->workload.settings, frame, &error));
    return view;
}

static void invalid_statements_are_rejected(void **)
{
    static const char *const cases[][2] = {
        {"height 0", "expected a height"},
        {"height -1e-500", "expected a height"},
        {"height 1e-100001", "expected a height"},
        {"height nan", "expected a height"},
        {"height 1e9", "expected a height"},
        {"height 1e", "expected a number"},
        {"center 1e9 0", "from -1000 to 1000"},
        {"center 0", "the line ends"},
        {"iterations 0", "an integer"},
        {"iterations 1e8", "an integer"},
        {"to 1e-9", "a zoom needs both"},
        {"frames 9", "a zoom needs both"},
        {"to 1 frames 9 hold 8", "at most 7"},
        {"palette embr", "ember"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *message = get_text_error(format_text("\nmandelbrot %s\n", cases[i][0]));
        assert_contains(message, "scene.txt:2");
        assert_contains(message, cases[i][1]);
    }
}

static void zoom_height_decays_exponentially_then_holds(void **)
{
    LoadResult file = load_text("mandelbrot height 1  to 1e-2000  frames 14  hold 3");
    assert_int_equal(scene_get_last_frame(file.source), 13);
    for (uint32_t frame = 0; frame <= 13; frame++)
        assert_near(
            scientific_log10(mandelbrot_view_get_height(file.source->workload.settings, frame)),
            -200 * fmin(frame, 10), 1e-9);
}

static void zoomed_and_panned_view_round_trips_as_statement(void **)
{
    Error error;
    MandelbrotView view =
        load_frame_view("mandelbrot center -1 0  height 4e-500  palette ember", 0);
    assert_true(mandelbrot_view_zoom(&view, 2, -0.5, 0, &error));
    assert_true(mandelbrot_view_pan(&view, 0, 1.5, &error));
    const char *line = free_at_exit(mandelbrot_view_format(&view));
    assert_string_equal(line, format_text("mandelbrot center -1.%0500d 0.%0500d  height 2e-500  "
                                          "palette ember",
                                          1, 3));
    MandelbrotView reloaded = load_frame_view(line, 0);
    assert_string_equal(free_at_exit(mandelbrot_view_format(&reloaded)), line);
    mandelbrot_view_free(&reloaded);
    mandelbrot_view_free(&view);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invalid_statements_are_rejected),
        cmocka_unit_test(zoom_height_decays_exponentially_then_holds),
        cmocka_unit_test(zoomed_and_panned_view_round_trips_as_statement),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
