/* Compares a scene after random edits with one that is built in the final state. */
#include "api/api_fixture.h"

enum {
    SEQUENCE_COUNT = 28,
    RENDER_COUNT = 16,
    MAX_ITEMS = 48,
    MAX_GEOMETRIES = 16,
    MAX_INSTANCES = 6,
    MAX_SPHERES = 4,
    LIGHT_COUNT = 3,
};

/* Shapes in an object are sampled as lights only if they emitted when it was defined, so the last
 * two materials never start or stop emitting. */
enum { MATERIAL_COUNT = 5, OBJECT_MATERIAL = 3, OBJECT_EMITTER = 4, OBJECT_GEOMETRY_COUNT = 4 };

typedef struct GeometryState {
    tracer_geometry_kind kind;
    uint32_t material, count; /* of positions */
    bool has_colors, has_normals, has_uvs, has_radii;
    float positions[3 * MAX_ITEMS], normals[3 * MAX_ITEMS], uvs[2 * MAX_ITEMS], radii[MAX_ITEMS];
    uint8_t colors[3 * MAX_ITEMS];
} GeometryState;

typedef struct MaterialState {
    double color[3], emission, alpha;
    bool has_texture;
} MaterialState;

/* The first geometries form the object. */
typedef struct SceneState {
    MaterialState materials[MATERIAL_COUNT];
    GeometryState geometries[MAX_GEOMETRIES];
    double transforms[MAX_INSTANCES][12], spheres[MAX_SPHERES][3], lights[LIGHT_COUNT][4];
    double camera[3], target_x, defocus, sky;
    bool is_orthographic, has_environment;
    bool has_fixed_origin; /* else no alpha, whose test hashes the rounded hit point */
    uint32_t geometry_count, instance_count, sphere_count;
} SceneState;

typedef struct SceneHandles {
    tracer_scene *scene;
    tracer_texture *texture;
    tracer_material *materials[MATERIAL_COUNT];
    tracer_geometry *geometries[MAX_GEOMETRIES];
    tracer_object *object;
    tracer_instance *instances[MAX_INSTANCES];
    tracer_light *lights[LIGHT_COUNT];
} SceneHandles;

static uint32_t draw_index(TestRng *random, uint32_t count)
{
    return (uint32_t)rng_uniform(random, 0, count) % count;
}

static void draw_material(TestRng *random, SceneState *state, uint32_t index)
{
    const bool emits =
        index == OBJECT_EMITTER || (index != OBJECT_MATERIAL && !draw_index(random, 3));
    state->materials[index] =
        (MaterialState){.emission = emits ? rng_uniform(random, 0.5, 4) : 0,
                        .alpha = draw_index(random, 4) || !state->has_fixed_origin ? 1 : 0.5,
                        .has_texture = index != OBJECT_EMITTER && !draw_index(random, 3)};
    for (int i = 0; i < 3; i++)
        state->materials[index].color[i] = rng_uniform(random, 0.1, 0.9);
}

static void draw_positions(TestRng *random, GeometryState *geometry)
{
    for (size_t i = 0; i < 3 * (size_t)MAX_ITEMS; i++) {
        geometry->positions[i] =
            i % 18 < 3 ? (float)rng_uniform(random, -2, 2)
                       : geometry->positions[i - 3] + (float)rng_uniform(random, -0.7, 0.7);
        geometry->normals[i] = (float)rng_uniform(random, -1, 1);
    }
}

static void draw_arrays(TestRng *random, GeometryState *geometry, bool may_be_empty)
{
    geometry->count =
        may_be_empty && !draw_index(random, 5) ? 0 : 6 + 6 * draw_index(random, MAX_ITEMS / 6);
    geometry->has_colors = !draw_index(random, 3);
    geometry->has_normals = geometry->kind == TRACER_MESH && !draw_index(random, 3);
    geometry->has_uvs = geometry->kind == TRACER_MESH && !draw_index(random, 3);
    geometry->has_radii = draw_index(random, 2);
    draw_positions(random, geometry);
    for (size_t i = 0; i < 3 * (size_t)MAX_ITEMS; i++) {
        geometry->colors[i] = (uint8_t)draw_index(random, 256);
        geometry->uvs[i % (2 * (size_t)MAX_ITEMS)] = (float)rng_uniform(random, 0, 1);
        geometry->radii[i % MAX_ITEMS] = (float)rng_uniform(random, 0.05, 0.25);
    }
}

static void draw_geometry(TestRng *random, SceneState *state)
{
    const uint32_t index = state->geometry_count++;
    GeometryState *geometry = &state->geometries[index];
    const bool is_in_object = index < OBJECT_GEOMETRY_COUNT;
    geometry->kind = (tracer_geometry_kind)draw_index(random, 3);
    geometry->material =
        is_in_object ? OBJECT_MATERIAL + index % 2 : draw_index(random, MATERIAL_COUNT);
    draw_arrays(random, geometry, !is_in_object);
}

static void draw_transform(TestRng *random, double matrix[12])
{
    const double scale = rng_uniform(random, 0.2, 0.6), angle = rng_uniform(random, 0, 6);
    const double c = scale * cos(angle), s = scale * sin(angle),
                 y = draw_index(random, 3) ? scale : -scale;
    memcpy(matrix, (const double[]){c, 0, s, 0, 0, y, 0, 0, -s, 0, c, 0}, 12 * sizeof *matrix);
    for (int row = 0; row < 3; row++)
        matrix[4 * row + 3] = rng_uniform(random, -2, 2);
}

static void draw_values(TestRng *random, double *values, size_t count, double min, double max)
{
    for (size_t i = 0; i < count; i++)
        values[i] = rng_uniform(random, min, max);
}

static void draw_camera(TestRng *random, SceneState *state)
{
    draw_values(random, state->camera, 3, 3, 7);
    state->target_x = state->has_fixed_origin ? 0 : rng_uniform(random, -1, 1);
    state->defocus = draw_index(random, 3) ? 0 : 2;
    state->is_orthographic = !draw_index(random, 4);
}

static void set_camera(const SceneHandles *handles, const SceneState *state)
{
    const double *from = state->camera;
    CHECKED(tracer_scene_set_camera, handles->scene,
            PARAMETERS(NUMBERS("from", from[0], from[1], from[2]),
                       NUMBERS("at", state->target_x, 0, 0), NUMBERS("defocus", state->defocus),
                       NUMBERS("orthographic", state->is_orthographic)));
}

static void set_sky(const SceneHandles *handles, const SceneState *state)
{
    const float rgb[] = {1, 0, 0, 0, (float)state->sky, 0, 0, 0, 2, 1, 1, 1};
    if (state->has_environment)
        CHECKED(tracer_scene_set_environment, handles->scene, rgb, 2, 2, nullptr, 0);
    else
        CHECKED(tracer_scene_set_parameters, handles->scene,
                PARAMETERS(NUMBERS("sky", state->sky)));
}

static void set_material(SceneHandles *handles, const SceneState *state, uint32_t index)
{
    static const char *const KINDS[MATERIAL_COUNT] = {"lambertian", "metal", "pbr", "dielectric",
                                                      "lambertian"};
    const MaterialState *material = &state->materials[index];
    const double *color = material->color;
    const tracer_parameter parameters[] = {
        NUMBERS("color", color[0], color[1], color[2]),
        NUMBERS("emission", material->emission),
        NUMBERS("alpha", material->alpha),
        {"texture", .texture = material->has_texture ? handles->texture : nullptr}};
    if (handles->materials[index])
        CHECKED(tracer_material_set_parameters, handles->materials[index], parameters, 4);
    else
        handles->materials[index] =
            CHECKED(tracer_scene_add_material, handles->scene, KINDS[index], parameters, 4);
}

static void set_light(SceneHandles *handles, const SceneState *state, uint32_t index)
{
    static const char *const KINDS[LIGHT_COUNT] = {"spot", "point", "sun"};
    const double *values = state->lights[index];
    const tracer_parameter parameters[] = {NUMBERS("from", values[0], values[1], values[2]),
                                           NUMBERS("color", values[3]), NUMBERS("at", 0)};
    const size_t count = index == 0 ? 3 : 2;
    if (handles->lights[index])
        CHECKED(tracer_light_set_parameters, handles->lights[index], parameters, count);
    else
        handles->lights[index] =
            CHECKED(tracer_scene_add_light, handles->scene, KINDS[index], parameters, count);
}

static void set_geometry(SceneHandles *handles, const SceneState *state, uint32_t index)
{
    const GeometryState *geometry = &state->geometries[index];
    const bool is_mesh = geometry->kind == TRACER_MESH;
    const size_t count = geometry->count / (geometry->kind == TRACER_CYLINDERS ? 2 : 1);
    uint32_t triangles[MAX_ITEMS];
    for (uint32_t i = 0; i < MAX_ITEMS; i++)
        triangles[i] = i;
    const tracer_array arrays[] = {
        {TRACER_POSITIONS, geometry->positions, geometry->count},
        {TRACER_TRIANGLES, triangles, is_mesh ? count / 3 : 0},
        {TRACER_NORMALS, geometry->normals, geometry->has_normals ? count : 0},
        {TRACER_UVS, geometry->uvs, geometry->has_uvs ? count : 0},
        {TRACER_COLORS, geometry->colors, geometry->has_colors ? count : 0},
        {TRACER_RADII, geometry->radii,
         is_mesh               ? 0
         : geometry->has_radii ? count
                               : 1}};
    if (handles->geometries[index])
        CHECKED(tracer_geometry_set_arrays, handles->geometries[index], arrays,
                TR_COUNT_OF(arrays));
    else
        handles->geometries[index] =
            CHECKED(tracer_scene_add_geometry, handles->scene, geometry->kind,
                    handles->materials[geometry->material], arrays, TR_COUNT_OF(arrays));
}

static void set_instance(SceneHandles *handles, const SceneState *state, uint32_t index)
{
    if (handles->instances[index])
        CHECKED(tracer_instance_set_transform, handles->instances[index], state->transforms[index]);
    else
        handles->instances[index] = CHECKED(tracer_scene_add_instance, handles->scene,
                                            handles->object, state->transforms[index]);
}

static void add_sphere(const SceneHandles *handles, const SceneState *state, uint32_t index)
{
    CHECKED(tracer_scene_add_sphere, handles->scene, handles->materials[index],
            state->spheres[index], 0.4);
}

typedef enum EditKind {
    EDIT_ADD_GEOMETRY,
    EDIT_ADD_INSTANCE,
    EDIT_ADD_SPHERE,
    EDIT_CAMERA,
    EDIT_SKY,
    EDIT_MATERIAL,
    EDIT_LIGHT,
    EDIT_TRANSFORM,
    EDIT_POSITIONS,
    EDIT_TOPOLOGY,
    EDIT_COMMIT,
    EDIT_KIND_COUNT,
} EditKind;

/* The order of additions decides the order of lights, and so the noise. */
typedef struct AdditionLog {
    EditKind kinds[MAX_GEOMETRIES + MAX_INSTANCES + MAX_SPHERES];
    uint32_t count;
} AdditionLog;

static SceneHandles build_scene(tracer_devices *devices, const SceneState *state,
                                const AdditionLog *log)
{
    static const uint8_t PIXELS[] = {255, 90, 30, 200};
    SceneHandles handles = {.scene = CHECKED(tracer_scene_create, devices)};
    tracer_scene *scene = handles.scene;
    CHECKED(tracer_scene_set_parameters, scene,
            PARAMETERS(NUMBERS("size", IMAGE_SIDE), NUMBERS("samples", 4), NUMBERS("depth", 5)));
    handles.texture = CHECKED(tracer_scene_add_image_texture, scene, PIXELS, 2, 2, 1, nullptr, 0);
    set_camera(&handles, state);
    set_sky(&handles, state);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++)
        set_material(&handles, state, i);
    for (uint32_t i = 0; i < LIGHT_COUNT; i++)
        set_light(&handles, state, i);

    /* These enclose the camera's target, which is therefore the origin. The first is a large
     * sphere. */
    CHECKED(tracer_scene_add_sphere, scene, handles.materials[0], (const double[]){0, -1003, 0},
            1000);
    CHECKED(tracer_scene_add_quad, scene, handles.materials[1], (const double[]){-3, -3, -4},
            (const double[]){6, 0, 0}, (const double[]){0, 5, 0});
    CHECKED(tracer_scene_begin_object, scene);
    for (uint32_t i = 0; i < OBJECT_GEOMETRY_COUNT; i++)
        set_geometry(&handles, state, i);
    CHECKED(tracer_scene_add_sphere, scene, handles.materials[OBJECT_EMITTER],
            (const double[]){0, 1, 0}, 0.3);
    handles.object = CHECKED(tracer_scene_end_object, scene);
    for (uint32_t i = 0, geometry = OBJECT_GEOMETRY_COUNT, instance = 0, sphere = 0; i < log->count;
         i++)
        if (log->kinds[i] == EDIT_ADD_GEOMETRY)
            set_geometry(&handles, state, geometry++);
        else if (log->kinds[i] == EDIT_ADD_INSTANCE)
            set_instance(&handles, state, instance++);
        else
            add_sphere(&handles, state, sphere++);
    return handles;
}

/* Returns false if the state has no room. */
static bool apply_addition(TestRng *random, EditKind kind, SceneHandles *handles, SceneState *state)
{
    if (kind == EDIT_ADD_GEOMETRY && state->geometry_count < MAX_GEOMETRIES) {
        draw_geometry(random, state);
        set_geometry(handles, state, state->geometry_count - 1);
    } else if (kind == EDIT_ADD_INSTANCE && state->instance_count < MAX_INSTANCES) {
        draw_transform(random, state->transforms[state->instance_count]);
        set_instance(handles, state, state->instance_count++);
    } else if (kind == EDIT_ADD_SPHERE && state->sphere_count < MAX_SPHERES) {
        draw_values(random, state->spheres[state->sphere_count], 3, -2, 2);
        add_sphere(handles, state, state->sphere_count++);
    } else {
        return false;
    }
    return true;
}

static void apply_change(TestRng *random, EditKind kind, SceneHandles *handles, SceneState *state)
{
    const uint32_t index = draw_index(random, 1 << 16),
                   geometry_index = index % state->geometry_count;
    GeometryState *geometry = &state->geometries[geometry_index];
    if (kind == EDIT_CAMERA) {
        draw_camera(random, state);
        set_camera(handles, state);
    } else if (kind == EDIT_SKY) {
        state->sky = rng_uniform(random, 0, 1);
        state->has_environment = index % 2;
        set_sky(handles, state);
    } else if (kind == EDIT_MATERIAL) {
        draw_material(random, state, index % MATERIAL_COUNT);
        set_material(handles, state, index % MATERIAL_COUNT);
    } else if (kind == EDIT_LIGHT) {
        draw_values(random, state->lights[index % LIGHT_COUNT], 4, 1, 4);
        set_light(handles, state, index % LIGHT_COUNT);
    } else if (kind == EDIT_TRANSFORM && state->instance_count > 0) {
        draw_transform(random, state->transforms[index % state->instance_count]);
        set_instance(handles, state, index % state->instance_count);
    } else if (kind == EDIT_POSITIONS && geometry->kind != TRACER_CYLINDERS &&
               geometry->count > 0) {
        draw_positions(random, geometry);
        CHECKED(tracer_geometry_set_positions, handles->geometries[geometry_index],
                geometry->positions, geometry->has_normals ? geometry->normals : nullptr,
                geometry->count);
    } else if (kind == EDIT_POSITIONS || kind == EDIT_TOPOLOGY) {
        draw_arrays(random, geometry, true);
        set_geometry(handles, state, geometry_index);
    } else if (kind == EDIT_COMMIT) {
        CHECKED(tracer_scene_commit, handles->scene);
    }
}

static void check_edit_sequence(tracer_devices *devices, uint64_t seed, bool has_fixed_origin,
                                double tolerance)
{
    TestRng random = {seed};
    SceneState state = {.sky = 0.5, .has_fixed_origin = has_fixed_origin};
    AdditionLog log = {};
    draw_camera(&random, &state);
    for (uint32_t i = 0; i < MATERIAL_COUNT; i++)
        draw_material(&random, &state, i);
    for (uint32_t i = 0; i < LIGHT_COUNT; i++)
        draw_values(&random, state.lights[i], 4, 1, 4);
    while (state.geometry_count < OBJECT_GEOMETRY_COUNT)
        draw_geometry(&random, &state);
    SceneHandles edited = build_scene(devices, &state, &log);
    for (int render = 0; render < RENDER_COUNT; render++) {
        uint32_t edit_mask = 0;
        for (uint32_t remaining = render ? 1 + draw_index(&random, 4) : 8; remaining > 0;
             remaining--) {
            const EditKind kind = (EditKind)draw_index(&random, EDIT_KIND_COUNT);
            edit_mask |= 1U << kind;
            if (apply_addition(&random, kind, &edited, &state))
                log.kinds[log.count++] = kind;
            else
                apply_change(&random, kind, &edited, &state);
        }
        tracer_scene *rebuilt = build_scene(devices, &state, &log).scene;
        const RgbImage actual = render_frame(edited.scene, nullptr),
                       expected = render_frame(rebuilt, nullptr);
        const double difference = compute_mean_difference(&actual, &expected);
        if (!(difference <= tolerance))
            fail_test("seed %d, render %d, edit mask %#x: the mean difference is %g", (int)seed,
                      render, edit_mask, difference);
        tracer_scene_free(rebuilt);
    }
    tracer_scene_free(edited.scene);
}

static void edited_scene_with_fixed_origin_equals_rebuilt_scene(void **)
{
    tracer_devices *devices = open_devices(0);
    for (uint64_t seed = 1; seed <= SEQUENCE_COUNT; seed++)
        check_edit_sequence(devices, seed, true, get_equality_tolerance());
    tracer_close(devices);
}

/* A small move keeps the origin, so rounding redirects a few paths. */
static void edited_scene_with_moving_target_is_near_rebuilt_scene(void **)
{
    tracer_devices *devices = open_devices(0);
    for (uint64_t seed = 1; seed <= SEQUENCE_COUNT / 4; seed++)
        check_edit_sequence(devices, 1000 + seed, false, 5e-3);
    tracer_close(devices);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edited_scene_with_fixed_origin_equals_rebuilt_scene),
        cmocka_unit_test(edited_scene_with_moving_target_is_near_rebuilt_scene),
    };
    return run_in_all_modes(tests);
}
