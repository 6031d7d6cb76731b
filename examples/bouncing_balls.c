/* A simulation that renders its own particles, as balls-00.png to balls-29.png. */
#include <stdio.h>
#include <tracer.h>

enum { SIDE = 20, COUNT = SIDE * SIDE, FRAMES = 30 };

static constexpr float RADIUS = 0.2f;
static constexpr float GRAVITY = 9.8f;
static constexpr float STEP = 1.0f / 30;

static const char STATEMENTS[] = "size 480 270\nsamples 16\n"
                                 "camera from 12 9 16  at 0 1 0  fov 30\n"
                                 "material ground lambertian color 0.5 0.5 0.5\n"
                                 "material copper metal color 0.9 0.5 0.3  fuzz 0.2\n"
                                 "quad ground corner -99 0 99  u 198 0 0  v 0 0 -198\n";

static void step(float points[COUNT][3], float speeds[COUNT])
{
    for (int i = 0; i < COUNT; i++) {
        speeds[i] -= GRAVITY * STEP;
        if (points[i][1] + speeds[i] * STEP < RADIUS)
            speeds[i] *= -0.8f;
        points[i][1] += speeds[i] * STEP;
    }
}

static bool save_frame(tracer_scene *scene, int frame, tracer_error *error)
{
    char name[32];
    snprintf(name, sizeof name, "balls-%02d.png", frame);
    tracer_render *render = tracer_render_start(scene, nullptr, error);
    bool saved =
        render && tracer_render_finish(render, error) && tracer_render_save(render, name, error);
    tracer_render_free(render);
    return saved;
}

int main()
{
    float points[COUNT][3], speeds[COUNT] = {};
    for (int i = 0; i < COUNT; i++) {
        const int row = i / SIDE, column = i % SIDE;
        points[i][0] = 0.5f * (float)column - 5;
        points[i][1] = 1 + 0.008f * (float)(row * column);
        points[i][2] = 0.5f * (float)row - 5;
    }
    const tracer_shapes balls = {
        .material = "copper", .points = points[0], .point_count = COUNT, .radius = RADIUS};

    tracer_error error;
    tracer_devices *devices = tracer_open(nullptr, &error);
    tracer_scene *scene =
        devices ? tracer_scene_build(devices, STATEMENTS, &balls, 1, &error) : nullptr;
    bool good = scene != nullptr;
    for (int frame = 0; good && frame < FRAMES; frame++) {
        step(points, speeds);
        good = tracer_scene_move(scene, 0, points[0], &error) && save_frame(scene, frame, &error);
    }
    if (!good)
        fprintf(stderr, "%s\n", error.message);
    tracer_scene_free(scene);
    tracer_close(devices);
    return !good;
}
