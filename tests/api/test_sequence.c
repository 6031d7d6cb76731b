/* Tests the settings and sequences of tracer.h. */
#include "cli/cli_fixture.h"

#include <math.h>
#include <string.h>
#include <tracer.h>
#include <unistd.h>

enum { BALL_WIDTH = 48, BALL_HEIGHT = 32 };

typedef struct FrameLog {
    tracer_sequence *sequence;
    uint32_t first_number, count;
    uint32_t cancel_count; /* cancels after this many frames; 0 for never */
} FrameLog;

/* `pairs` alternates names and values. */
static tracer_settings *create_settings(const char *const *pairs)
{
    tracer_error error;
    tracer_settings *settings = tracer_settings_create(&error);
    assert_true(tracer_settings_set(settings, "mode", "cpu", &error));
    for (; *pairs; pairs += 2)
        if (!tracer_settings_set(settings, pairs[0], pairs[1], &error))
            fail_test("%s", error.message);
    return settings;
}

/* The settings are freed first, so the sequence must have copied them. */
static tracer_sequence *create_sequence(const char *path, const char *const *pairs)
{
    tracer_error error;
    tracer_settings *settings = create_settings(pairs);
    tracer_sequence *sequence = tracer_sequence_create(path, settings, &error);
    tracer_settings_free(settings);
    if (!sequence)
        fail_test("%s", error.message);
    return sequence;
}

static void run_sequence(tracer_sequence *sequence)
{
    tracer_error error;
    if (!tracer_sequence_run(sequence, &error))
        fail_test("%s", error.message);
}

static void log_frame(void *context, uint32_t number, tracer_render *render)
{
    FrameLog *log = context;
    assert_near(tracer_render_get_number(render, "complete"), 1, 0);
    if (log->count == 0)
        log->first_number = number;
    assert_int_equal(number, log->first_number + log->count++);
    if (log->count == log->cancel_count)
        tracer_sequence_cancel(log->sequence);
}

static void sequence_with_options_writes_the_bytes_of_the_command_line(void **)
{
    tracer_sequence *sequence = create_sequence(
        "ball.txt", ARGV("output", "api.png", "size", "40x30", "samples", "6", "seed", "7", "view",
                         "top", "crop", "20x10+4+8", "orthographic", "on"));
    run_sequence(sequence);
    assert_status(run_tracer("cpu", "ball.txt", "-o", "cli.png", "--size", "40x30", "--samples",
                             "6", "--seed", "7", "--view", "top", "--crop", "20x10+4+8",
                             "--orthographic"),
                  0);
    assert_files_equal("api.png", "cli.png");
    assert_string_equal(tracer_sequence_get_output(sequence, 0), "api.png");
    assert_null(tracer_sequence_get_output(sequence, 1));
    assert_near(tracer_sequence_get_number(sequence, "cpu_samples"), 20 * 10 * 6, 0);
    assert_string_equal(tracer_sequence_get_text(sequence, "mode"), "cpu");
    assert_true(isnan(tracer_sequence_get_number(sequence, "mode")));
    assert_string_equal(tracer_sequence_get_statistic_name(sequence, 0), "scene");
    assert_false(tracer_sequence_run(sequence, nullptr));
    tracer_sequence_free(sequence);
}

static void cancelled_sequence_resumes_from_its_checkpoint(void **)
{
    const char *const *pairs =
        ARGV("turntable", "8", "output", "api-%d.pfm", "checkpoint", "state");
    FrameLog first = {create_sequence("ball.txt", pairs), .cancel_count = 2};
    tracer_sequence_set_frame_callback(first.sequence, log_frame, &first);
    run_sequence(first.sequence);
    assert_near(tracer_sequence_get_number(first.sequence, "complete"), 0, 0);
    assert_near(tracer_sequence_get_number(first.sequence, "frames"), first.count, 0);
    assert_int_not_equal(access("api-7.pfm", F_OK), 0);
    tracer_sequence_free(first.sequence);

    FrameLog second = {.sequence = create_sequence("ball.txt", pairs)};
    tracer_sequence_set_frame_callback(second.sequence, log_frame, &second);
    run_sequence(second.sequence);
    assert_near(tracer_sequence_get_number(second.sequence, "complete"), 1, 0);
    assert_in_range(second.first_number, 1, first.count);
    assert_int_equal(second.first_number + second.count, 8);
    tracer_sequence_free(second.sequence);

    assert_status(run_tracer("cpu", "ball.txt", "--turntable", "8", "-o", "cli-%d.pfm"), 0);
    for (int frame = 0; frame < 8; frame++) {
        char api_path[32], cli_path[32];
        snprintf(api_path, sizeof api_path, "api-%d.pfm", frame);
        snprintf(cli_path, sizeof cli_path, "cli-%d.pfm", frame);
        assert_files_equal(api_path, cli_path);
    }
}

static bool stop_after_first_tile(void *, double progress, tracer_render *)
{
    return progress == 0.0;
}

static void copy_notice(void *text, tracer_severity severity, const char *message)
{
    if (severity == TRACER_NOTICE)
        snprintf(text, sizeof(tracer_error), "%s", message);
}

static void progress_callback_returning_false_writes_a_partial_image(void **)
{
    write_text("out.png", "earlier");
    char notice[sizeof(tracer_error)] = "";
    tracer_settings *settings =
        create_settings(ARGV("output", "out.png", "samples", "16000000", "threads", "1"));
    tracer_settings_set_message_callback(settings, copy_notice, notice);
    tracer_sequence *sequence = tracer_sequence_create("ball.txt", settings, nullptr);
    tracer_sequence_set_progress_callback(sequence, stop_after_first_tile, nullptr);
    run_sequence(sequence);
    assert_near(tracer_sequence_get_number(sequence, "complete"), 0, 0);
    assert_string_equal(tracer_sequence_get_output(sequence, 0), "out.partial.png");
    assert_int_equal(access("out.partial.png", F_OK), 0);
    assert_non_null(strstr(notice, "out.png is not replaced"));
    tracer_sequence_free(sequence);
    tracer_settings_free(settings);
}

static void failed_write_fails_the_run(void **)
{
    assert_int_equal(symlink("/dev/full", "full.png"), 0);
    tracer_error error;
    tracer_sequence *sequence = create_sequence("ball.txt", ARGV("output", "full.png"));
    assert_false(tracer_sequence_run(sequence, &error));
    assert_non_null(strstr(error.message, "full.png"));
    tracer_sequence_free(sequence);
}

static void sequence_from_scene_matches_sequence_from_file(void **)
{
    tracer_settings *settings =
        create_settings(ARGV("turntable", "3", "seed", "5", "output", "api-%d.pfm"));
    tracer_devices *devices = tracer_open_with_settings(settings, nullptr);
    tracer_scene *scene = tracer_scene_create_with_settings(devices, settings, nullptr);
    assert_true(tracer_scene_import(scene, "ball.txt", nullptr));
    tracer_sequence *sequence = tracer_sequence_create_from_scene(scene, settings, nullptr);
    run_sequence(sequence);
    assert_near(tracer_sequence_get_number(sequence, "frames"), 3, 0);
    tracer_sequence_free(sequence);
    tracer_render *render = tracer_render_start(scene, &(tracer_frame){.number = 1}, nullptr);
    assert_true(tracer_render_finish(render, nullptr) &&
                tracer_render_save(render, "single.pfm", nullptr));
    tracer_render_free(render);
    tracer_scene_free(scene);
    tracer_close(devices);
    tracer_settings_free(settings);
    assert_status(
        run_tracer("cpu", "ball.txt", "--turntable", "3", "--seed", "5", "-o", "cli-%d.pfm"), 0);
    assert_files_equal("api-2.pfm", "cli-2.pfm");
    assert_files_equal("single.pfm", "cli-1.pfm");
}

static void render_with_settings_has_the_requested_layers(void **)
{
    write_text("wall.txt",
               "camera from 0 0 4  at 0 0 0  fov 1\nmaterial red lambertian color 0.8 0.2 0.1\n"
               "quad red corner -9 -9 0  u 18 0 0  v 0 18 0\n");
    tracer_settings *settings = create_settings(
        ARGV("size", "9x9", "samples", "3", "crop", "1x1+4+4", "layers", "depth,albedo"));
    tracer_devices *devices = tracer_open_with_settings(settings, nullptr);
    tracer_scene *scene = tracer_scene_load_with_settings(devices, "wall.txt", settings, nullptr);
    tracer_render *render = tracer_render_start_with_settings(scene, nullptr, settings, nullptr);
    assert_true(tracer_render_finish(render, nullptr));
    float values[3];
    tracer_error error;
    assert_true(tracer_render_read_layer(render, "depth", values, &error));
    assert_near(values[0], 4, 1e-3);
    assert_true(tracer_render_read_layer(render, "albedo", values, &error));
    assert_near(values[1], 0.2, 1e-3);
    assert_true(tracer_render_read_layer(render, "alpha", values, &error));
    assert_near(values[0], 1, 0);
    assert_false(tracer_render_read_layer(render, "normal", values, &error));
    assert_non_null(strstr(error.message, "not requested"));
    assert_false(tracer_render_read_layer(render, "speed", values, nullptr));
    assert_near(tracer_render_get_number(render, "cpu_samples"), 3, 0);
    tracer_render_free(render);
    tracer_scene_free(scene);
    tracer_close(devices);
    tracer_settings_free(settings);
}

static void file_functions_return_the_output_of_the_command_line(void **)
{
    tracer_settings *settings = create_settings(ARGV("view", "left"));
    char *info = tracer_file_describe("ball.txt", nullptr, nullptr);
    char *text = tracer_file_export("ball.txt", settings, nullptr);
    assert_non_null(strstr(info, "\"spheres\": 1,"));
    assert_string_equal(text, run_tracer("scene", "ball.txt", "--view", "left").out);
    tracer_text_free(info);
    tracer_text_free(text);
    tracer_settings_free(settings);
}

static void invalid_setting_fails_and_changes_nothing(void **)
{
    tracer_error error;
    tracer_settings *settings = create_settings(ARGV("samples", "2", "discard", "on"));
    assert_false(tracer_settings_set(settings, "samples", "0", &error));
    assert_non_null(strstr(error.message, "--samples '0': expected an integer"));
    assert_false(tracer_settings_set(settings, "output", "out.unknown", nullptr));
    assert_false(tracer_settings_set(settings, "view", "sideways", nullptr));
    assert_false(tracer_settings_set(settings, "denoise", "perhaps", nullptr));
    assert_false(tracer_settings_set(settings, "size", nullptr, nullptr));
    assert_false(tracer_settings_set(settings, "sample", "1", nullptr));
    tracer_sequence *sequence = tracer_sequence_create("ball.txt", settings, nullptr);
    run_sequence(sequence);
    assert_near(tracer_sequence_get_number(sequence, "cpu_samples"), BALL_WIDTH * BALL_HEIGHT * 2,
                0);
    assert_null(tracer_sequence_get_output(sequence, 0));
    tracer_sequence_free(sequence);
    assert_true(tracer_settings_set(settings, "output", "out.png", nullptr));
    assert_null(tracer_sequence_create("ball.txt", settings, &error));
    assert_string_equal(error.message, "give either --output or --discard");
    tracer_settings_free(settings);
}

static void null_arguments_fail_or_do_nothing(void **)
{
    tracer_error error;
    assert_false(tracer_settings_set(nullptr, "seed", "1", &error));
    assert_string_equal(error.message, "settings is NULL");
    assert_null(tracer_file_describe(nullptr, nullptr, nullptr));
    assert_null(tracer_file_export("missing.txt", nullptr, nullptr));
    assert_null(tracer_scene_load_with_settings(nullptr, "ball.txt", nullptr, nullptr));
    assert_null(tracer_render_start_with_settings(nullptr, nullptr, nullptr, nullptr));
    assert_false(tracer_render_read_layer(nullptr, "alpha", &error, nullptr));
    assert_true(isnan(tracer_render_get_number(nullptr, "rays")));
    assert_null(tracer_sequence_create(nullptr, nullptr, nullptr));
    assert_null(tracer_sequence_create_from_scene(nullptr, nullptr, nullptr));
    tracer_settings_set_message_callback(nullptr, nullptr, nullptr);
    tracer_settings_free(nullptr);
    tracer_sequence *const sequences[] = {nullptr,
                                          tracer_sequence_create("missing.txt", nullptr, nullptr)};
    for (size_t i = 0; i < 2; i++) {
        tracer_sequence_set_progress_callback(sequences[i], nullptr, nullptr);
        tracer_sequence_set_frame_callback(sequences[i], nullptr, nullptr);
        assert_false(tracer_sequence_load(sequences[i], nullptr));
        assert_false(tracer_sequence_run(sequences[i], nullptr));
        tracer_sequence_cancel(sequences[i]);
        assert_null(tracer_sequence_get_output(sequences[i], 0));
        assert_null(tracer_sequence_get_statistic_name(sequences[i], 0));
        assert_null(tracer_sequence_get_text(sequences[i], nullptr));
        assert_true(isnan(tracer_sequence_get_number(sequences[i], "rays")));
        tracer_sequence_free(sequences[i]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(sequence_with_options_writes_the_bytes_of_the_command_line),
        TEST_IN_TEMP_DIRECTORY(cancelled_sequence_resumes_from_its_checkpoint),
        TEST_IN_TEMP_DIRECTORY(progress_callback_returning_false_writes_a_partial_image),
        TEST_IN_TEMP_DIRECTORY(failed_write_fails_the_run),
        TEST_IN_TEMP_DIRECTORY(sequence_from_scene_matches_sequence_from_file),
        TEST_IN_TEMP_DIRECTORY(render_with_settings_has_the_requested_layers),
        TEST_IN_TEMP_DIRECTORY(file_functions_return_the_output_of_the_command_line),
        TEST_IN_TEMP_DIRECTORY(invalid_setting_fails_and_changes_nothing),
        TEST_IN_TEMP_DIRECTORY(null_arguments_fail_or_do_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
