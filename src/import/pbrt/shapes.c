#include "import/pbrt/importer.h"

#include "scene/revolution.h"

#include <stdlib.h>

/* Meshes are built in parallel in batches of this many statements, and then added in order. */
enum { BATCH_STATEMENT_COUNT = 512, SPHERE_RING_COUNT = REVOLUTION_SEGMENT_COUNT / 2 };

typedef enum ShapeType { TYPE_SPHERE, TYPE_CYLINDER, TYPE_DISK, TYPE_CURVE, TYPE_PLY } ShapeType;

static const char *const SHAPE_TYPES[] = {"sphere",  "cylinder",     "disk",         "curve",
                                          "plymesh", "trianglemesh", "bilinearmesh", "loopsubdiv"};

typedef struct ShapeTask {
    PbrtReader reader; /* has this task's errors */
    Error error, cause;
    int type; /* -1 for a statement that is not a valid shape */
    char *path;
    Mesh mesh;
} ShapeTask;

static void build_mesh(void *context, size_t index)
{
    ShapeTask *task = (ShapeTask *)context + index;
    if (task->type >= TYPE_PLY && pbrt_is_ok(&task->reader))
        pbrt_build_mesh(&task->reader, task->path, &task->mesh);
}

/* A sphere, cylinder or disk. */
typedef struct Quadric {
    double radius, z_min, z_max, degrees;
} Quadric;

static Quadric get_quadric(const PbrtReader *reader, int type)
{
    const double radius = pbrt_get_float(reader, "radius", 1.0);
    const double limit = type == TYPE_SPHERE ? radius : SCENE_MAX_LENGTH;
    const double a = pbrt_get_float(reader, "zmin", type == TYPE_SPHERE ? -radius : -1.0),
                 b = pbrt_get_float(reader, "zmax", type == TYPE_SPHERE ? radius : 1.0);
    pbrt_check(reader, nullptr, scene_check_length(radius, "the radius", reader->cause));
    return (Quadric){radius, fmin(fmax(fmin(a, b), -limit), limit),
                     fmax(fmin(fmax(a, b), limit), -limit),
                     fmin(pbrt_get_float(reader, "phimax", 360.0), 360.0)};
}

static bool tessellate_quadric(const PbrtReader *reader, int type, Quadric shape, Mesh *mesh)
{
    if (type == TYPE_DISK) {
        const SceneDisk disk = {shape.radius, pbrt_get_float(reader, "innerradius", 0.0),
                                shape.degrees, .mapping = DISK_UV_ANGLE_RADIUS};
        if (!mesh_create_disk(disk, mesh, reader->cause))
            return false;
        Transform height = transform_identity();
        transform_translate(&height, (Vec3d){.z = pbrt_get_float(reader, "height", 0.0)});
        mesh_transform(mesh, &height, nullptr);
        return true;
    }
    ProfilePoint profile[SPHERE_RING_COUNT + 1] = {{shape.radius, shape.z_min, 1.0, 0.0, 0.0f},
                                                   {shape.radius, shape.z_max, 1.0, 0.0, 1.0f}};
    for (int i = 0; type == TYPE_SPHERE && i <= SPHERE_RING_COUNT; i++) {
        const double v = (double)i / SPHERE_RING_COUNT;
        const double z = cos((1.0 - v) * acos(shape.z_min / shape.radius) +
                             v * acos(shape.z_max / shape.radius));
        const double radial = sqrt(1.0 - z * z);
        profile[i] = (ProfilePoint){shape.radius * radial, shape.radius * z, radial, z, (float)v};
    }
    return mesh_revolve_profile(profile, type == TYPE_SPHERE ? SPHERE_RING_COUNT + 1 : 2,
                                shape.degrees, mesh, reader->cause);
}

/* What the "power" of an area light refers to, or 0 if it has none. pbrt gives each triangle or
 * patch of a mesh that power. */
static double compute_light_area(const ShapeTask *task, const Transform *transform)
{
    const PbrtReader light =
        pbrt_select_statement(&task->reader, task->reader.statement->state.area_light);
    if (!pbrt_find_parameter(&light, "power"))
        return 0.0;
    if (task->type == TYPE_SPHERE || task->type == TYPE_CYLINDER) {
        const Quadric shape = get_quadric(&task->reader, task->type);
        return shape.degrees * RADIANS_PER_DEGREE * shape.radius * (shape.z_max - shape.z_min);
    }
    double area = 0.0;
    for (uint32_t i = 0; i < task->mesh.triangle_count; i++)
        area += 0.5 * vec3d_length(mesh_compute_face_normal(&task->mesh, i));
    if (task->type == TYPE_DISK)
        return area;
    size_t count = task->mesh.triangle_count;
    if (string_view_is_keyword(task->reader.statement->type, "bilinearmesh"))
        free(pbrt_get_array(&task->reader, "indices", 4, &count));
    if (count > 2)
        pbrt_warn(&light, nullptr, "the power of a mesh light is applied to its mean face");
    return area * pow(transform_length(transform, 1.0), 2.0) / fmax((double)count, 1.0);
}

/* Analytic spheres and cylinders are complete and face outward, and the cylinders have no texture
 * coordinates and are not sampled as lights. */
static bool needs_tessellation(const PbrtReader *reader, int type, Quadric shape,
                               uint32_t material_index)
{
    const Scene *scene = reader->importer->scene;
    const Material *material = &scene->materials[material_index];
    const MaterialParams *params =
        material->params_index ? &scene->material_params[material->params_index - 1] : nullptr;
    bool has_texture = false;
    for (int slot = 0; params && slot < TEXTURE_SLOT_COUNT; slot++)
        has_texture |= params->textures[slot] != 0;
    return shape.degrees < 360.0 || reader->statement->state.is_reversed ||

           (type == TYPE_SPHERE ? shape.z_max - shape.z_min < 2.0 * shape.radius
                                : has_texture || material->emitting_sides > 0);
}

static bool add_analytic_quadric(Scene *scene, int type, Quadric shape, uint32_t material,
                                 Transform transform, Vec3d motion, Error *error)
{
    /* The poles of our sphere's texture coordinates are on y, and u starts at -x. */
    const Transform sphere_axes = {1.0, {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}}, .is_modified = true};
    const Transform identity = transform_identity();
    if (type == TYPE_SPHERE)
        transform = transform_compose(&sphere_axes, &transform);
    if (vec3d_length(motion) > 0.0 ||
        scene_shape_needs_instance(scene, type == TYPE_SPHERE ? SHAPE_SPHERE : SHAPE_CYLINDER,
                                   material, &transform)) {
        scene_begin_implicit_instance(scene, &transform, motion);
        transform = identity;
    }
    if (type == TYPE_SPHERE)
        return scene_add_sphere(scene, (SceneSphere){.radius = shape.radius, .material = material},
                                &transform, error);
    const SceneCylinder cylinder = {
        {.z = shape.z_min}, {.z = shape.z_max}, (float)shape.radius, .material = material};
    return scene_add_cylinder(scene, cylinder, &transform, error);
}

static void begin_motion(Scene *scene, Vec3d motion)
{
    const Transform identity = transform_identity();
    if (vec3d_length(motion) > 0.0)
        scene_begin_implicit_instance(scene, &identity, motion);
}

static bool tessellate_task(ShapeTask *task, Quadric shape)
{
    const PbrtReader *reader = &task->reader;
    if (!pbrt_is_ok(reader) ||
        !pbrt_check(reader, nullptr, tessellate_quadric(reader, task->type, shape, &task->mesh)))
        return false;
    mesh_orient_faces(&task->mesh, reader->statement->state.is_reversed);
    return true;
}

static void add_shape(ShapeTask *task)
{
    const PbrtReader *reader = &task->reader;
    Scene *scene = reader->importer->scene;
    if (task->type == TYPE_CURVE) {
        pbrt_warn(reader, nullptr, "curves are not supported, and are omitted");
        return;
    }
    Vec3d motion;
    const Transform transform = pbrt_get_transform(reader, &motion);
    const Quadric quadric = task->type < TYPE_CURVE ? get_quadric(reader, task->type) : (Quadric){};
    const bool may_be_analytic = task->type < TYPE_DISK;
    uint32_t material = 0;
    if ((task->type == TYPE_DISK && !tessellate_task(task, quadric)) ||
        (!may_be_analytic && task->mesh.triangle_count == 0) ||
        !pbrt_get_shape_material(reader, compute_light_area(task, &transform), &material))
        return;
    bool ok = false;
    if (may_be_analytic && !needs_tessellation(reader, task->type, quadric, material)) {
        ok = add_analytic_quadric(scene, task->type, quadric, material, transform, motion,
                                  reader->cause);
    } else if (!may_be_analytic || tessellate_task(task, quadric)) {
        begin_motion(scene, motion);
        ok = scene_add_geometry(scene, (Geometry){.mesh = task->mesh, .material = material},
                                &transform, reader->cause);
        task->mesh = (Mesh){};
    }
    pbrt_check(reader, nullptr, ok && scene_end_implicit_instance(scene, reader->cause));
    scene->next_object_id += !scene->objects.is_open;
    pbrt_warn_unused_parameters(reader);
}

/* Sets the result of `definition`, unless the object is empty. */
static void end_object(const PbrtReader *reader, PbrtStatement *definition)
{
    Scene *scene = reader->importer->scene;
    if (scene->objects.current.child_count + shape_counts_sum(scene->objects.shapes.stats.counts) ==
        0)
        scene->objects.is_open = false;
    else if (pbrt_check(reader, nullptr, scene_end_object(scene, reader->cause)))
        definition->result = (uint32_t)scene->objects.count;
}

static void add_instance(const PbrtReader *reader)
{
    Scene *scene = reader->importer->scene;
    const uint32_t object =
        pbrt_select_definition(reader, NAMESPACE_OBJECTS, reader->statement->name)
            .statement->result;
    Vec3d motion;
    const Transform transform = pbrt_get_transform(reader, &motion);
    if (!object || !pbrt_is_ok(reader))
        return;
    begin_motion(scene, motion);
    pbrt_check(reader, nullptr,
               scene_add_object_instance(scene, object - 1, &transform, nullptr, reader->cause) &&
                   scene_end_implicit_instance(scene, reader->cause));
    scene->next_object_id++;
}

static void prepare_task(const PbrtReader *parent, uint32_t index, ShapeTask *task)
{
    PbrtReader *reader = &task->reader;
    *reader = pbrt_select_statement(parent, index);
    reader->error = &task->error;
    reader->cause = &task->cause;
    task->error.message[0] = '\0';
    task->mesh = (Mesh){};
    task->path = nullptr;
    task->type = reader->statement->kind == PBRT_SHAPE
                     ? pbrt_find_type(reader, KEYWORD_TABLE(SHAPE_TYPES))
                     : -1;
    char path[PATH_MAX];
    if (task->type == TYPE_PLY && pbrt_get_path(reader, "filename", ASSET_MATERIAL, path) &&
        !(task->path = strdup(path)))
        pbrt_fail(reader, nullptr, "out of memory");
}

/* `object` is the last ObjectBegin. */
static void finish_task(ShapeTask *task, PbrtStatement **object)
{
    const PbrtReader *reader = &task->reader;
    if (task->type >= 0 && pbrt_is_ok(reader))
        add_shape(task);
    if (reader->statement->kind == PBRT_OBJECT_BEGIN) {
        *object = reader->statement;
        pbrt_check(reader, nullptr, scene_begin_object(reader->importer->scene, reader->cause));
    }
    if (reader->statement->kind == PBRT_OBJECT_END && *object)
        end_object(reader, *object);
}

void pbrt_add_shapes(const PbrtReader *reader)
{
    const PbrtDocument *document = &reader->importer->document;
    const uint32_t statement_count = (uint32_t)document->statement_count;
    ShapeTask *tasks = malloc(BATCH_STATEMENT_COUNT * sizeof *tasks);
    if (!tasks) {
        pbrt_fail(reader, nullptr, "out of memory");
        return;
    }
    PbrtStatement *object = nullptr;
    for (uint32_t first = 0; first < statement_count && pbrt_is_ok(reader);
         first += BATCH_STATEMENT_COUNT) {
        const uint32_t count = min_u32(BATCH_STATEMENT_COUNT, statement_count - first);
        for (uint32_t i = 0; i < count; i++)
            prepare_task(reader, first + i, &tasks[i]);
        thread_pool_run(reader->importer->scene->thread_pool, count, build_mesh, tasks);
        for (ShapeTask *task = tasks; task < tasks + count; task++) {
            if (pbrt_is_ok(reader))
                finish_task(task, &object);
            if (pbrt_is_ok(reader) && !pbrt_is_ok(&task->reader))
                *reader->error = task->error;
            mesh_free(&task->mesh);
            free(task->path);
        }
    }
    free(tasks);
    for (uint32_t i = 0; i < statement_count && pbrt_is_ok(reader); i++) {
        const PbrtReader instance = pbrt_select_statement(reader, i);
        if (instance.statement->kind == PBRT_INSTANCE)
            add_instance(&instance);
    }
}
