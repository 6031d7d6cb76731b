#include "import/environment_bake.h"

#include "util/memory.h"

typedef struct BakeTask {
    Environment map;
    RadianceFunction *get_radiance;
    const void *context;
} BakeTask;

static void bake_row(void *context, size_t row)
{
    const BakeTask *task = context;
    const double theta = M_PI * ((double)row + 0.5) / task->map.height;
    const double sin_theta = sin(theta), cos_theta = cos(theta);
    for (uint32_t column = 0; column < task->map.width; column++) {
        const double phi = 2.0 * M_PI * ((column + 0.5) / task->map.width - 0.5);
        const Vec3 radiance = task->get_radiance(
            task->context, (Vec3d){sin_theta * sin(phi), cos_theta, -sin_theta * cos(phi)});
        task->map.texels[row * task->map.width + column] =
            vec3_make(fminf(fmaxf(radiance.x, 0.0f), 1e18f), fminf(fmaxf(radiance.y, 0.0f), 1e18f),
                      fminf(fmaxf(radiance.z, 0.0f), 1e18f));
    }
}

bool scene_bake_environment(Scene *scene, uint32_t height, RadianceFunction *get_radiance,
                            const void *context, Error *error)
{
    Vec3 *texels = array_allocate(2 * (size_t)height * height, sizeof *texels);
    if (!texels)
        return error_set_out_of_memory(error);
    BakeTask task = {{texels, 2 * height, height, .strength = 1.0f}, get_radiance, context};
    thread_pool_run(scene->thread_pool, height, bake_row, &task);
    scene_set_environment(scene, task.map);
    return true;
}
