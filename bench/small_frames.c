/* Measures libtracer's cost per frame and per edit, on frames whose ray count is negligible. */
#include "util/clock.h"

#include <stdio.h>
#include <tracer.h>

enum { MAX_SPHERES = 100, IMAGE_SIZE = 16, WARM_UP_FRAMES = 200, TIMED_FRAMES = 1000 };
enum { GRID_SIDE = 318, GRID_POINTS = GRID_SIDE * GRID_SIDE };
enum { GRID_TRIANGLES = 2 * (GRID_SIDE - 1) * (GRID_SIDE - 1) };

typedef enum Edit { EDIT_NONE, EDIT_POSITIONS, EDIT_CAMERA, EDIT_MATERIAL, EDIT_COUNT } Edit;

static float centers[3 * MAX_SPHERES];

/* A height field of about 200,000 triangles. */
static tracer_shapes make_terrain()
{
    static float points[GRID_POINTS][3];
    static uint32_t triangles[3 * GRID_TRIANGLES];
    uint32_t *next_index = triangles;
    for (uint32_t i = 0; i < GRID_POINTS; i++) {
        const uint32_t row = i / GRID_SIDE, column = i % GRID_SIDE;
        points[i][0] = 4.0f * (float)column / GRID_SIDE - 2.0f;
        points[i][1] = 0.05f * sinf(0.1f * (float)row) * sinf(0.1f * (float)column) - 1.2f;
        points[i][2] = 4.0f * (float)row / GRID_SIDE - 2.0f;
        const uint32_t offsets[] = {0, GRID_SIDE, 1, 1, GRID_SIDE, GRID_SIDE + 1};
        for (int k = 0; k < 6 && row + 1 < GRID_SIDE && column + 1 < GRID_SIDE; k++)
            *next_index++ = i + offsets[k];
    }
    return (tracer_shapes){"grey", points[0], GRID_POINTS, .triangles = triangles,
                           .triangle_count = GRID_TRIANGLES};
}

static bool render_frame(tracer_scene *scene, Edit edit, int frame, tracer_error *error)
{
    float rgb[3 * IMAGE_SIZE * IMAGE_SIZE];
    const float phase = sinf((float)frame);
    const tracer_parameter camera[] = {{"from", 3, .values = {phase, 2.0, 6.0}},
                                       {"at", 1, .values = {0.0}}};
    const tracer_parameter color = {"color", 1, .values = {0.5 + 0.1 * phase}};
    centers[0] = phase;
    if ((edit == EDIT_POSITIONS && !tracer_scene_move(scene, 0, centers, error)) ||
        (edit == EDIT_CAMERA && !tracer_scene_set_camera(scene, camera, 2, error)) ||
        (edit == EDIT_MATERIAL &&
         !tracer_material_set_parameters(tracer_scene_find_material(scene, "grey", error), &color,
                                         1, error)))
        return false;
    const tracer_frame params = {.width = IMAGE_SIZE, .height = IMAGE_SIZE, .samples = 1};
    tracer_render *job = tracer_render_start(scene, &params, error);
    bool ok = job && tracer_render_finish(job, error);
    if (ok)
        tracer_render_read_linear(job, rgb);
    tracer_render_free(job);
    return ok;
}

static bool time_edits(tracer_devices *devices, const char *label, const tracer_shapes *shapes,
                       size_t shape_count, tracer_error *error)
{
    static const char *const EDIT_NAMES[EDIT_COUNT] = {"still", "moving", "camera", "material"};
    tracer_scene *scene = tracer_scene_build(devices, "material grey lambertian color 0.5 0.5 0.5",
                                             shapes, shape_count, error);
    bool ok = scene != nullptr;
    for (Edit edit = EDIT_NONE; ok && edit < EDIT_COUNT; edit++) {
        double start = 0.0;
        for (int frame = 0; ok && frame < WARM_UP_FRAMES + TIMED_FRAMES; frame++) {
            start = frame == WARM_UP_FRAMES ? clock_get_seconds() : start;
            ok = render_frame(scene, edit, frame, error);
        }
        if (ok)
            printf("  %-30s %-8s %.3f ms per frame\n", label, EDIT_NAMES[edit],
                   1e3 * (clock_get_seconds() - start) / TIMED_FRAMES);
    }
    tracer_scene_free(scene);
    return ok;
}

static void time_mode(tracer_mode mode, const char *name)
{
    const tracer_shapes spheres = {"grey", centers, MAX_SPHERES, .radius = 0.1f};
    const tracer_shapes mixed[] = {{"grey", centers, 3, .radius = 0.1f}, make_terrain()};
    tracer_error error;
    tracer_devices *devices = tracer_open(&(tracer_options){.mode = mode}, &error);
    puts(name);
    if (!devices || !time_edits(devices, "100 spheres", &spheres, 1, &error) ||
        !time_edits(devices, "3 spheres, 200,000 triangles", mixed, 2, &error))
        printf("  %s\n", error.message);
    tracer_close(devices);
}

int main()
{
    for (int i = 0; i < 3 * MAX_SPHERES; i++)
        centers[i] = sinf((float)(i * i));
    time_mode(TRACER_CPU, "cpu");
    time_mode(TRACER_CUDA, "cuda");
    time_mode(TRACER_HYBRID, "hybrid");
    return 0;
}
