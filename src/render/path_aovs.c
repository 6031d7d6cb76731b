#include "render/path_aovs.h"

#include "render/film_resolve.h"

typedef struct ObjectIdResolver {
    const DeviceScene *scene;
    uint32_t *object_ids;
} ObjectIdResolver;

/* The channels hold the high and low 16 bits of the primitive id, and a hit flag. */
static void resolve_object_ids(void *context, FilmSpan span)
{
    const ObjectIdResolver *resolver = context;
    const uint64_t unit = (uint64_t)resolver->scene->fixed_point_scale;
    for (size_t i = 0; i < span.length; i++) {
        const uint64_t *sums = span.sums + 3 * i;
        bool is_hit = span.sample_count > 0 && sums[2] > 0;
        resolver->object_ids[span.first_pixel + i] =
            is_hit ? flat_scene_get_object_id(&resolver->scene->scene,
                                              (uint32_t)(sums[0] / unit << 16 | sums[1] / unit))
                   : 0;
    }
}

void path_resolve_aov(const DeviceScene *scene, Film *film, ThreadPool *thread_pool, void *values)
{
    if (scene->aov == AOV_OBJECT_ID) {
        film_read(film, thread_pool, resolve_object_ids, &(ObjectIdResolver){scene, values});
        return;
    }
    film_resolve_channels(film, scene->fixed_point_scale, 0, scene->aov == AOV_DEPTH ? 1 : 3,
                          thread_pool, values);
    float *depths = values;
    Vec3 *vectors = values;
    for (size_t i = 0; i < (size_t)film->grid.width * film->grid.height; i++)
        if (scene->aov == AOV_DEPTH)
            depths[i] = depths[i] > 0.0f ? depths[i] : TR_FAR;
        else if (scene->aov == AOV_NORMAL && scene->scene.file_has_z_up)
            vectors[i] = vec3_make(vectors[i].x, -vectors[i].z, vectors[i].y);
        else if (scene->aov == AOV_DENOISING_ALBEDO)
            vectors[i] = vec3_min(vectors[i], vec3_splat(1.0f));
}
