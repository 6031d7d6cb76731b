/* libtracer: path tracing on every core and GPU.
 *
 * Open devices, make a scene on them, and start renders of it; free them in the opposite order. A
 * call that fails returns NULL or false and fills in its `error`, which may be NULL. Given NULL for
 * a required argument, a call fails, or does nothing. The library keeps no global
 * state, prints nothing, and handles no signals. Renders on one set of devices take turns; on two
 * they run at once. Any thread may make any call, but not on an object that another is changing or
 * freeing. In every struct, zeros ask for the default. */
#ifndef TRACER_H
#define TRACER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tracer_devices tracer_devices;
typedef struct tracer_scene tracer_scene;
typedef struct tracer_render tracer_render;

typedef struct tracer_error {
    char message[1024]; /* a sentence for the user, with the file and line if there is one */
} tracer_error;

/* As "0.1.0". */
const char *tracer_version(void);

/* Settings: the command line's options, by name. A function copies those that concern it and
 * ignores the others. NULL settings are the defaults. */

typedef struct tracer_settings tracer_settings;

tracer_settings *tracer_settings_create(tracer_error *error);

/* `name` and `value` are as on the command line, without the dashes: "size" and "640x480". A flag
 * takes NULL, "on" or "off". "output" and "layers" accumulate. A failure changes nothing. */
bool tracer_settings_set(tracer_settings *settings, const char *name, const char *value,
                         tracer_error *error);

/* The name of each option, and NULL after the last. */
const char *tracer_get_option_name(size_t index);

typedef enum tracer_severity {
    TRACER_NOTICE, /* such as an output that was given another name */
    TRACER_WARNING,
    TRACER_FAILURE /* an output was not written */
} tracer_severity;

/* Receives one line. It may be called on any thread, but for one sequence never concurrently. */
typedef void tracer_message_callback(void *context, tracer_severity severity, const char *message);

void tracer_settings_set_message_callback(tracer_settings *settings,
                                          tracer_message_callback *callback, void *context);

void tracer_settings_free(tracer_settings *settings);

/* Devices */

typedef enum tracer_mode {
    TRACER_HYBRID, /* the cores and any GPUs */
    TRACER_CPU,
    TRACER_CUDA /* renders fail without a GPU */
} tracer_mode;

typedef struct tracer_options {
    tracer_mode mode;
    int threads;     /* default: the cores that the process may use */
    uint64_t seed;   /* two seeds give independent noise */
    const int *gpus; /* CUDA's numbers; default: all */
    int gpu_count;
} tracer_options;

/* Returns at once; CUDA starts in the background. `options` may be NULL. */
tracer_devices *tracer_open(const tracer_options *options, tracer_error *error);

/* Takes mode, threads, seed, sampler, devices, tile, block, gpu-percent and isa. */
tracer_devices *tracer_open_with_settings(const tracer_settings *settings, tracer_error *error);

/* Like the two functions that free, it takes NULL too. */
void tracer_close(tracer_devices *devices);

/* Scenes */

/* A scene, model or particle file, as the command line takes it. To save memory, the scene cannot
 * be edited; for one that can, use tracer_scene_create and tracer_scene_import. */
tracer_scene *tracer_scene_load(tracer_devices *devices, const char *path, tracer_error *error);

/* Takes the options of `tracer scene`: size, samples, view, environment, asset-root and so on. */
tracer_scene *tracer_scene_load_with_settings(tracer_devices *devices, const char *path,
                                              const tracer_settings *settings, tracer_error *error);

/* A mesh if it has triangles, else a sphere at each point. The arrays are copied. */
typedef struct tracer_shapes {
    const char *material; /* a name that the statements define */
    const float *points;  /* x, y and z of each */
    size_t point_count;
    const uint8_t *colors; /* NULL, or sRGB for each point, which multiplies the material's */

    float radius; /* of every sphere, unless there are radii */
    const float *radii;

    const uint32_t *triangles; /* three points each, counter-clockwise from outside */
    size_t triangle_count;
    const float *normals; /* NULL, or x, y and z for each point */
} tracer_shapes;

/* Creates a scene, imports `statements`, adds the shapes and commits. `statements` are the text of
 * a scene file: materials, and any camera, lights or further shapes. */
tracer_scene *tracer_scene_build(tracer_devices *devices, const char *statements,
                                 const tracer_shapes *shapes, size_t shapes_count,
                                 tracer_error *error);

/* tracer_geometry_set_positions for the spheres of shapes[index]. */
bool tracer_scene_move(tracer_scene *scene, size_t index, const float *points, tracer_error *error);

/* Empty, or a line for each thing in its files that the image will lack. */
const char *tracer_scene_warnings(const tracer_scene *scene);

void tracer_scene_free(tracer_scene *scene);

/* Editing scenes
 *
 * A scene owns its handles, which are valid until it is freed. Arrays and strings are copied. An
 * edit fails while a render of the scene is running, and a failed edit changes nothing unless
 * stated otherwise. */

typedef struct tracer_material tracer_material;
typedef struct tracer_texture tracer_texture;
typedef struct tracer_light tracer_light;
typedef struct tracer_geometry tracer_geometry;
typedef struct tracer_object tracer_object;
typedef struct tracer_instance tracer_instance;

/* A named value, with the name, range and default of the scene format's option:
 * {"color", 3, {1, 0.5, 0}}, {"thin", 1, {1}}, {"edges", .keyword = "clamp"} or
 * {"normal_map", .texture = texture}. A call applies its list as a whole. */
typedef struct tracer_parameter {
    const char *name;
    size_t value_count; /* one value stands for all components */
    double values[6];
    const char *keyword;
    const tracer_texture *texture; /* NULL removes a map */
} tracer_parameter;

/* Returns an empty scene. Until it has a camera, it is framed automatically. Until it has a sky, a
 * light or statements, it is lit as the command line lights a model file. The commit makes these
 * choices again after an addition or a new setting, but not after a change to a handle. */
tracer_scene *tracer_scene_create(tracer_devices *devices, tracer_error *error);

/* The settings are as for loading, and apply to its imports and commits. */
tracer_scene *tracer_scene_create_with_settings(tracer_devices *devices,
                                                const tracer_settings *settings,
                                                tracer_error *error);

/* These add the contents of a scene, model or particle file, or the text of a scene file. Fractals
 * and simulations must precede the first commit. After a failure to read the contents, the scene
 * can only be freed. */
bool tracer_scene_import(tracer_scene *scene, const char *path, tracer_error *error);
bool tracer_scene_import_statements(tracer_scene *scene, const char *statements,
                                    tracer_error *error);

/* Rebuilds what the edits changed. Starting a render does so too. */
bool tracer_scene_commit(tracer_scene *scene, tracer_error *error);

/* size (2 values), samples, depth, exposure, curve ("plain", "filmic"), up ("y", "z"), floor (0 or
 * 1), turntable (frames), background (3), transparent (0 or 1), sky (3), sky_gradient (6). */
bool tracer_scene_set_parameters(tracer_scene *scene, const tracer_parameter *parameters,
                                 size_t parameter_count, tracer_error *error);

/* Replaces the camera: from, at, up, fov, defocus, focus, near_clip, view_height, and the flags (0
 * or 1) orthographic and mirrored. Without from and at it is automatic, and takes view (azimuth,
 * elevation) and orthographic. */
bool tracer_scene_set_camera(tracer_scene *scene, const tracer_parameter *parameters,
                             size_t parameter_count, tracer_error *error);

/* A latitude-longitude image of linear RGB radiance, top row first. Parameters: strength, rotate.
 */
bool tracer_scene_set_environment(tracer_scene *scene, const float *rgb, uint32_t width,
                                  uint32_t height, const tracer_parameter *parameters,
                                  size_t parameter_count, tracer_error *error);

/* `pixels` has 1 (grey), 3 (RGB) or 4 (RGBA) bytes each, top row first. */
tracer_texture *tracer_scene_add_image_texture(tracer_scene *scene, const uint8_t *pixels,
                                               uint32_t width, uint32_t height, int channel_count,
                                               const tracer_parameter *parameters,
                                               size_t parameter_count, tracer_error *error);

/* `kind` is "checker", "noise" or "marble". */
tracer_texture *tracer_scene_add_procedural_texture(tracer_scene *scene, const char *kind,
                                                    const tracer_parameter *parameters,
                                                    size_t parameter_count, tracer_error *error);

/* For a material's density_map. `densities` has size[0] * size[1] * size[2] voxels, x varying
 * fastest. They fill the unit cube, which `transform`, a row-major 3x4 matrix or NULL, maps to the
 * scene. */
tracer_texture *tracer_scene_add_grid_texture(tracer_scene *scene, const float *densities,
                                              const uint32_t size[3], const double transform[12],
                                              tracer_error *error);

/* `kind` is "lambertian", "metal", "dielectric", "light", "pbr", "conductor", "plastic" or
 * "medium". */
tracer_material *tracer_scene_add_material(tracer_scene *scene, const char *kind,
                                           const tracer_parameter *parameters,
                                           size_t parameter_count, tracer_error *error);

/* Each hit uses `second` with the probability of the parameter "weight", and `first` otherwise. */
tracer_material *tracer_scene_add_mix_material(tracer_scene *scene, const tracer_material *first,
                                               const tracer_material *second,
                                               const tracer_parameter *parameters,
                                               size_t parameter_count, tracer_error *error);

/* Returns a material that imported statements define. */
tracer_material *tracer_scene_find_material(tracer_scene *scene, const char *name,
                                            tracer_error *error);

/* Parameters that are not listed keep their values. */
bool tracer_material_set_parameters(tracer_material *material, const tracer_parameter *parameters,
                                    size_t parameter_count, tracer_error *error);

/* Fills the space outside all shapes with a material of kind "medium". */
bool tracer_scene_set_exterior_medium(tracer_scene *scene, const tracer_material *material,
                                      tracer_error *error);

/* `kind` is "point", "spot" or "sun". */
tracer_light *tracer_scene_add_light(tracer_scene *scene, const char *kind,
                                     const tracer_parameter *parameters, size_t parameter_count,
                                     tracer_error *error);
bool tracer_light_set_parameters(tracer_light *light, const tracer_parameter *parameters,
                                 size_t parameter_count, tracer_error *error);

/* Single shapes, which only an instance can move. */
bool tracer_scene_add_sphere(tracer_scene *scene, const tracer_material *material,
                             const double center[3], double radius, tracer_error *error);
bool tracer_scene_add_box(tracer_scene *scene, const tracer_material *material, const double min[3],
                          const double max[3], tracer_error *error);
bool tracer_scene_add_quad(tracer_scene *scene, const tracer_material *material,
                           const double corner[3], const double u[3], const double v[3],
                           tracer_error *error);

typedef enum tracer_geometry_kind {
    TRACER_MESH,     /* positions and triangles; optional normals, uvs and colors per position */
    TRACER_SPHERES,  /* a position each, and radii; optional colors */
    TRACER_CYLINDERS /* two positions each, and radii; optional colors */
} tracer_geometry_kind;

typedef enum tracer_attribute {
    TRACER_POSITIONS,        /* 3 floats */
    TRACER_DOUBLE_POSITIONS, /* 3 doubles, instead */
    TRACER_TRIANGLES,        /* 3 uint32_t position indices, counter-clockwise from outside */
    TRACER_NORMALS,          /* 3 floats */
    TRACER_UVS,              /* 2 floats, from an image's bottom left corner */
    TRACER_COLORS,           /* 3 sRGB bytes, which multiply the material's color */
    TRACER_RADII             /* 1 float per shape, or one item for all shapes */
} tracer_attribute;

typedef struct tracer_array {
    tracer_attribute attribute;
    const void *items; /* contiguous */
    size_t item_count;
} tracer_array;

/* Shapes that are edited together. With no arrays, it is empty. */
tracer_geometry *tracer_scene_add_geometry(tracer_scene *scene, tracer_geometry_kind kind,
                                           const tracer_material *material,
                                           const tracer_array *arrays, size_t array_count,
                                           tracer_error *error);

/* Replaces all arrays. The number of shapes may change. */
bool tracer_geometry_set_arrays(tracer_geometry *geometry, const tracer_array *arrays,
                                size_t array_count, tracer_error *error);

/* Replaces the positions of a mesh or spheres, and a mesh's normals unless `normals` is NULL. */
bool tracer_geometry_set_positions(tracer_geometry *geometry, const float *positions,
                                   const float *normals, size_t position_count,
                                   tracer_error *error);

/* The shapes, imports and instances added between these calls form an object, which is rendered
 * only through its instances. */
bool tracer_scene_begin_object(tracer_scene *scene, tracer_error *error);
tracer_object *tracer_scene_end_object(tracer_scene *scene, tracer_error *error);

/* Returns an object that imported statements define. */
tracer_object *tracer_scene_find_object(tracer_scene *scene, const char *name, tracer_error *error);

/* `transform` is a row-major 3x4 matrix, or NULL for the identity. An instance inside an object
 * cannot be moved. If only a part of the object fits the scene's limits, the call fails and the
 * scene can only be freed. */
tracer_instance *tracer_scene_add_instance(tracer_scene *scene, const tracer_object *object,
                                           const double transform[12], tracer_error *error);
bool tracer_instance_set_transform(tracer_instance *instance, const double transform[12],
                                   tracer_error *error);

/* Renders */

typedef struct tracer_camera {
    double from[3], at[3];
    double up[3]; /* default: the scene's vertical */
    double fov;   /* vertical, in degrees; default 40 */
} tracer_camera;

typedef struct tracer_frame {
    uint32_t number; /* of a trajectory, simulation, zoom or camera path */
    double seconds;  /* of sampling, at most */
    double noise;    /* the relative error at which a tile takes no more samples */

    /* A fractal takes these only from its scene. */
    uint32_t width, height;
    uint32_t samples; /* a pixel, at most */
    const tracer_camera *camera;
} tracer_frame;

/* Renders in the background. `frame` may be NULL. */
tracer_render *tracer_render_start(tracer_scene *scene, const tracer_frame *frame,
                                   tracer_error *error);

/* Takes crop, layers and denoise; and where `frame` has zeros, time, noise, size, samples and the
 * first of frames. */
tracer_render *tracer_render_start_with_settings(tracer_scene *scene, const tracer_frame *frame,
                                                 const tracer_settings *settings,
                                                 tracer_error *error);

/* True once the render has ended; waits for that for up to `seconds`. */
bool tracer_render_wait(tracer_render *job, double seconds);

/* From 0, to 1 when it is complete; a guess if time or noise will end it. */
double tracer_render_progress(tracer_render *job);

/* Asks it to end soon, keeping the tiles that are finished. */
void tracer_render_cancel(tracer_render *job);

/* Waits for the end. Cancelling is no failure. */
bool tracer_render_finish(tracer_render *job, tracer_error *error);

void tracer_render_size(const tracer_render *job, uint32_t *width, uint32_t *height);

/* The image so far, at any time, top row first; black where no tile has arrived. A pixel is three
 * floats; or 3 bytes, or 4 with alpha. */
void tracer_render_read_linear(tracer_render *job, float *rgb);
void tracer_render_read_srgb(tracer_render *job, uint8_t *pixels, int channels);

/* The same as a png, jpg, pfm, hdr or exr file. A failure leaves an earlier file as it was. */
bool tracer_render_save(tracer_render *job, const char *path, tracer_error *error);

/* Reads "alpha" (a float per pixel), or a layer that the settings requested: "albedo" or "normal"
 * (three floats), "depth" (a float, huge where nothing is hit) or "id" (a uint32_t). */
bool tracer_render_read_layer(tracer_render *job, const char *name, void *values,
                              tracer_error *error);

/* "samples", "rays", "cpu_samples", "gpu_samples", "load_s", "build_s", "render_s", "gpu_s" or
 * "complete", as in the results file; NaN for any other name. */
double tracer_render_get_number(tracer_render *job, const char *name);

/* Cancels it if it is still running. */
void tracer_render_free(tracer_render *job);

/* Files */

/* What `tracer info` and `tracer scene` print. Release the text with tracer_text_free. */
char *tracer_file_describe(const char *path, const tracer_settings *settings, tracer_error *error);
char *tracer_file_export(const char *path, const tracer_settings *settings, tracer_error *error);

void tracer_text_free(char *text);

/* Sequences: what a render command does, from loading a file to writing its outputs. */

typedef struct tracer_sequence tracer_sequence;

tracer_sequence *tracer_sequence_create(const char *path, const tracer_settings *settings,
                                        tracer_error *error);

/* The same for an existing scene, named "scene", on its devices. The settings for opening and
 * loading are ignored. Do not edit or render the scene during the run, or free it before the
 * sequence. */
tracer_sequence *tracer_sequence_create_from_scene(tracer_scene *scene,
                                                   const tracer_settings *settings,
                                                   tracer_error *error);

/* Both are called on the thread that runs the sequence. `render` may be NULL, is valid only during
 * the call, and must not be freed. Progress, from 0 to 1, is reported many times a second with the
 * unfinished render; returning false cancels the sequence. Frames are reported in order. */
typedef bool tracer_progress_callback(void *context, double progress, tracer_render *render);
typedef void tracer_frame_callback(void *context, uint32_t number, tracer_render *render);

void tracer_sequence_set_progress_callback(tracer_sequence *sequence,
                                           tracer_progress_callback *callback, void *context);
void tracer_sequence_set_frame_callback(tracer_sequence *sequence, tracer_frame_callback *callback,
                                        void *context);

/* Opens the devices and loads the file, which tracer_sequence_run otherwise does. */
bool tracer_sequence_load(tracer_sequence *sequence, tracer_error *error);

/* Renders and writes every frame, once. Cancelling is no failure: the finished frames, or a single
 * partial image, are written, and the statistic "complete" is 0. */
bool tracer_sequence_run(tracer_sequence *sequence, tracer_error *error);

/* May be called at any time, from any thread or a signal handler. */
void tracer_sequence_cancel(tracer_sequence *sequence);

/* After the run: the path or pattern of the dump and of each output, and NULL after the last. Text
 * from a sequence is valid until the next call on it. */
const char *tracer_sequence_get_output(tracer_sequence *sequence, size_t index);

/* The statistics of a loaded sequence have the names of the columns of the results file. The first
 * function returns NULL after the last name. The others return NaN or NULL unless `name` is that of
 * a number or a text. */
const char *tracer_sequence_get_statistic_name(tracer_sequence *sequence, size_t index);
double tracer_sequence_get_number(tracer_sequence *sequence, const char *name);
const char *tracer_sequence_get_text(tracer_sequence *sequence, const char *name);

void tracer_sequence_free(tracer_sequence *sequence);

#ifdef __cplusplus
}
#endif

#endif
