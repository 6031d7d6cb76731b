#include "support/support.h"
#include "viewer/playback.h"

#include <math.h>

/* Uses a simulated clock, on which every sleep ends 1 ms late. */
static double measure_frame_rate(double frame_seconds)
{
    Playback playback = {.last = 1000, .is_playing = true};
    double now = 100.0;
    for (int frame = 0; frame < 200; frame++) {
        while (!playback_advance(&playback, now))
            now = playback.next_frame_time + 0.001;
        now += frame_seconds;
        playback_count_frame(&playback, now);
    }
    return playback.frame_rate;
}

static void playback_rate_is_capped_at_60_fps(void **)
{
    assert_near(measure_frame_rate(0.005), 60.0, 1e-6);
    assert_near(measure_frame_rate(0.02), 50.0, 1e-6);
    assert_near(measure_frame_rate(2.0), 0.5, 1e-6);
}

static bool press_key(Playback *playback, uint32_t key)
{
    return playback_handle_event(playback, &(WindowEvent){WINDOW_KEY, .key = key}, playback->last);
}

static void playback_step_pauses_and_clamps_to_range(void **)
{
    Playback playback = {.first = 3, .last = 5, .target_frame = 3, .is_playing = true};
    assert_false(press_key(&playback, 'x'));
    assert_true(press_key(&playback, ','));
    assert_int_equal(playback.target_frame, 3);
    assert_false(playback_advance(&playback, 9.0));
    for (int i = 0; i < 4; i++)
        press_key(&playback, '.');
    assert_int_equal(playback.target_frame, 5);
    press_key(&playback, ' ');
    assert_true(playback_advance(&playback, 9.0));
    assert_int_equal(playback.target_frame, 4);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(playback_rate_is_capped_at_60_fps),
        cmocka_unit_test(playback_step_pauses_and_clamps_to_range),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
