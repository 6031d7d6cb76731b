/* Participating media. Mitsuba changes the medium at surfaces that name one; tracer fills each
 * shape with its material's, and the space outside all shapes with the sensor's. */
#include "import/mitsuba/importer.h"

#include "import/spectrum.h"
#include "import/volumes/grid_file.h"
#include "util/arrays.h"

#include <stdlib.h>

/* Mitsuba 0.6 multiplies its presets, which are per millimetre, by this. */
#define PRESET_SCALE 100.0

/* Mitsuba 3 maps a grid's cells to the unit cube, unless it has use_grid_bbox. Mitsuba 0.6 puts its
 * outermost samples on the file's bounds. */
static bool read_grid(MitsubaImporter *importer, XmlNode *node, GridFile *grid)
{
    const Transform to_world = xml_get_to_world(importer, node);
    const bool has_corner_samples =
                   node->major_version == 0 && !xml_find_property(node, "use_grid_bbox"),
               has_bounds = xml_get_boolean(importer, node, "use_grid_bbox", has_corner_samples);
    xml_ignore_properties(node, "raw accel send_data");
    char path[PATH_MAX];
    if (!xml_get_file(importer, node, path) ||
        !xml_check(importer, node,
                   grid_file_read(path, nullptr, importer->scene, grid, importer->error)))
        return false;
    Transform local = has_bounds ? transform_expand(&grid->transform) : transform_identity();
    for (int axis = 0; has_corner_samples && axis < 3; axis++) {
        const Vec3d cell = vec3d_scale(local.basis[axis], 1.0 / fmax(grid->size[axis] - 1.0, 1.0));
        local.basis[axis] = vec3d_scale(cell, grid->size[axis]);
        local.offset = vec3d_sub(local.offset, vec3d_scale(cell, grid->size[axis] > 1 ? 0.5 : 0.0));
    }
    grid->transform = transform_compose(&local, &to_world);
    return true;
}

/* Only a density can be a grid. Any other is replaced by its mean. */
/* NOLINTNEXTLINE(misc-no-recursion): XML_MAX_DEPTH bounds it */
static TextureValue read_volume(MitsubaImporter *importer, XmlNode *node, bool is_density,
                                double fallback)
{
    if (!node || !xml_has_tag(node, "volume"))
        return (TextureValue){.factor = mitsuba_read_color(importer, node, USAGE_COLOR, fallback)};
    if (xml_has_type(node, "constvolume"))
        return read_volume(importer, xml_find_property(node, "value"), is_density, fallback);
    if (xml_has_type(node, "volcache"))
        return read_volume(importer, xml_find_child(node, "volume", 0), is_density, fallback);
    TextureValue value = {.factor = vec3d_splat(1.0)};
    GridFile grid = {};
    if (!xml_has_type(node, "gridvolume"))
        xml_warn_unsupported(importer, node, "it is 1");
    if (!xml_has_type(node, "gridvolume") || !read_grid(importer, node, &grid))
        return value;
    if (is_density) {
        value.texture = scene_add_grid(importer->scene, grid.values, grid.size, &grid.transform,
                                       importer->error);
        xml_check(importer, node, value.texture != 0);
    } else {
        xml_warn(importer, node, "a grid for the albedo is replaced by its mean");
        double sum = 0.0, count = 0.0;
        for (size_t i = 0; i < (size_t)grid.size[0] * grid.size[1] * grid.size[2]; i++) {
            sum += grid.values[i];
            count += grid.values[i] > 0.0f;
        }
        value.factor = vec3d_splat(sum / fmax(count, 1.0));
    }
    free(grid.values);
    return value;
}

static double read_asymmetry(MitsubaImporter *importer, XmlNode *medium)
{
    XmlNode *phase = xml_find_child(medium, "phase", 0);
    if (phase && xml_has_type(phase, "hg"))
        return xml_get_in_range(importer, phase, "g", 0.8, -1.0, 1.0);
    if (phase && !xml_has_type(phase, "isotropic"))
        xml_warn_unsupported(importer, phase, "it is isotropic");
    return 0.0;
}

static MitsubaMedium read_medium(MitsubaImporter *importer, XmlNode *node)
{
    MitsubaMedium medium = {.asymmetry = read_asymmetry(importer, node)};
    const double scale = xml_get_in_range(importer, node, "scale", 1.0, 0.0, SCENE_MAX_LENGTH);
    xml_ignore_properties(
        node,
        "method step_size strategy sample_emitters has_spectral_extinction medium_sampling_weight");
    if (!xml_has_type(node, "homogeneous") && !xml_has_type(node, "heterogeneous")) {
        xml_warn_unsupported(importer, node, "it is a vacuum");
    } else if (xml_find_property(node, "material")) {
        const char *name = xml_get_string(importer, node, "material", "");
        if (!spectrum_find_medium(string_view_make(name), &medium.sigma_a, &medium.sigma_s))
            xml_warn(importer, node, "the medium \"%s\" is unknown, so it is a vacuum", name);
        medium.sigma_a = vec3d_scale(medium.sigma_a, PRESET_SCALE * scale);
        medium.sigma_s = vec3d_scale(medium.sigma_s, PRESET_SCALE * scale);
    } else if (xml_find_property(node, "sigma_s") || xml_find_property(node, "sigma_a")) {
        medium.sigma_s =
            vec3d_scale(mitsuba_get_color(importer, node, "sigma_s", USAGE_COLOR, 0.0), scale);
        medium.sigma_a =
            vec3d_scale(mitsuba_get_color(importer, node, "sigma_a", USAGE_COLOR, 0.0), scale);
    } else {
        XmlNode *density = xml_find_property(node, "density");
        const TextureValue extinction = read_volume(
            importer, density ? density : xml_find_property(node, "sigma_t"), true, 1.0);
        const Vec3d albedo = read_volume(importer, xml_find_property(node, "albedo"), false, 0.75)
                                 .factor,
                    sigma_t = vec3d_scale(extinction.factor, scale);
        medium.sigma_s = vec3d_mul(sigma_t, vec3d_min(albedo, vec3d_splat(1.0)));
        medium.sigma_a = vec3d_sub(sigma_t, medium.sigma_s);
        medium.grid = extinction.texture;
    }
    return medium;
}

/* Equal media share an entry. Returns nullptr for no node, or on failure. */
static MitsubaMedium *find_medium(MitsubaImporter *importer, XmlNode *node)
{
    if (node && !xml_has_tag(node, "medium"))
        xml_fail(importer, node, "expected <medium> for interior or exterior, found <%s>",
                 node->tag);
    if (!node || importer->has_failed)
        return nullptr;
    if (node->scene_index)
        return &importer->media[node->scene_index - 1];
    const MitsubaMedium medium = read_medium(importer, node);
    const StringView key = {(const char *)&medium, (const char *)&medium.is_assigned};
    const Symbol *symbol = symbol_table_find(&importer->medium_indices, key);
    if (!symbol && !(symbol_table_append(&importer->medium_indices, key, node->line) &&
                     ARRAY_APPEND(importer->media, importer->medium_count,
                                  importer->medium_capacity, medium))) {
        xml_check(importer, node, error_set_out_of_memory(importer->error));
        return nullptr;
    }
    node->scene_index = symbol ? symbol->value + 1 : (uint32_t)importer->medium_count;
    return &importer->media[node->scene_index - 1];
}

void mitsuba_assign_medium(MitsubaImporter *importer, XmlNode *node, MaterialDesc *desc)
{
    MitsubaMedium *found = find_medium(importer, node);
    const MitsubaMedium medium = found ? *found : (MitsubaMedium){};
    if (found)
        found->is_assigned = true;
    parameters_assign_vector(&desc->set, "sigma_a", medium.sigma_a);
    parameters_assign_vector(&desc->set, "sigma_s", medium.sigma_s);
    parameters_assign_vector(&desc->set, "asymmetry", vec3d_splat(medium.asymmetry));
    desc->set.maps[SLOT_DENSITY] = medium.grid;
}

void mitsuba_set_exterior(MitsubaImporter *importer, XmlNode *sensor)
{
    XmlNode *node = xml_find_child(sensor, "medium", 0);
    const MitsubaMedium *medium = find_medium(importer, node);
    if (medium && !medium->is_assigned) { /* otherwise the sensor is inside a shape */
        MaterialDesc desc = material_desc_make(MATERIAL_MEDIUM);
        mitsuba_assign_medium(importer, node, &desc);
        xml_check(importer, node,
                  scene_add_material_desc(importer->scene, &desc, importer->error) &&
                      scene_set_exterior_medium(importer->scene, desc.index, importer->error));
    }
    for (size_t i = 0; i < importer->document.node_count; i++) {
        node = importer->document.nodes[i];
        medium = node->is_used && xml_names_match(node->name, "exterior")
                     ? find_medium(importer, node->target)
                     : nullptr;
        if (medium && !medium->is_assigned)
            xml_warn(importer, node,
                     "an exterior medium that is neither the sensor's nor the interior of a "
                     "transparent shape is ignored");
    }
}
