/* The editable scene, in double precision and in the coordinates of its file. Importers, options
 * and the C API all edit it through these functions, which record what changed. scene_commit then
 * updates the FlatScene that the devices render. Nothing but a frame source may edit it during a
 * render. */
#pragma once

#include "scene/frame_source.h"
#include "scene/scene_objects.h"
#include "util/symbol_table.h"

/* The squares of these lengths are representable as floats. */
#define SCENE_MAX_LENGTH 1e18
#define SCENE_MIN_LENGTH 1e-18

/* In degrees. The maximum stays below 180 as a float. */
#define CAMERA_MIN_ANGLE 1e-9
#define CAMERA_MAX_ANGLE 179.99999

typedef struct SceneCamera {
    Vec3d from, at, up;
    double fov, defocus;
    double focus; /* 0 for the distance to `at` */
    bool orthographic;
    bool is_mirrored; /* left and right are exchanged in the image: a left-handed view */
    double near_clip; /* the depth at which rays start */
} SceneCamera;

typedef struct SceneKeyframe {
    uint32_t frame;
    SceneCamera camera;
} SceneKeyframe;

/* A horizontal shadow catcher, which the commit adds as a quad. */
typedef struct SceneFloor {
    bool is_enabled, has_height, has_color;
    double height; /* along the up axis */
    Vec3 color;

    bool is_automatic; /* `height` is rounded as the scene writer prints it */
    bool has_target;
    Vec3d target_center; /* of the framing target, y-up */
    double target_size;
} SceneFloor;

/* A sphere or box, before `transform` is applied. scene_should_use_volume must hold. */
typedef struct SceneVolume {
    Vec3d center, half_extent;
    bool is_box;
    Transform transform;
    float density;
    uint32_t material;
} SceneVolume;

typedef struct SceneGrid {
    DensityGrid grid;    /* the commit sets its corner and axes */
    Transform transform; /* from the unit cube */
} SceneGrid;

typedef struct SceneMedium {
    Medium medium;        /* the commit sets its grid */
    uint32_t grid_number; /* 1-based; 0 for none */
    bool is_present;
    bool is_basic; /* its Material describes it completely, so it can fill a SceneVolume */
} SceneMedium;

typedef struct ScenePointLight {
    Vec3d position;
    PointLight light; /* its position is unused */
} ScenePointLight;

enum { SCENE_MAX_BODIES = 1 << 26 };

/* Spheres whose positions and velocities a frame source supplies, on the host or the GPU. */
typedef struct SceneBodies {
    uint32_t count;
    FrameSource *source;
    const BodyState *initial_states;              /* owned by the source */
    const BodyState *host_states, *device_states; /* from the last seek, if it requested them */
    bool has_masses;
    BodyStyle style; /* the commit sets the axes and offset in its own copy */
    uint32_t object_id;
    uint32_t material, star_material;
    double radius;
    double star_radius;    /* 0 to size stars like other bodies */
    double radius_mass;    /* the mass that maps to `radius`; 0 for a uniform radius */
    Aabb3d framing_bounds; /* the region for the default camera to frame */
    Aabb3d bounds;         /* of the initial positions */
    Transform transform;
} SceneBodies;

/* An image that is computed instead of path traced, such as a fractal. */
typedef struct SceneWorkload {
    const struct WorkloadOps *ops; /* nullptr for a scene of shapes */
    void *settings;
    void (*free_settings)(void *settings);
    uint32_t last_frame;
} SceneWorkload;

/* What the next commit must rebuild. It always copies the camera and the other settings. */
typedef enum SceneDirtyFlag {
    DIRTY_SETTINGS = 1 << 0,
    DIRTY_MATERIALS = 1 << 1,
    DIRTY_TEXELS = 1 << 2,
    DIRTY_ENVIRONMENT = 1 << 3,
    DIRTY_LIGHTS = 1 << 4,
    DIRTY_TRANSFORMS = 1 << 5, /* of the instances */
    DIRTY_SHAPES = 1 << 6,     /* the groups and geometries that are marked */
    DIRTY_TOPOLOGY = 1 << 7,   /* all shapes */
    DIRTY_FRAME = 1 << 8,      /* the origin and the floor, as a new load would choose them */
    DIRTY_ALL = (1 << 9) - 1,
} SceneDirtyFlag;

/* What one commit leaves for the next. */
typedef struct CommitState {
    Vec3d origin;
    double view_distance;
    uint32_t *material_indices; /* flat, per scene material */
    uint32_t floor_material;
    FlatScene capacities; /* only the counts */
    FlatSpan instances, floor, bodies;
    Quad floor_quad;
    uint32_t large_sphere_indices[SCENE_MAX_LARGE_SPHERES]; /* in the root group */
} CommitState;

typedef struct Scene {
    uint32_t width, height, samples, depth;
    bool has_size, has_samples, has_depth;
    PixelFilter filter;
    SceneWorkload workload;

    SkyGradient sky;
    Environment environment; /* owns its texels */
    Sun sky_sun;             /* y-up; part of the environment, and replaced with it */
    bool has_sky_sun;
    Background background;
    ToneMapping tone_mapping;
    bool has_camera;
    SceneCamera camera;
    SceneKeyframe *keyframes;
    size_t keyframe_count, keyframe_capacity;
    uint32_t turntable_frames;
    SceneFloor floor;
    bool is_z_up; /* if so, the commit rotates everything to y-up */

    Material *materials;
    MaterialParams *material_params;
    Texture *textures; /* `phase` is in file coordinates */
    Rgba8 *texels;
    ScenePointLight *point_lights;
    Sun suns[SCENE_MAX_SUNS];
    size_t material_count, params_count, texture_count, texel_count, point_light_count, sun_count;
    size_t material_capacity, params_capacity, texture_capacity, point_light_capacity;

    SceneMedium *media; /* in ascending order of their materials */
    SceneGrid *grids;
    float *voxels;
    size_t medium_count, grid_count, voxel_count, medium_capacity, grid_capacity;
    uint32_t exterior_material; /* 1-based; 0 for none */

    struct MaterialDesc *material_descs; /* of an editable scene's named and API materials */
    size_t desc_count, desc_capacity;
    SymbolTable material_names, texture_names, object_names;
    Geometry **tinted_geometries; /* in the order of their tint_position */
    size_t tinted_count, tinted_capacity;

    ShapeGroup root_group; /* its stats exclude the bodies, and count no volumes */
    ShapeGroup *prototypes;
    SceneInstance *instances;
    SceneVolume volumes[SCENE_MAX_VOLUMES];
    SceneBodies bodies;
    size_t prototype_count, instance_count, volume_count;
    size_t prototype_capacity, instance_capacity;
    bool is_prototype_open;
    bool has_movable_instance; /* while one with a handle is being added */
    ObjectTable objects;
    ImplicitInstance implicit_instance;

    uint64_t shape_count, vertex_count, bounded_point_count, copied_emitter_count; /* all groups */
    uint64_t frame_count;    /* of the longest trajectory, if it was counted */
    uint32_t next_object_id; /* for the next statement that adds shapes */
    ThreadPool *thread_pool; /* borrowed */
    bool is_read_as_0_1;     /* see LoadOptions */

    FrameSource *trajectories;
    uint32_t frame; /* that they show; UINT32_MAX after a failed seek */
    _Atomic uint32_t last_trajectory_frame;

    /* Unless it is editable, a commit frees the shapes that no frame source will need again. */
    bool is_editable;
    _Atomic uint32_t running_job_count; /* edits must wait for 0 */
    uint32_t dirty_flags;
    bool has_updates; /* shapes were replaced or moved, so the groups' stats are stale */
    CommitState commit;
    FlatScene flat;
    SceneChanges changes; /* accumulated by commits until a renderer takes them */

    char *warnings;
    char *sources;
    size_t sources_length, sources_capacity;
} Scene;

#define DEFAULT_IOR 1.5f

/* White, with default parameters. */
static inline Material material_make_default(MaterialKind kind)
{
    return (Material){.color = {1.0f, 1.0f, 1.0f},
                      .kind = kind,
                      .ior = DEFAULT_IOR,
                      .emitting_sides = kind == MATERIAL_LIGHT ? 2 : 0};
}

static inline uint32_t scene_get_last_camera_frame(const Scene *scene)
{
    return max_u32(scene->keyframe_count ? scene->keyframes[scene->keyframe_count - 1].frame : 0,
                   max_u32(scene->turntable_frames, 1) - 1);
}

/* Returns an empty scene with default settings, or nullptr if out of memory. */
Scene *scene_create(ThreadPool *thread_pool, Error *error);
void scene_free(Scene *scene); /* accepts nullptr */

bool check_image_size(uint32_t width, uint32_t height, Error *error);

/* Validates the camera and sets its default focus. */
bool camera_resolve(SceneCamera *camera, Error *error);

/* Sets the fov at which a resolved camera shows `height` at its focus. */
bool camera_set_view_height(SceneCamera *camera, double height, Error *error);

/* These reject unrenderable input, with a message that has no source location. A camera replaces
 * the keyframes. */
bool scene_set_size(Scene *scene, uint32_t width, uint32_t height, Error *error);
bool scene_set_camera(Scene *scene, SceneCamera camera, Error *error);
bool scene_add_keyframe(Scene *scene, SceneKeyframe keyframe, Error *error);
bool scene_add_sphere(Scene *scene, SceneSphere shape, const Transform *transform, Error *error);
bool scene_add_quad(Scene *scene, SceneQuad shape, const Transform *transform, Error *error);
bool scene_add_cylinder(Scene *scene, SceneCylinder shape, const Transform *transform,
                        Error *error);
bool scene_add_volume(Scene *scene, SceneVolume volume, Error *error);
bool scene_add_box(Scene *scene, Aabb3d shape, uint32_t material_index, const Transform *transform,
                   Error *error);

/* In pixels. A `radius` or `sigma` of 0 selects the kind's default. */
bool scene_set_filter(Scene *scene, FilterKind kind, double radius, double sigma, Error *error);

/* Both take ownership of the arrays in `data`, even on failure, and transform them. An update keeps
 * the material and the transform, and on failure changes nothing. */
Geometry *scene_add_geometry(Scene *scene, Geometry data, const Transform *transform, Error *error);
bool scene_update_geometry(Scene *scene, Geometry *geometry, Geometry data, Error *error);

/* `points` and the optional `normals` have three floats per point. A failure changes nothing. */
bool scene_set_positions(Scene *scene, Geometry *geometry, const float *points,
                         const float *normals, Error *error);

/* Takes ownership of the source, even on failure. Sets `bounds` and `transform`, and
 * transforms the radii and `framing_bounds`. */
bool scene_add_bodies(Scene *scene, SceneBodies bodies, const Transform *transform, Error *error);
Aabb3d compute_body_bounds(const SceneBodies *bodies, const Transform *transform);
double get_body_radius(const SceneBodies *bodies, uint32_t index);

/* Shapes added between these calls form a prototype, which must not be empty. */
bool scene_begin_prototype(Scene *scene, Error *error);
bool scene_end_prototype(Scene *scene, uint32_t *index, Error *error);
bool scene_add_instance(Scene *scene, SceneInstance instance, Error *error);

/* Shapes and instances added between these calls form object `objects.count`. */
bool scene_begin_object(Scene *scene, Error *error);
bool scene_end_object(Scene *scene, Error *error);

/* `handle` receives one for moving the instance. It may be nullptr, and must be inside an object.
 */
bool scene_add_object_instance(Scene *scene, uint32_t object, const Transform *transform,
                               InstanceHandle *handle, Error *error);
bool scene_set_instance_transform(Scene *scene, InstanceHandle handle, const Transform *transform,
                                  Error *error);

/* Shapes and instances added between these calls are wrapped in an instance with `transform`, which
 * moves by `motion` over the shutter interval. Ending without beginning is a no-op. */
void scene_begin_implicit_instance(Scene *scene, const Transform *transform, Vec3d motion);
bool scene_end_implicit_instance(Scene *scene, Error *error);

/* Spheres and cylinders that are added directly stay round, with radii from transform_length, so
 * deforming them requires an instance. Spheres store no orientation and quads no handedness, so
 * rotating or mirroring an image texture on them does too. */
bool scene_shape_needs_instance(const Scene *scene, ShapeKind kind, uint32_t material_index,
                                const Transform *transform);

/* The new material's index is material_count - 1. `params` are kept only if they have an effect,
 * since a material without them is faster. */
bool scene_add_material(Scene *scene, Material material, Error *error);
bool scene_add_material_with_params(Scene *scene, Material material, const MaterialParams *input,
                                    Error *error);

/* The shapes that use the material must allow its new kind. */
bool scene_set_material(Scene *scene, uint32_t index, Material material,
                        const MaterialParams *input, Error *error);

/* A LargeSphere can neither emit nor have a cutout. */
bool scene_material_allows_large_sphere(const Scene *scene, uint32_t index);

/* Takes ownership of the texels. An environment without them restores the sky gradient. */
void scene_set_environment(Scene *scene, Environment environment);

/* Returns the 1-based index for a texture slot, or 0 on failure. */
uint32_t scene_add_texture(Scene *scene, Texture texture, Error *error);

/* Copies the texels and initializes `image` as a linear, repeating texture, without adding it. */
bool scene_add_image(Scene *scene, const Rgba8 *texels, uint32_t width, uint32_t height,
                     Texture *image, Error *error);
bool scene_add_image_with_format(Scene *scene, const void *texels, TexelFormat format,
                                 uint32_t width, uint32_t height, Texture *image, Error *error);

bool scene_add_sun(Scene *scene, Sun sun, Error *error);
bool scene_set_sky_sun(Scene *scene, Sun sun, Error *error); /* after the environment */
bool scene_add_point_light(Scene *scene, ScenePointLight light, Error *error);

/* Records a warning about an unsupported feature in a file. Duplicates are dropped. */
[[gnu::format(printf, 2, 3)]]
void scene_add_warning(Scene *scene, const char *format, ...);

/* Appends a line to `sources`, the list of every file that the load reads. */
bool scene_add_source(Scene *scene, const char *path, Error *error);

/* Takes ownership of a source that shows scene->frame. */
void scene_add_trajectory(Scene *scene, FrameSource *source);

/* Beside a simulation, trajectories stay at the frame that was loaded. */
static inline bool scene_is_trajectory(const Scene *scene)
{
    return scene->trajectories && !scene->bodies.source;
}

/* The last frame of the default range. For a trajectory it is an estimate, which exceeds the frame
 * last sought unless that is the last. Any thread may call these two during a seek. */
uint32_t scene_get_last_frame(const Scene *scene);

/* The last frame that may be requested. A trajectory rejects a missing frame when it is sought. */
uint32_t scene_get_max_frame(const Scene *scene);

/* Updates the scene from its frame sources. Trajectories may be sought while the previous commit is
 * being rendered. */
bool scene_seek(Scene *scene, const FrameRequest *request, Error *error);

/* Internal to this directory. */
ShapeGroup *scene_get_active_group(Scene *scene);
ShapeStats volume_compute_stats(const SceneVolume *volume);
bool scene_check_bounds(Aabb3d bounds, const char *label, Error *error);
bool scene_check_instance(Scene *scene, const SceneInstance *instance, ShapeStats *stats,
                          Error *error);
bool scene_update_stats(Scene *scene, Error *error); /* after edits */
bool scene_instantiate_prototype(Scene *scene, SceneInstance instance, Error *error);
bool scene_check_length(double length, const char *label, Error *error);
bool scene_check_scale(const Transform *transform, Error *error);
bool scene_reserve_shapes(Scene *scene, int64_t shape_count, Aabb3d full_bounds, Error *error);

/* Whether the commit makes a flat instance of it. */
static inline bool scene_is_instance_visible(const Scene *scene, const SceneInstance *instance)
{
    return !instance->is_copied &&
           shape_counts_sum(scene->prototypes[instance->prototype].stats.counts) > 0;
}
