#include "import/models/import.h"

#include "import/file_formats.h"
#include "import/models/imported_materials.h"
#include "import/models/ply.h"
#include "scene/default_radius.h"
#include "scene/spacing.h"

#include <stdlib.h>

/* Returns the smallest radius at which a scan's points form a closed surface; exact for a square
 * grid. */
static double estimate_point_radius(const Mesh *cloud, ThreadPool *thread_pool)
{
    enum { MIN_SCAN_POINTS = 124, GRID_NEIGHBOR_COUNT = 4 };
    double spacing = cloud->point_count < MIN_SCAN_POINTS
                         ? 0.0
                         : estimate_point_spacing(cloud, GRID_NEIGHBOR_COUNT, thread_pool);
    return spacing > 0.0 ? sqrt(0.5) * spacing : compute_default_radius(cloud);
}

static bool add_ply(const ImportOptions *options, Geometry shape, ThreadPool *thread_pool,
                    Scene *scene, Error *error)
{
    Mesh *mesh = &shape.mesh;
    bool ok = true;
    if (options->has_material) {
        shape.material = options->material;
        free(mesh->colors);
        mesh->colors = nullptr;
    } else {
        if (mesh->warning)
            scene_add_warning(scene, "%s: %s", options->path, mesh->warning);
        ImportedMaterial material = imported_material_make_default(mesh->colors != nullptr);
        ok = imported_material_add(&material, scene, error);
        shape.material = material.index;
    }
    if (mesh->triangle_count == 0) {
        shape.radius = estimate_point_radius(mesh, thread_pool);
        if (options->mesh_only)
            ok = error_set(error, "expected faces, found only points; load them with particles");
    }
    if (options->camera_index >= 0)
        ok = error_set(error, "the file has no camera %d", options->camera_index);
    if (ok)
        return scene_add_geometry(scene, shape, &options->transform, error);
    mesh_free(mesh);
    return false;
}

bool model_import(const ImportOptions *options, const LoadContext *context, Scene *scene,
                  Error *error)
{
    const char *path = options->path;
    if (!model_file_is_supported(path) && particle_file_is_supported(path))
        return error_set(
            error, "%s: expected a model, found a particle file; load it with particles", path);
    if (!model_file_is_supported(path))
        return error_set_unsupported_format(error, path);
    if (file_format_find(path)->reader != READER_PLY)
        return assimp_import(options, context, scene, error);
    Geometry shape = {};
    return ply_read(path, context, &shape.mesh, error) &&
           (add_ply(options, shape, context->thread_pool, scene, error) ||
            error_set(error, "%s: %s", path, error->message));
}
