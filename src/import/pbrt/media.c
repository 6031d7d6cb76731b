/* Media and subsurface scattering. pbrt names the media on both sides of a surface, whereas ours
 * fill shapes, so only the inside is used. */
#include "import/pbrt/importer.h"

#include "import/spectrum.h"
#include "import/volumes/grid_file.h"
#include "util/memory.h"

#include <stdlib.h>

typedef struct Coefficients {
    Vec3d sigma_a, sigma_s;
} Coefficients;

/* From the parameter `preset_name`, or else from "sigma_a" and "sigma_s". */
static Coefficients get_coefficients(const PbrtReader *reader, const char *preset_name,
                                     Coefficients result)
{
    const StringView preset = pbrt_get_string(reader, preset_name, "");
    if (spectrum_find_medium(preset, &result.sigma_a, &result.sigma_s))
        return result;
    if (!string_view_is_empty(preset))
        pbrt_warn(reader, preset.begin, "the preset \"%.*s\" is ignored", STRING_VIEW_ARGS(preset));
    result.sigma_a = pbrt_get_constant_color(reader, "sigma_a", result.sigma_a);
    result.sigma_s = pbrt_get_constant_color(reader, "sigma_s", result.sigma_s);
    return result;
}

/* Van de Hulst's approximation of the reflectance of a thick, isotropic medium. */
static double compute_reflectance(double sigma_a, double sigma_t)
{
    const double s = sqrt(sigma_a / sigma_t);
    return (1.0 - s) * (1.0 - 0.139 * s) / (1.0 + 1.17 * s);
}

void pbrt_assign_subsurface(const PbrtReader *reader, MaterialDesc *desc)
{
    const double scale = pbrt_get_float(reader, "scale", 1.0),
                 asymmetry = pbrt_get_float(reader, "g", 0.0);
    Vec3d radius;
    if (pbrt_find_parameter(reader, "reflectance")) {
        pbrt_assign_value(reader, desc, "color",
                          pbrt_get_color_value(reader, "reflectance", (Vec3d){}), TRANSFER_COLOR);
        radius = vec3d_scale(pbrt_get_constant_color(reader, "mfp", vec3d_splat(1.0)), scale);
    } else {
        Coefficients milk;
        spectrum_find_medium(string_view_make("Wholemilk"), &milk.sigma_a, &milk.sigma_s);
        const Coefficients medium = get_coefficients(reader, "name", milk);
        const Vec3d a = medium.sigma_a,
                    t = vec3d_max(vec3d_add(a, vec3d_scale(medium.sigma_s, 1.0 - asymmetry)),
                                  vec3d_splat(1e-18));
        pbrt_assign_color(desc, "color",
                          (Vec3d){compute_reflectance(a.x, t.x), compute_reflectance(a.y, t.y),
                                  compute_reflectance(a.z, t.z)});
        radius = vec3d_scale((Vec3d){1.0 / t.x, 1.0 / t.y, 1.0 / t.z}, 1.0 / scale);
    }
    pbrt_assign_color(desc, "subsurface_radius", vec3d_max(radius, vec3d_splat(1e-17)));
    reader->importer->scene->depth = SCENE_MAX_DEPTH;
    pbrt_warn(reader, nullptr,
              "\"subsurface\" is a random walk, whose steps would count toward maxdepth, so "
              "maxdepth is ignored");
}

/* Returns the 1-based index of a texture, or 0 on failure. */
static uint32_t add_inline_grid(const PbrtReader *reader, const double *values, size_t count)
{
    Scene *scene = reader->importer->scene;
    const uint32_t size[3] = {pbrt_get_integer(reader, "nx", 1, 1 << 16, 1),
                              pbrt_get_integer(reader, "ny", 1, 1 << 16, 1),
                              pbrt_get_integer(reader, "nz", 1, 1 << 16, 1)};
    if ((size_t)size[0] * size[1] * size[2] != count)
        pbrt_fail(reader, nullptr, "expected %u x %u x %u voxels, found %zu", size[0], size[1],
                  size[2], count);
    const Vec3d corner = pbrt_get_point(reader, "p0", (Vec3d){}),
                extent = vec3d_sub(pbrt_get_point(reader, "p1", vec3d_splat(1.0)), corner);
    const Transform box = {1.0,
                           {{.x = extent.x}, {.y = extent.y}, {.z = extent.z}},
                           corner,
                           true,
                           true},
                    to_world = pbrt_get_transform(reader, nullptr);
    Transform transform = transform_compose(&box, &to_world);
    if (!values || !pbrt_check(reader, nullptr, transform_resolve(&transform, reader->cause)))
        return 0;
    float *voxels = array_allocate(count, sizeof *voxels);
    for (size_t i = 0; voxels && i < count; i++)
        voxels[i] = (float)fmin(values[i], 1e18);
    const uint32_t texture = voxels ? scene_add_grid(scene, voxels, size, &transform, reader->cause)
                                    : error_set_out_of_memory(reader->cause);
    free(voxels);
    pbrt_check(reader, nullptr, texture);
    return texture;
}

/* Our grids are scalar, so the density is the mean extinction and the colours are the grid's means.
 */
static uint32_t add_rgb_grid(const PbrtReader *reader, Coefficients *result)
{
    size_t a_count = 0, s_count = 0;
    double *sigma_a = pbrt_get_array(reader, "sigma_a", 3, &a_count),
           *sigma_s = pbrt_get_array(reader, "sigma_s", 3, &s_count);
    double *densities = a_count > s_count ? sigma_a : sigma_s, total = 1e-18;
    const size_t count = a_count > s_count ? a_count : s_count;
    if (sigma_a && sigma_s && a_count != s_count)
        pbrt_fail(reader, nullptr, "expected as many sigma_a as sigma_s, found %zu and %zu",
                  a_count, s_count);
    *result = (Coefficients){};
    for (size_t i = 0; densities && i < count; i++) {
        const Vec3d a = sigma_a && i < a_count ? vec3d_load(sigma_a + 3 * i) : vec3d_splat(1.0),
                    s = sigma_s && i < s_count ? vec3d_load(sigma_s + 3 * i) : vec3d_splat(1.0);
        *result = (Coefficients){vec3d_add(result->sigma_a, a), vec3d_add(result->sigma_s, s)};
        total += densities[i] = vec3d_mean(vec3d_add(a, s));
    }
    *result = (Coefficients){vec3d_scale(result->sigma_a, 1.0 / total),
                             vec3d_scale(result->sigma_s, 1.0 / total)};
    pbrt_warn(reader, nullptr, "\"rgbgrid\" is approximated by a scalar grid of its mean colour");
    const uint32_t texture = add_inline_grid(reader, densities, count);
    free(sigma_a);
    free(sigma_s);
    return texture;
}

static uint32_t add_uniform_grid(const PbrtReader *reader)
{
    size_t count = 0;
    double *densities = pbrt_get_array(reader, "density", 1, &count);
    const uint32_t texture = add_inline_grid(reader, densities, count);
    free(densities);
    return texture;
}

static uint32_t add_nanovdb_grid(const PbrtReader *reader)
{
    const Transform transform = pbrt_get_transform(reader, nullptr);
    char path[PATH_MAX];
    if (!pbrt_get_path(reader, "filename", ASSET_MATERIAL, path))
        return 0;
    const uint32_t texture =
        grid_file_import(path, nullptr, &transform, reader->importer->scene, reader->cause);
    pbrt_check(reader, nullptr, texture);
    return texture;
}

/* "Lescale" may be a grid, of which this uses the mean. */
static Vec3d get_emission(const PbrtReader *reader)
{
    size_t count = 0;
    double *scales = pbrt_get_array(reader, "Lescale", 1, &count), scale = count ? 0.0 : 1.0;
    for (size_t i = 0; i < count; i++)
        scale += scales[i] / (double)count;
    free(scales);
    if (count > 1)
        pbrt_warn(reader, nullptr, "a grid for Lescale is replaced by its mean");
    return vec3d_scale(vec3d_mul(pbrt_get_illuminant(reader, "Le"), reader->importer->light_scale),
                       scale);
}

static MaterialDesc import_medium(const PbrtReader *reader)
{
    enum { HOMOGENEOUS, UNIFORM_GRID, RGB_GRID, NANOVDB, CLOUD };
    static const char *const types[] = {"homogeneous", "uniformgrid", "rgbgrid", "nanovdb",
                                        "cloud"};
    const int type = pbrt_find_type(reader, KEYWORD_TABLE(types));
    MaterialDesc desc = material_desc_make(MATERIAL_MEDIUM);
    Coefficients medium = {vec3d_splat(1.0), vec3d_splat(1.0)};
    if (type != RGB_GRID)
        medium = get_coefficients(reader, "preset", medium);
    desc.set.maps[SLOT_DENSITY] = type == UNIFORM_GRID ? add_uniform_grid(reader)
                                  : type == RGB_GRID   ? add_rgb_grid(reader, &medium)
                                  : type == NANOVDB    ? add_nanovdb_grid(reader)
                                                       : 0;
    if (type == CLOUD)
        pbrt_warn(reader, nullptr, "the medium \"cloud\" is replaced by \"homogeneous\"");
    const double scale = pbrt_get_float(reader, "scale", 1.0);
    pbrt_assign_color(&desc, "sigma_a", vec3d_scale(medium.sigma_a, scale));
    pbrt_assign_color(&desc, "sigma_s", vec3d_scale(medium.sigma_s, scale));
    pbrt_assign_color(&desc, "asymmetry", vec3d_splat(pbrt_get_float(reader, "g", 0.0)));
    if (type != RGB_GRID && pbrt_find_parameter(reader, "Le"))
        pbrt_assign_color(&desc, "emission", get_emission(reader));
    pbrt_warn_unused_parameters(reader);
    return desc;
}

/* An empty name is a vacuum. */
static MaterialDesc get_medium(const PbrtReader *reader, StringView name)
{
    if (string_view_is_empty(name)) {
        MaterialDesc vacuum = material_desc_make(MATERIAL_MEDIUM);
        pbrt_assign_color(&vacuum, "sigma_a", (Vec3d){});
        return vacuum;
    }
    const PbrtReader definition = pbrt_select_definition(reader, NAMESPACE_MEDIA, name);
    if (definition.statement->result)
        return reader->importer->materials[definition.statement->result - 1].desc;
    const MaterialDesc desc = import_medium(&definition);
    pbrt_store_material(&definition, (PbrtMaterial){.desc = desc});
    return desc;
}

static bool is_transition(const PbrtStatement *interface)
{
    return interface->name.begin && !string_view_equals(interface->name, interface->type);
}

static StringView get_camera_medium(const PbrtDocument *document)
{
    const uint32_t interface =
        document->statements[document->last_of_kind[PBRT_CAMERA]].state.media;
    return interface ? document->statements[interface].type : string_view_make("");
}

/* Whether some MediumInterface bounds the medium. */
static bool is_enclosed(const PbrtReader *reader, StringView name)
{
    return pbrt_select_definition(reader, NAMESPACE_MEDIA, name).statement->is_enclosed;
}

void pbrt_assign_media(const PbrtReader *interface, PbrtMaterial *material)
{
    StringView inside = interface->statement->name;
    const StringView outside = interface->statement->type;
    if (!string_view_is_empty(outside) &&
        !string_view_equals(outside, get_camera_medium(&interface->importer->document))) {
        /* In pbrt such a medium tints the rays that leave the shape. */
        const bool is_swapped = string_view_is_empty(inside) && !is_enclosed(interface, outside);
        inside = is_swapped ? outside : inside;
        pbrt_warn(interface, nullptr, "%s",
                  is_swapped
                      ? "an outside medium that no shape encloses is moved inside the shape"
                      : "an outside medium is replaced by that of the enclosing closed shape");
    }
    MaterialDesc *desc = &material->desc;
    if (material->is_interface && is_transition(interface->statement)) {
        *material = (PbrtMaterial){.desc = get_medium(interface, inside)};
    } else if (!string_view_is_empty(inside) && desc->set.kind == MATERIAL_DIELECTRIC) {
        const MaterialDesc medium = get_medium(interface, inside);
        desc->set.maps[SLOT_DENSITY] = medium.set.maps[SLOT_DENSITY];
        pbrt_assign_color(desc, "sigma_a", vec3d_from_float(medium.medium.sigma_a));
        pbrt_assign_color(desc, "sigma_s", vec3d_from_float(medium.medium.sigma_s));
        pbrt_assign_color(desc, "asymmetry", vec3d_splat(medium.medium.asymmetry));
        if (vec3_sum(medium.medium.emission) > 0.0f)
            pbrt_warn(interface, nullptr,
                      "the emission of a medium inside a dielectric is ignored");
    } else if (!string_view_is_empty(inside) && is_transition(interface->statement)) {
        pbrt_warn(interface, nullptr,
                  "a medium is ignored unless its material is \"interface\" or \"dielectric\"");
    }
}

void pbrt_prepare_media(const PbrtReader *reader)
{
    const PbrtDocument *document = &reader->importer->document;
    for (const PbrtStatement *statement = document->statements;
         statement < document->statements + document->statement_count; statement++)
        if (statement->kind == PBRT_MEDIUM_INTERFACE && is_transition(statement) &&
            !string_view_is_empty(statement->name))
            pbrt_select_definition(reader, NAMESPACE_MEDIA, statement->name)
                .statement->is_enclosed = true;
    const StringView name = get_camera_medium(document);
    if (string_view_is_empty(name) || is_enclosed(reader, name))
        return;
    Scene *scene = reader->importer->scene;
    MaterialDesc desc = get_medium(reader, name);
    if (pbrt_is_ok(reader))
        pbrt_check(reader, name.begin,
                   scene_add_material_desc(scene, &desc, reader->cause) &&
                       scene_set_exterior_medium(scene, desc.index, reader->cause));
}
