#include "api/array_shapes.h"

#include "util/memory.h"

enum { MESH = 1 << TRACER_MESH, PARTICLES = 1 << TRACER_SPHERES | 1 << TRACER_CYLINDERS };

static const struct {
    const char *name;
    uint32_t kinds;
} ATTRIBUTES[] = {
    [TRACER_POSITIONS] = {"positions", MESH | PARTICLES},
    [TRACER_DOUBLE_POSITIONS] = {"positions", MESH | PARTICLES},
    [TRACER_TRIANGLES] = {"triangles", MESH},
    [TRACER_NORMALS] = {"normals", MESH},
    [TRACER_UVS] = {"uvs", MESH},
    [TRACER_COLORS] = {"colors", MESH | PARTICLES},
    [TRACER_RADII] = {"radii", PARTICLES},
};

/* Indexed by attribute; all zeros for one that is absent. Either kind of positions is first. */
typedef tracer_array AttributeArrays[TR_COUNT_OF(ATTRIBUTES)];

static bool collect_arrays(tracer_geometry_kind kind, const tracer_array *arrays,
                           size_t array_count, AttributeArrays input, Error *error)
{
    if ((size_t)kind > TRACER_CYLINDERS)
        return error_set(error, "kind (%d) is not a tracer_geometry_kind", kind);
    if (array_count > 0 && !arrays)
        return error_set(error, "arrays is NULL, but array_count is %zu", array_count);
    for (size_t i = 0; i < array_count; i++) {
        const tracer_array array = arrays[i];
        if ((size_t)array.attribute >= TR_COUNT_OF(ATTRIBUTES))
            return error_set(error, "arrays[%zu].attribute (%d) is not a tracer_attribute", i,
                             array.attribute);
        const char *name = ATTRIBUTES[array.attribute].name;
        tracer_array *slot =
            &input[array.attribute == TRACER_DOUBLE_POSITIONS ? TRACER_POSITIONS : array.attribute];
        if (array.item_count == 0)
            continue;
        if (!(ATTRIBUTES[array.attribute].kinds >> kind & 1))
            return error_set(error, "this kind of geometry takes no %s", name);
        if (slot->items)
            return error_set(error, "%s are given twice", name);
        if (!array.items)
            return error_set(error, "%s is NULL, but its count is %zu", name, array.item_count);
        if (array.item_count > MESH_MAX_POINTS)
            return error_set(error, "expected at most %d %s, found %zu", MESH_MAX_POINTS, name,
                             array.item_count);
        *slot = array;
    }
    return true;
}

/* `count` is the number of vertices, spheres or cylinders. */
static bool check_counts(tracer_geometry_kind kind, const AttributeArrays input, size_t count,
                         Error *error)
{
    if (kind == TRACER_CYLINDERS && input[TRACER_POSITIONS].item_count % 2)
        return error_set(error, "expected two positions per cylinder, found %zu",
                         input[TRACER_POSITIONS].item_count);
    if (kind != TRACER_MESH && count > 0 && !input[TRACER_RADII].items)
        return error_set(error, "expected radii");
    if (kind == TRACER_MESH && count > 0 && !input[TRACER_TRIANGLES].items)
        return error_set(error, "expected triangles");
    for (size_t attribute = TRACER_NORMALS; attribute < TR_COUNT_OF(ATTRIBUTES); attribute++) {
        const size_t actual = input[attribute].item_count;
        if (actual > 0 && actual != count && !(attribute == TRACER_RADII && actual == 1))
            return error_set(error, "expected %zu %s, found %zu", count, ATTRIBUTES[attribute].name,
                             actual);
    }
    return true;
}

static bool read_position(const tracer_array *positions, size_t i, Vec3d *point, Error *error)
{
    *point = positions->attribute == TRACER_POSITIONS
                 ? vec3d_load_float(positions->items, i)
                 : vec3d_load((const double *)positions->items + 3 * i);
    return vec3d_is_within(*point, SCENE_MAX_LENGTH) ||
           error_set(error, "point %zu is not finite, or beyond %g", i, SCENE_MAX_LENGTH);
}

static Rgba8 *copy_colors(const tracer_array *array)
{
    Rgba8 *colors = array_allocate(array->item_count, sizeof *colors);
    const uint8_t *rgb = array->items;
    for (size_t i = 0; colors && i < array->item_count; i++, rgb += 3)
        colors[i] = rgb[0] | rgb[1] << 8 | rgb[2] << 16 | 0xff000000U;
    return colors;
}

static bool copy_cylinders(const AttributeArrays input, size_t count, Geometry *data, Error *error)
{
    const tracer_array *radii = &input[TRACER_RADII], *colors = &input[TRACER_COLORS];
    data->cylinder_count = count;
    data->tint_count = colors->item_count;
    if (!(data->cylinders = array_allocate(count, sizeof(SceneCylinder))) ||
        (colors->items && !(data->tints = copy_colors(colors))))
        return error_set_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        SceneCylinder *cylinder = &data->cylinders[i];
        *cylinder =
            (SceneCylinder){.radius = ((const float *)radii->items)[radii->item_count > 1 ? i : 0],
                            .material = data->tints ? (uint32_t)i : data->material};
        if (!read_position(&input[TRACER_POSITIONS], 2 * i, &cylinder->start, error) ||
            !read_position(&input[TRACER_POSITIONS], 2 * i + 1, &cylinder->end, error))
            return false;
    }
    return true;
}

static bool copy_points(const AttributeArrays input, size_t count, Geometry *data, Error *error)
{
    const tracer_array *radii = &input[TRACER_RADII], *colors = &input[TRACER_COLORS];
    const float *normals = input[TRACER_NORMALS].items, *uvs = input[TRACER_UVS].items;
    Mesh *mesh = &data->mesh;
    mesh->point_count = (uint32_t)count;
    if (!(mesh->points = array_allocate(count, sizeof(Vec3d))) ||
        (colors->items && !(mesh->colors = copy_colors(colors))) ||
        (normals && !(mesh->normals = array_allocate(count, sizeof(Vec3)))) ||
        (uvs && !(mesh->uvs = array_copy(uvs, count, sizeof(TexCoord)))) ||
        (radii->item_count > 1 && !(mesh->radii = array_copy(radii->items, count, sizeof(float)))))
        return error_set_out_of_memory(error);
    for (size_t i = 0; i < radii->item_count; i++) {
        const float radius = ((const float *)radii->items)[i];
        if (!scene_check_length(radius, "a radius", error))
            return false;
        data->radius = fmax(data->radius, radius);
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_position(&input[TRACER_POSITIONS], i, &mesh->points[i], error))
            return false;
        if (uvs && !(isfinite(uvs[2 * i]) && isfinite(uvs[2 * i + 1])))
            return error_set(error, "uv %zu is not finite", i);
        if (normals)
            mesh->normals[i] = vec3d_to_float(vec3d_normalize(vec3d_load_float(normals, i)));
    }
    return true;
}

static bool copy_triangles(const tracer_array *array, Mesh *mesh, Error *error)
{
    const uint32_t *indices = array->items;
    mesh->triangle_count = (uint32_t)array->item_count;
    if (indices && !(mesh->triangles = array_allocate(array->item_count, sizeof(Triangle))))
        return error_set_out_of_memory(error);
    for (size_t i = 0; indices && i < 3 * array->item_count; i++) {
        if (indices[i] >= mesh->point_count)
            return error_set(error, "triangle %zu references point %u, but there are %u points",
                             i / 3, indices[i], mesh->point_count);
        mesh->triangles[i / 3].vertex[i % 3] = indices[i];
    }
    return true;
}

bool geometry_from_arrays(tracer_geometry_kind kind, const tracer_array *arrays, size_t array_count,
                          ThreadPool *thread_pool, Geometry *data, Error *error)
{
    AttributeArrays input = {};
    if (!collect_arrays(kind, arrays, array_count, input, error))
        return false;
    data->has_cylinders = kind == TRACER_CYLINDERS;
    const size_t count = input[TRACER_POSITIONS].item_count / (data->has_cylinders ? 2 : 1);
    const bool ok = check_counts(kind, input, count, error) &&
                    (count == 0 || (data->has_cylinders ? copy_cylinders : copy_points)(
                                       input, count, data, error)) &&
                    copy_triangles(&input[TRACER_TRIANGLES], &data->mesh, error);
    if (ok)
        mesh_update_bounds(&data->mesh, thread_pool);
    else
        geometry_free_arrays(data);
    return ok;
}
