#include "import/trajectory/particle_source.h"

#include "import/trajectory/bond_geometry.h"

#include <stdlib.h>

typedef struct ParticleSource {
    FrameSource base;
    char *path, *column_names[QUANTITY_COUNT];
    ParticleStyle style; /* as given; each frame resolves a copy */
    TrajectoryCursor cursor;
    Transform transform;
    uint32_t material, cell_material; /* the second is 0 until it is needed */
    Geometry *spheres, *bonds, *cell;
    bool is_counted;
} ParticleSource;

/* Takes ownership of the arrays in `data`. */
static bool store_geometry(ParticleSource *source, Scene *scene, Geometry **geometry, Geometry data,
                           Error *error)
{
    if (*geometry)
        return scene_update_geometry(scene, *geometry, data, error);
    data.material = source->material;
    data.is_transient = source->cursor.is_trajectory;
    if (data.has_cylinders && data.cylinder_count == 0 && !data.is_transient) {
        geometry_free_arrays(&data);
        return true;
    }
    return (*geometry = scene_add_geometry(scene, data, &source->transform, error)) != nullptr;
}

static bool add_cell_material(ParticleSource *source, Scene *scene, Error *error)
{
    Material material = material_make_default(MATERIAL_LAMBERTIAN);
    material.color = vec3_splat(0.1f);
    if (!scene_add_material(scene, material, error))
        return false;
    source->cell_material = (uint32_t)scene->material_count - 1;
    return true;
}

static bool store_frame(ParticleSource *source, Scene *scene, Particles *particles, Error *error)
{
    ParticleStyle style = source->style;
    ResolvedStyle *resolved = &source->cursor.style;
    Geometry bonds = {.has_cylinders = true}, cell = bonds;
    if (!style_resolve(&style, particles, resolved, scene->thread_pool, error) ||
        !style_apply(&style, particles, resolved, scene->thread_pool, error) ||
        (style.bonds == TOGGLE_ON && !make_bond_cylinders(particles, &style, source->material,
                                                          scene->thread_pool, &bonds, error)) ||
        !store_geometry(source, scene, &source->bonds, bonds, error))
        return false;
    if (style.cell == TOGGLE_ON &&
        (!(source->cell_material || add_cell_material(source, scene, error)) ||
         !make_cell_outline(&particles->cell, source->cell_material, &cell, error)))
        return false;
    if (!store_geometry(source, scene, &source->cell, cell, error))
        return false;
    const Geometry spheres = {particles->cloud, .radius = style.radius};
    particles->cloud = (Mesh){};
    return store_geometry(source, scene, &source->spheres, spheres, error);
}

/* Extrapolates from the bytes read so far. */
static uint32_t estimate_last_frame(const TrajectoryCursor *cursor)
{
    const double remaining = round(cursor->next.frame * (1.0 / cursor->fraction_read - 1.0));
    return (uint32_t)fmin(cursor->last_read.frame + (cursor->has_next ? fmax(remaining, 1.0) : 0.0),
                          SCENE_MAX_FRAME);
}

static bool seek_frame(FrameSource *base, Scene *scene, const FrameRequest *request, Error *error)
{
    ParticleSource *source = (ParticleSource *)base;
    const LoadContext context = {scene->thread_pool, .frame = request->frame,
                                 .count_frames = request->count_frames};
    const AttributeRequest attributes = style_get_attribute_request(&source->style);
    Particles particles;
    bool ok =
        particles_read(source->path, &attributes, &context, &source->cursor, &particles, error);
    if (ok && request->count_frames)
        base->last_frame = (uint32_t)particles.cloud.frame_count - 1;
    else if (ok && !source->is_counted)
        base->last_frame = estimate_last_frame(&source->cursor);
    source->is_counted |= ok && request->count_frames;
    ok = ok && (store_frame(source, scene, &particles, error) ||
                error_set(error, "%s: %s", source->path, error->message));
    if (particles.truncated_line)
        scene_add_warning(scene, "%s:%zu: the last frame is truncated and is ignored", source->path,
                          particles.truncated_line);
    particles_free(&particles);
    return ok;
}

static void free_source(FrameSource *base)
{
    ParticleSource *source = (ParticleSource *)base;
    for (int i = 0; i < QUANTITY_COUNT; i++)
        free(source->column_names[i]);
    free(source->path);
    free(source);
}

bool particles_import(Scene *scene, const char *path, const ParticleStyle *style, uint32_t material,
                      const Transform *transform, const LoadContext *context, Error *error)
{
    static const FrameSourceOps OPS = {.seek = seek_frame, .free = free_source};
    ParticleSource *source = malloc(sizeof *source);
    if (!source)
        return error_set_out_of_memory(error);
    *source = (ParticleSource){{.ops = &OPS},
                               strdup(path),
                               .style = *style,
                               .transform = *transform,
                               .material = material};
    bool ok = source->path != nullptr;
    for (int i = 0; ok && i < QUANTITY_COUNT; i++) {
        ok = (source->column_names[i] = strndup(style->columns[i].begin,
                                                string_view_length(style->columns[i]))) != nullptr;
        source->style.columns[i] = string_view_make(ok ? source->column_names[i] : "");
    }
    const FrameRequest request = {context->frame, .count_frames = context->count_frames};
    ok = ok ? seek_frame(&source->base, scene, &request, error) : error_set_out_of_memory(error);
    if (ok && source->cursor.is_trajectory)
        scene_add_trajectory(scene, &source->base);
    else
        free_source(&source->base);
    return ok;
}
