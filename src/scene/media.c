#include "scene/media.h"

#include "scene/flatten_shapes.h"
#include "scene/up_axis.h"
#include "util/arrays.h"

#include <stdlib.h>

#define MAX_COEFFICIENT 1e18f

/* The position in scene->media at which the material's medium is, or would be inserted. */
static size_t find_medium_position(const Scene *scene, uint32_t material)
{
    size_t low = 0;
    for (size_t high = scene->medium_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (scene->media[middle].medium.material < material)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const SceneMedium *find_medium(const Scene *scene, uint32_t material)
{
    const size_t i = find_medium_position(scene, material);
    return i < scene->medium_count && scene->media[i].medium.material == material ? &scene->media[i]
                                                                                  : nullptr;
}

bool scene_should_use_volume(const Scene *scene, uint32_t material)
{
    const SceneMedium *medium = find_medium(scene, material);
    return medium && medium->is_basic && scene->volume_count < SCENE_MAX_VOLUMES &&
           !scene->is_prototype_open && !scene->implicit_instance.is_open &&
           !scene->objects.is_open;
}

bool scene_set_exterior_medium(Scene *scene, uint32_t material, Error *error)
{
    if (scene->materials[material].kind != MATERIAL_MEDIUM)
        return error_set(error, "expected a material of kind medium for the exterior");
    scene->exterior_material = material + 1;
    scene->dirty_flags |= DIRTY_MATERIALS;
    return true;
}

/* The single-scattering albedo at which a thick, isotropic medium under diffuse light reflects
 * `color`. Inverts van de Hulst's approximation, color = (1 - s)(1 - 0.139 s) / (1 + 1.17 s) with
 * s = sqrt(1 - albedo). */
static double invert_albedo(double color)
{
    const double linear = 1.139 + 1.17 * color;
    const double s = 2.0 * (1.0 - color) / (linear + sqrt(linear * linear - 0.556 * (1.0 - color)));
    return fmax(1.0 - s * s, 0.0);
}

static void set_albedo(Medium *medium, Vec3 extinction, Vec3 albedo)
{
    medium->scattering = vec3_mul(extinction, albedo);
    medium->absorption =
        vec3_add(medium->absorption, vec3_mul(extinction, vec3_sub(vec3_splat(1.0f), albedo)));
}

static bool resolve_subsurface(const MaterialDesc *desc, Medium *medium, Error *error)
{
    const Vec3 radius = desc->medium.subsurface_radius, color = desc->base.color;
    if (desc->params.transmission > 0.0f)
        return error_set(error, "subsurface_radius needs an opaque material; expected transmission "
                                "0");
    if (!(min_float(radius.x, min_float(radius.y, radius.z)) >= 1.0f / MAX_COEFFICIENT))
        return error_set(error, "expected a subsurface_radius of at least 1e-18 in every channel, "
                                "or 0 in all");
    medium->is_subsurface = true;
    set_albedo(medium, vec3_make(1.0f / radius.x, 1.0f / radius.y, 1.0f / radius.z),
               vec3d_to_float((Vec3d){invert_albedo(color.x), invert_albedo(color.y),
                                      invert_albedo(color.z)}));
    return true;
}

static bool resolve_medium(const Scene *scene, MaterialDesc *desc, SceneMedium *result,
                           Error *error)
{
    const MediumDesc *options = &desc->medium;
    const uint32_t map = desc->set.maps[SLOT_DENSITY];
    const bool is_invisible = desc->base.kind == MATERIAL_MEDIUM;
    const bool has_sigma = parameters_is_assigned(&desc->set, "sigma_a") ||
                           parameters_is_assigned(&desc->set, "sigma_s");
    const bool has_medium = has_sigma || map || parameters_is_assigned(&desc->set, "density");
    const bool is_subsurface = vec3_max_component(options->subsurface_radius) > 0.0f;
    if (is_invisible && !has_medium)
        return error_set(error, "expected the option density, density_map, sigma_a or sigma_s, "
                                "which medium needs");
    if (has_medium && !is_invisible && !material_has_interior(desc->base))
        return error_set(error, "a medium needs a solid material; expected transmission above 0, "
                                "without thin");
    if (map && scene->textures[map - 1].kind != TEXTURE_GRID)
        return error_set(error, "expected a texture of kind grid for density_map");
    *result = (SceneMedium){.is_present = has_medium || is_subsurface};
    if (is_subsurface)
        return resolve_subsurface(desc, &result->medium, error);
    if (!has_medium)
        return true;

    Medium *medium = &result->medium;
    *medium = (Medium){vec3_scale(options->sigma_a, options->density),
                       .emission = options->emission, .asymmetry = options->asymmetry};
    set_albedo(medium,
               vec3_scale(has_sigma ? options->sigma_s : vec3_splat(1.0f), options->density),
               is_invisible ? desc->base.color : vec3_splat(1.0f));
    result->grid_number = map ? scene->textures[map - 1].first_texel + 1 : 0;
    result->is_basic = is_invisible && !has_sigma && !map && options->asymmetry == 0.0f &&
                       vec3_max_component(options->emission) == 0.0f;
    if (is_invisible)
        desc->base.density = options->density;
    const float extinction = vec3_max_component(vec3_add(medium->absorption, medium->scattering));
    return result->is_basic || extinction <= MAX_COEFFICIENT ||
           error_set(error,
                     "density times the sum of sigma_a and sigma_s is %g; expected at most %g",
                     extinction, MAX_COEFFICIENT);
}

bool scene_prepare_medium(Scene *scene, MaterialDesc *desc, SceneMedium *medium, Error *error)
{
    if (!resolve_medium(scene, desc, medium, error))
        return false;
    for (size_t i = 0; !medium->is_basic && i < scene->volume_count; i++)
        if (scene->volumes[i].material == desc->index)
            return error_set(error, "a medium that fills a sphere or box with only color and "
                                    "density cannot get other parameters later");
    if (!medium->is_present || find_medium(scene, desc->index))
        return true;
    if (scene->medium_count == SCENE_MAX_MEDIA)
        return error_set(error, "a scene may have at most %d materials with a medium",
                         SCENE_MAX_MEDIA);
    SceneMedium *grown =
        array_grow(scene->media, scene->medium_count, &scene->medium_capacity, sizeof *grown);
    scene->media = grown ? grown : scene->media;
    return grown || error_set_out_of_memory(error);
}

void scene_store_medium(Scene *scene, uint32_t material, const SceneMedium *medium)
{
    const bool was_present = find_medium(scene, material);
    if (!was_present && !medium->is_present)
        return;
    const size_t i = find_medium_position(scene, material);
    memmove(scene->media + i + medium->is_present, scene->media + i + was_present,
            (scene->medium_count - i - was_present) * sizeof *medium);
    scene->medium_count = scene->medium_count + medium->is_present - was_present;
    if (medium->is_present) {
        scene->media[i] = *medium;
        scene->media[i].medium.material = material;
    }
}

static DensityGrid flatten_grid(const Scene *scene, const SceneGrid *grid)
{
    const Transform transform = transform_to_y_up(scene, grid->transform);
    DensityGrid result = grid->grid;
    result.corner = to_relative_float(scene->commit.origin, transform.offset);
    for (int axis = 0; axis < 3; axis++)
        result.inverse_axes[axis] = vec3d_to_float(
            vec3d_scale(transform_compute_inverse_row(&transform, axis), result.size[axis]));
    return result;
}

bool flatten_media(Scene *scene)
{
    FlatScene *flat = &scene->flat;
    const uint32_t *indices = scene->commit.material_indices;
    free(flat->media);
    free(flat->material_media);
    flat->media = nullptr;
    flat->material_media = nullptr;
    flat->medium_count = flat->exterior_medium = 0;
    flat->voxels = scene->voxels;
    flat->voxel_count = (uint32_t)scene->voxel_count;
    if (scene->medium_count == 0)
        return true;
    flat->media = calloc(scene->medium_count, sizeof *flat->media);
    flat->material_media = calloc(flat->material_count + 1, sizeof(uint32_t)); /* with the floor */
    if (!flat->media || !flat->material_media)
        return false;
    for (const SceneMedium *source = scene->media; source < scene->media + scene->medium_count;
         source++) {
        Medium *medium = &flat->media[flat->medium_count++];
        *medium = source->medium;
        medium->material = indices[medium->material];
        if (source->grid_number)
            medium->grid = flatten_grid(scene, &scene->grids[source->grid_number - 1]);
        flat->material_media[medium->material] = flat->medium_count;
    }
    for (size_t i = 0; i < scene->tinted_count; i++) {
        const Geometry *geometry = scene->tinted_geometries[i];
        for (size_t k = 0; k < geometry->tint_count; k++)
            flat->material_media[geometry->first_tint + k] =
                flat->material_media[indices[geometry->material]];
    }
    if (scene->exterior_material)
        flat->exterior_medium = flat->material_media[indices[scene->exterior_material - 1]];
    return true;
}
