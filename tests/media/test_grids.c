/* Tracking through density grids. */
#include "media_fixture.h"
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#define GRID "texture g grid file random.vol"
#define BOUNDARY "\nsphere m center 0 0 0  radius 3\n"

static const uint32_t SIZE[3] = {37, 20, 29};

/* A sum of tent functions, for a point of the cube from -1 to 1. */
static double eval_density(const float *values, const double point[3])
{
    double coordinates[3], sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(point[axis]) > 1)
            return 0;
        coordinates[axis] = fmin(fmax((point[axis] + 1) / 2 * SIZE[axis] - 0.5, 0), SIZE[axis] - 1);
    }
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            const uint32_t voxel = (uint32_t)coordinates[axis] + (corner >> axis & 1);
            weight *= 1 - fabs(voxel - coordinates[axis]);
            index = index * SIZE[axis] + voxel;
        }
        sum += weight > 0 ? weight * values[index] : 0;
    }
    return sum;
}

/* Along the ray from `from` through `at`, up to ten times their distance. */
static double integrate_density(const float *values, const double from[3], const double at[3])
{
    enum { STEP_COUNT = 40000 };
    double sum = 0;
    for (int step = 0; step < STEP_COUNT; step++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = from[axis] + 10 * (step + 0.5) / STEP_COUNT * (at[axis] - from[axis]);
        sum += eval_density(values, point);
    }
    return sum * 10 * hypot(at[0] - from[0], hypot(at[1] - from[1], at[2] - from[2])) / STEP_COUNT;
}

/* An absorber is tracked by ratios, and a scatterer by collisions. */
static void grid_transmittance_matches_quadrature(void **)
{
    const float *values = make_random_grid(SIZE);
    write_vol_file("random.vol", values, SIZE);
    const double rays[][2][3] = {{{0, 0, 4}, {0, 0, 0}},        {{-4, 0.3, -0.5}, {0, 0.3, -0.5}},
                                 {{2, 3, -2}, {0.1, 0, -0.2}},  {{-3, -2, 1}, {0.3, 0.4, 0}},
                                 {{0.5, -0.6, 0.7}, {0, 0, 0}}, {{0, 2, 2}, {0.2, 0, 0.1}}};
    for (size_t i = 0; i < TR_COUNT_OF(rays); i++) {
        const double *from = rays[i][0], *at = rays[i][1],
                     depth = integrate_density(values, from, at);
        assert_color(
            render_scene(PROBE "depth 1\n" WHITE_SKY
                               "camera from %g %g %g  at %g %g %g  fov 0.001\n" GRID
                               "\nmaterial m medium density_map g  sigma_%c 0.1 0.5 1.5" BOUNDARY,
                         from[0], from[1], from[2], at[0], at[1], at[2], i % 2 ? 'a' : 's'),
            exp(-0.1 * depth), exp(-0.5 * depth), exp(-1.5 * depth), PROBE_TOLERANCE);
    }
}

static void grid_follows_its_transform_and_the_up_axis(void **)
{
    const float *values = make_random_grid(SIZE);
    write_vol_file("random.vol", values, SIZE);
    /* The ray is the image of one along x, at y = 0.3 and z = -0.5. */
    const double depth =
        2 * integrate_density(values, (double[]){-4, 0.3, -0.5}, (double[]){0, 0.3, -0.5});
    assert_mean(render_scene(PROBE "up z\n" WHITE_SKY
                                   "camera from 99.7 -8 -0.25  at 99.7 0 -0.25  fov 0.001\n" GRID
                                   "  scale 2 1 0.5  rotate z 90  translate 100 0 0\n"
                                   "material m medium density_map g  color 0 0 0  density 0.4\n"
                                   "exterior m"),
                exp(-0.4 * depth), PROBE_TOLERANCE);
}

static void grid_in_furnace_conserves_energy(void **)
{
    write_vol_file("random.vol", make_random_grid(SIZE), SIZE);
    assert_color(render_scene("size 16 16\nsamples 256\n" BLACK_SKY
                              "camera from 1 2 4  at 0 0 0  fov 25\n"
                              "box lamp min -6 -6 -6  max 6 6 6\n" GRID
                              "\nmaterial m medium density_map g  sigma_s 1 3 6  sigma_a 1 0 0.5  "
                              "emission 1 1 1  asymmetry 0.4" BOUNDARY),
                 1, 1, 1, 0.015);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grid_transmittance_matches_quadrature),
        cmocka_unit_test(grid_follows_its_transform_and_the_up_axis),
        cmocka_unit_test(grid_in_furnace_conserves_energy),
    };
    return run_in_all_modes(tests);
}
