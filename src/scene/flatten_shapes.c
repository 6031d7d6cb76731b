#include "scene/flatten_shapes.h"

#include "scene/up_axis.h"
#include "util/arrays.h"

/* A sphere becomes a LargeSphere if its radius exceeds this multiple of the view scale. */
#define LARGE_SPHERE_RATIO 16.0

/* A prototype is recentred only if its distance from the origin exceeds this multiple of its size.
 */
#define FAR_PROTOTYPE_RATIO 16.0

/* Appends to the flat arrays, whose counts are the cursors. */
typedef struct Flattener {
    Scene *scene;
    FlatScene *flat;
    const uint32_t *materials; /* flat indices */
    bool is_full, is_static, has_new_layout;

    /* The group being flattened. Prototypes are not rotated to y-up; their instances are. */
    bool is_root, is_rotated;
    Vec3d origin;
    Transform rotation;
    const Geometry *geometry;
} Flattener;

/* Assigns the next `count` items to `span`. */
static void advance_span(Flattener *f, FlatSpan *span, int group, uint32_t *cursor, uint32_t count,
                         bool is_written)
{
    const IndexRange range = {*cursor, *cursor + count};
    *cursor = range.end;
    f->has_new_layout |= range.first != span->range.first || range.end != span->range.end;
    span->range = range;
    span->is_dynamic |= is_written && !f->is_full;
    if (is_written)
        f->scene->changes.ranges[group] = range_merge(f->scene->changes.ranges[group], range);
    if (span->is_dynamic && f->is_root && group < SHAPE_KIND_COUNT)
        f->flat->dynamic_shapes[group] = range_merge(f->flat->dynamic_shapes[group], range);
}

static void add_emitters(const Flattener *f, ShapeKind kind, IndexRange range, bool is_written)
{
    if (!f->is_root)
        return;
    f->flat->emissive_shapes[kind] = range_merge(f->flat->emissive_shapes[kind], range);
    if (is_written)
        changes_mark_group(&f->scene->changes, GROUP_LIGHTS);
}

static bool is_emissive(const Flattener *f, uint32_t material_index)
{
    return f->scene->materials[material_index].emitting_sides > 0;
}

static Vec3d rotate_vector(const Flattener *f, Vec3d v)
{
    return f->is_root ? file_to_y_up(f->scene, v) : v;
}

static Vec3 convert_point(const Flattener *f, Vec3d point)
{
    return to_relative_float(f->origin,
                             f->is_rotated ? transform_point(&f->rotation, point) : point);
}

/* Returns the number of spheres that did not become large ones. */
static uint32_t copy_spheres(const Flattener *f, const ShapeGroup *group)
{
    FlatScene *flat = f->flat;
    CommitState *commit = &f->scene->commit;
    uint32_t index = flat->sphere_count;
    flat->large_sphere_count = 0;
    for (uint32_t i = 0; i < group->sphere_count; i++) {
        const SceneSphere *sphere = &group->spheres[i];
        const Vec3d center = rotate_vector(f, sphere->center),
                    outward = vec3d_sub(f->origin, center);
        const double altitude = vec3d_length(outward) - sphere->radius;
        if (f->is_root &&
            sphere->radius > LARGE_SPHERE_RATIO * fmax(fabs(altitude), commit->view_distance) &&
            flat->large_sphere_count < SCENE_MAX_LARGE_SPHERES &&
            scene_material_allows_large_sphere(f->scene, sphere->material)) {
            const Vec3d normal = vec3d_normalize(outward);
            commit->large_sphere_indices[flat->large_sphere_count] = i;
            flat->large_spheres[flat->large_sphere_count++] =
                (LargeSphere){.pole = vec3d_to_float(vec3d_scale(normal, -altitude)),
                              .radius = (float)sphere->radius,
                              .pole_normal = vec3d_to_float(normal),
                              .material = f->materials[sphere->material]};
            continue;
        }
        if (flat->sphere_colors)
            flat->sphere_colors[index] = RGBA8_WHITE;
        flat->sphere_materials[index] = f->materials[sphere->material];
        flat->spheres[index++] =
            (Sphere){to_relative_float(f->origin, center), (float)sphere->radius};
    }
    changes_mark_group(&f->scene->changes, SHAPE_LARGE_SPHERE);
    return index - flat->sphere_count;
}

static void flatten_spheres_and_quads(Flattener *f, ShapeGroup *group)
{
    FlatScene *flat = f->flat;
    const bool is_written = f->is_full || group->is_dirty;
    const IndexRange previous = group->flat_spheres.range;
    const uint32_t sphere_count =
        is_written ? copy_spheres(f, group) : previous.end - previous.first;
    for (size_t i = 0; is_written && i < group->quad_count; i++) {
        const SceneQuad *quad = &group->quads[i];
        flat->quads[flat->quad_count + i] =
            (Quad){to_relative_float(f->origin, rotate_vector(f, quad->corner)),
                   vec3d_to_float(rotate_vector(f, quad->u)),
                   vec3d_to_float(rotate_vector(f, quad->v)), f->materials[quad->material]};
    }
    advance_span(f, &group->flat_spheres, SHAPE_SPHERE, &flat->sphere_count, sphere_count,
                 is_written);
    advance_span(f, &group->flat_quads, SHAPE_QUAD, &flat->quad_count, (uint32_t)group->quad_count,
                 is_written);
    add_emitters(f, SHAPE_SPHERE, group->flat_spheres.range, is_written);
    add_emitters(f, SHAPE_QUAD, group->flat_quads.range, is_written);
    group->is_dirty = false;
}

static void copy_particles(void *context, size_t begin, size_t end)
{
    const Flattener f = *(const Flattener *)context;
    const Mesh *cloud = &f.geometry->mesh;
    const FlatScene *flat = f.flat;
    const uint32_t material = f.materials[f.geometry->material];
    for (size_t i = begin, destination = flat->sphere_count + begin; i < end; i++, destination++) {
        float radius = cloud->radii ? cloud->radii[i] : (float)f.geometry->radius;
        flat->spheres[destination] = (Sphere){convert_point(&f, cloud->points[i]), radius};
        flat->sphere_materials[destination] = material;
        if (flat->sphere_colors)
            flat->sphere_colors[destination] = cloud->colors ? cloud->colors[i] : RGBA8_WHITE;
    }
}

static void copy_vertices(void *context, size_t begin, size_t end)
{
    const Flattener f = *(const Flattener *)context;
    const Mesh *mesh = &f.geometry->mesh;
    const FlatScene *flat = f.flat;
    for (size_t i = begin, destination = flat->vertex_count + begin; i < end; i++, destination++) {
        flat->vertices[destination] = convert_point(&f, mesh->points[i]);
        if (flat->normals)
            flat->normals[destination] = !mesh->normals ? vec3_splat(0.0f)
                                         : f.is_rotated
                                             ? vec3d_to_float(transform_normal(
                                                   &f.rotation, vec3d_from_float(mesh->normals[i])))
                                             : mesh->normals[i];
        if (flat->uvs)
            flat->uvs[destination] = mesh->uvs ? mesh->uvs[i] : (TexCoord){0.0f, 0.0f};
        if (flat->vertex_colors)
            flat->vertex_colors[destination] = mesh->colors ? mesh->colors[i] : RGBA8_WHITE;
    }
}

static void copy_triangles(void *context, size_t begin, size_t end)
{
    const Flattener *f = context;
    const Triangle *source = f->geometry->mesh.triangles;
    Triangle *target = f->flat->triangles + f->flat->triangle_count;
    const uint32_t first = f->flat->vertex_count, material = f->materials[f->geometry->material];
    for (size_t i = begin; i < end; i++) {
        const uint32_t *vertex = source[i].vertex;
        target[i] = (Triangle){{first + vertex[0], first + vertex[1], first + vertex[2]}, material};
    }
}

static void copy_cylinders(void *context, size_t begin, size_t end)
{
    const Flattener *f = context;
    const Geometry *geometry = f->geometry;
    for (size_t i = begin; i < end; i++) {
        const SceneCylinder *cylinder = &geometry->cylinders[i];
        const Vec3d start = rotate_vector(f, cylinder->start);
        f->flat->cylinders[f->flat->cylinder_count + i] =
            (Cylinder){to_relative_float(f->origin, start), cylinder->radius,
                       to_relative_float(start, rotate_vector(f, cylinder->end)),
                       geometry->tints ? geometry->first_tint + cylinder->material
                                       : f->materials[cylinder->material]};
    }
}

static void flatten_geometry(Flattener *f, Geometry *geometry)
{
    static RangeTask *const COPY[] = {[SHAPE_SPHERE] = copy_particles,
                                      [SHAPE_TRIANGLE] = copy_triangles,
                                      [SHAPE_CYLINDER] = copy_cylinders};
    FlatScene *flat = f->flat;
    Mesh *mesh = &geometry->mesh;
    const ShapeKind kind = geometry_get_kind(geometry);
    uint32_t *cursor = kind == SHAPE_SPHERE     ? &flat->sphere_count
                       : kind == SHAPE_TRIANGLE ? &flat->triangle_count
                                                : &flat->cylinder_count;
    const uint32_t count = (uint32_t)shape_counts_sum(geometry->stats.counts);
    const bool is_mesh = kind == SHAPE_TRIANGLE, transfers_triangles = is_mesh && !flat->triangles;
    const bool is_written = f->is_full || geometry->is_dirty ||
                            geometry->flat_shapes.range.first != *cursor ||
                            (is_mesh && geometry->flat_vertices.range.first != flat->vertex_count);
    if (transfers_triangles)
        flat->triangles = mesh->triangles;
    if (is_written) {
        f->geometry = geometry;
        parallel_for_ranges(f->scene->thread_pool, count, COPY[kind], f);
        parallel_for_ranges(f->scene->thread_pool, is_mesh ? mesh->point_count : 0, copy_vertices,
                            f);
    }
    if (transfers_triangles)
        mesh->triangles = nullptr;
    advance_span(f, &geometry->flat_shapes, (int)kind, cursor, count, is_written);
    if (is_mesh)
        advance_span(f, &geometry->flat_vertices, GROUP_VERTICES, &flat->vertex_count,
                     mesh->point_count, is_written);
    if (kind != SHAPE_CYLINDER && is_emissive(f, geometry->material))
        add_emitters(f, kind, geometry->flat_shapes.range, is_written);
    geometry->is_dirty = false;
    if (!geometry->is_cylinder_list &&
        (f->is_static || (geometry->is_transient && !f->scene->is_editable)))
        geometry_release_arrays(geometry);
}

static void flatten_group(Flattener *f, ShapeGroup *group)
{
    flatten_spheres_and_quads(f, group);
    for (size_t i = 0; i < group->geometry_count; i++)
        flatten_geometry(f, group->geometries[i]);
}

static Vec3d choose_prototype_origin(const ShapeGroup *group)
{
    const Aabb3d bounds = group->stats.full_bounds;
    return vec3d_length(bounds.min) >
                   FAR_PROTOTYPE_RATIO * vec3d_length(vec3d_sub(bounds.max, bounds.min))
               ? bounds.min
               : (Vec3d){};
}

static void get_shape_counts(const FlatScene *flat, uint32_t counts[SHAPE_KIND_COUNT])
{
    counts[SHAPE_SPHERE] = flat->sphere_count;
    counts[SHAPE_TRIANGLE] = flat->triangle_count;
    counts[SHAPE_QUAD] = flat->quad_count;
    counts[SHAPE_CYLINDER] = flat->cylinder_count;
}

static void flatten_prototype(Flattener *f, ShapeGroup *group)
{
    ShapeRanges ranges = {};
    get_shape_counts(f->flat, ranges.first);
    f->origin = choose_prototype_origin(group);
    flatten_group(f, group);
    get_shape_counts(f->flat, ranges.count);
    for (int kind = 0; kind < SHAPE_KIND_COUNT; kind++)
        ranges.count[kind] -= ranges.first[kind];
    group->flat_prototype = f->flat->prototype_count;
    if (shape_counts_sum(group->stats.counts) > 0)
        f->flat->prototypes[f->flat->prototype_count++] = ranges;
}

static void flatten_instance(const Flattener *f, const SceneInstance *instance, uint32_t index)
{
    const ShapeGroup *prototype = &f->scene->prototypes[instance->prototype];
    InstanceInverse *inverses = f->flat->instance_inverses;
    Transform transform = transform_to_y_up(f->scene, instance->transform);
    if (inverses)
        transform = transform_expand(&transform);
    Instance *result = &f->flat->instances[index];
    *result =
        (Instance){.offset = to_relative_float(
                       f->origin, transform_point(&transform, choose_prototype_origin(prototype))),
                   .motion = vec3d_to_float(rotate_vector(f, instance->motion)),
                   .scale = (float)fabs(transform.scale),
                   .prototype = prototype->flat_prototype};
    for (int axis = 0; axis < 3; axis++) {
        result->axes[axis] =
            vec3d_to_float(vec3d_scale(transform.basis[axis], copysign(1.0, transform.scale)));
        if (inverses)
            inverses[index].rows[axis] =
                vec3d_to_float(transform_compute_inverse_row(&transform, axis));
    }
}

static void flatten_instances(Flattener *f)
{
    Scene *scene = f->scene;
    const bool is_written = f->is_full || (scene->dirty_flags & DIRTY_TRANSFORMS);
    uint32_t count = is_written ? 0 : scene->commit.instances.range.end;
    for (size_t i = 0; is_written && i < scene->instance_count; i++)
        if (scene_is_instance_visible(scene, &scene->instances[i]))
            flatten_instance(f, &scene->instances[i], count++);
    advance_span(f, &scene->commit.instances, SHAPE_INSTANCE, &f->flat->instance_count, count,
                 is_written);
}

static void flatten_volumes(const Flattener *f)
{
    f->flat->volume_count = (uint32_t)f->scene->volume_count;
    for (size_t i = 0; i < f->scene->volume_count; i++) {
        const SceneVolume *volume = &f->scene->volumes[i];
        const Transform transform = transform_to_y_up(f->scene, volume->transform);
        Volume *result = &f->flat->volumes[i];
        *result =
            (Volume){to_relative_float(f->origin, transform_point(&transform, volume->center)),
                     .is_box = volume->is_box, .density = volume->density,
                     .material = f->materials[volume->material]};
        double half_extents[3];
        vec3d_store(volume->half_extent, half_extents);
        for (int axis = 0; axis < 3; axis++)
            result->inverse_axes[axis] = vec3d_to_float(
                transform.is_general ? vec3d_scale(transform_compute_inverse_row(&transform, axis),
                                                   1.0 / half_extents[axis])
                                     : vec3d_scale(transform.basis[axis],
                                                   1.0 / (half_extents[axis] * transform.scale)));
    }
    changes_mark_group(&f->scene->changes, GROUP_VOLUMES);
}

static void copy_bodies(void *context, size_t begin, size_t end)
{
    const Flattener *f = context;
    const SceneBodies *bodies = &f->scene->bodies;
    const BodyStyle *style = &f->flat->body_style;
    for (uint32_t i = (uint32_t)begin, destination = f->flat->sphere_count + i; i < end;
         i++, destination++) {
        const BodyState *body = &bodies->initial_states[i];
        const uint32_t material =
            f->materials[i < style->first_colored_body ? bodies->star_material : bodies->material];
        f->flat->spheres[destination] =
            (Sphere){body_compute_center(style, body->position), (float)get_body_radius(bodies, i)};
        f->flat->sphere_materials[destination] =
            body_select_material(style, i, body->velocity, material);
        if (f->flat->sphere_colors)
            f->flat->sphere_colors[destination] = RGBA8_WHITE;
    }
}

static void flatten_bodies(Flattener *f)
{
    const SceneBodies *bodies = &f->scene->bodies;
    FlatScene *flat = f->flat;
    FlatSpan *span = &f->scene->commit.bodies;
    const Transform transform = transform_to_y_up(f->scene, bodies->transform);
    BodyStyle *style = &flat->body_style;
    *style = bodies->style;
    for (int axis = 0; axis < 3; axis++)
        style->axes[axis] = vec3d_to_float(vec3d_scale(transform.basis[axis], transform.scale));
    style->offset = to_relative_float(f->origin, transform.offset);
    if (style->coloring != COLOR_BY_MATERIAL)
        style->first_material = f->materials[style->first_material];
    flat->body_count = bodies->count;
    flat->has_dynamic_lights =
        is_emissive(f, bodies->material) ||
        (style->first_colored_body > 0 && is_emissive(f, bodies->star_material));
    const bool is_written = f->is_full || span->range.first != flat->sphere_count;
    parallel_for_ranges(f->scene->thread_pool, is_written ? bodies->count : 0, copy_bodies, f);
    span->is_dynamic = true;
    advance_span(f, span, SHAPE_SPHERE, &flat->sphere_count, bodies->count, is_written);
    add_emitters(f, SHAPE_SPHERE, span->range, is_written);
}

static void flatten_floor(Flattener *f, const SceneQuad *floor_quad)
{
    CommitState *commit = &f->scene->commit;
    FlatScene *flat = f->flat;
    const Quad quad = floor_quad ? (Quad){to_relative_float(f->origin, floor_quad->corner),
                                          vec3d_to_float(floor_quad->u),
                                          vec3d_to_float(floor_quad->v), commit->floor_material}
                                 : (Quad){};
    /* Any changed bit counts. */
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c) */
    const bool is_written = memcmp(&quad, &commit->floor_quad, sizeof quad) != 0 || f->is_full ||
                            commit->floor.range.first != flat->quad_count;
    flat->quads[flat->quad_count] = commit->floor_quad = quad;
    advance_span(f, &commit->floor, SHAPE_QUAD, &flat->quad_count, floor_quad != nullptr,
                 is_written);
}

bool flatten_shapes(Scene *scene, const SceneQuad *floor_quad, bool is_static)
{
    if (!flatten_reserve_arrays(scene, is_static))
        return false;
    FlatScene *flat = &scene->flat;
    Flattener f = {scene,
                   flat,
                   scene->commit.material_indices,
                   .is_full = scene->dirty_flags & DIRTY_TOPOLOGY,
                   .is_static = is_static,
                   .rotation = transform_to_y_up(scene, transform_identity())};
    flat->sphere_count = flat->triangle_count = flat->vertex_count = flat->quad_count = 0;
    flat->cylinder_count = flat->instance_count = flat->prototype_count = 0;
    memset(flat->dynamic_shapes, 0, sizeof flat->dynamic_shapes);
    memset(flat->emissive_shapes, 0, sizeof flat->emissive_shapes);
    for (size_t i = 0; i < scene->prototype_count; i++) {
        ShapeGroup *prototype = &scene->prototypes[i];
        if (prototype->is_instanced)
            flatten_prototype(&f, prototype);
        for (size_t k = 0; k < prototype->geometry_count; k++)
            prototype->geometries[k]->is_dirty =
                false; /* else each edit would rebuild everything */
    }

    f.is_root = true;
    f.is_rotated = scene->is_z_up;
    f.origin = scene->commit.origin;
    flatten_group(&f, &scene->root_group);
    if (scene->bodies.count > 0)
        flatten_bodies(&f);
    flatten_floor(&f, floor_quad);
    flatten_instances(&f);
    flatten_volumes(&f);
    return !(f.is_full || f.has_new_layout) || flatten_object_ids(scene);
}
