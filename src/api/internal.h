/* What the command line and the viewer need besides tracer.h. Not exported by the shared library.
 */
#pragma once

#include "mpi/launcher.h"
#include "util/csv.h"

#include <stdatomic.h>

/* Options */

/* Bit flags, so that an option can list the commands that accept it. */
typedef enum CommandKind {
    COMMAND_RENDER = 1,
    COMMAND_COMPARE = 2,
    COMMAND_INFO = 4,
    COMMAND_MATRIX = 8,
    COMMAND_BENCH = 16,
    COMMAND_SCENE = 32
} CommandKind;

enum {
    IMAGE_COMMANDS = COMMAND_RENDER | COMMAND_COMPARE,
    SCENE_COMMANDS = IMAGE_COMMANDS | COMMAND_SCENE,
    COMMON_COMMANDS = SCENE_COMMANDS | COMMAND_INFO | COMMAND_BENCH
};

enum { MAX_LIBRARY_OPTIONS = 96 };

typedef struct OptionInfo {
    const char *name;
    const char *value_name; /* for the help text; nullptr for a flag */
    const char *help;
    unsigned commands; /* CommandKind bits; 0 if the command line has no such option */
    char short_name;   /* or 0 */
} OptionInfo;

/* nullptr after the last. */
const OptionInfo *get_option_info(size_t index);

/* Fails if the options contradict each other, or if no output can store the requested AOVs. */
bool settings_validate(const tracer_settings *settings, Error *error);

bool settings_use_default_output(const tracer_settings *settings);

/* Whether this process is one of several ranks that share a render. */
bool settings_use_ranks(const tracer_settings *settings);

/* Sequences */

typedef struct SequenceClient {
    const atomic_bool *is_cancelled; /* replaces tracer_sequence_cancel */
    const char *results_path;        /* or nullptr; no output may use it */
    /* For a comparison, or nullptr: precedes each output's extension. Every frame is then rendered,
     * and there is no default output. */
    const char *output_suffix;
    bool has_window;
    bool leaks_devices; /* the process is about to exit */
} SequenceClient;

/* Call before loading. */
void sequence_set_client(tracer_sequence *sequence, SequenceClient client);

/* Before loading: waits for CUDA to initialise. False, with the reason, if no GPU is usable. */
bool sequence_wait_for_gpu(tracer_sequence *sequence, Error *error);

typedef enum SceneKind {
    SCENE_KIND_SHAPES,
    SCENE_KIND_MANDELBROT,
    SCENE_KIND_BUDDHABROT
} SceneKind;

typedef struct SequenceStatus {
    const char *input, *sources; /* `sources` is nullptr, or has one path per line */
    SceneKind kind;
    uint32_t scene_width, scene_height, scene_samples;
    uint32_t width, height; /* of the rendered region */
    uint32_t first_frame, frame_count, done_count;
    bool has_named_output;    /* an output, dump or checkpoint option */
    bool has_early_stop;      /* a time or noise limit */
    bool is_simulation_only;  /* no images are rendered */
    bool is_interactive_only; /* for the viewer; it is not run */
    bool is_cancelled, is_complete;
    bool only_write_failed; /* the run's failures have all been passed to the message callback */
    double progress, samples, frame_rate, build_seconds, render_seconds, total_seconds;
    const char *device, *frame_summary, *simulation_summary;
    tracer_render *last_render; /* of the last frame, or nullptr */
} SequenceStatus;

/* This and the following functions need a loaded sequence. */
SequenceStatus sequence_get_status(const tracer_sequence *sequence);

/* From a callback: a single frame is not written when it ends. */
void sequence_discard_image(tracer_sequence *sequence);

/* Passes `message` to the message callback. */
void sequence_report_message(const tracer_sequence *sequence, tracer_severity severity,
                             const char *message);

/* Appends the statistics to a CSV file, unless that is one of the scene's files. */
bool sequence_append_results(tracer_sequence *sequence, const char *path, Error *error);

/* Writes an RGBA8 image with the sequence's metadata. */
bool sequence_write_image(const tracer_sequence *sequence, const char *path, uint8_t *rgba,
                          uint32_t width, uint32_t height, double samples, Error *error);

/* These two may follow a failed load. The second is a collective call among several ranks, and
 * returns whether `ok` holds on all of them. */
bool sequence_is_worker(const tracer_sequence *sequence);
bool sequence_reduce_result(tracer_sequence *sequence, bool ok);

/* Renders */

typedef struct RenderStatus {
    char device[256];
    bool is_complete, has_transparency;
    uint64_t cpu_samples, gpu_samples;
    double samples, build_seconds, render_seconds;
    uint32_t cell_width, cell_height;
} RenderStatus;

RenderStatus render_get_status(tracer_render *render);

/* For each cell, row by row: the fraction of its samples that GPUs rendered, or -1 if it has none.
 * The caller frees the array; nullptr if out of memory. */
float *render_get_gpu_fractions(tracer_render *render);

/* The scene frame that the viewer shows, with the file's view or the user's. No render may exist
 * during any call except those that only read or change the view. Image positions are from the
 * centre, in units of the image height. */

typedef struct ViewerScene ViewerScene;

/* Frees the sequence's last render and starts at `frame`. nullptr on failure. */
ViewerScene *viewer_scene_open(tracer_sequence *handle, uint32_t frame, Error *error);
void viewer_scene_close(ViewerScene *viewer_scene);

typedef struct FrameRange {
    uint32_t current, first, last;
    uint32_t timeline_end; /* `last`, unless a simulation has no last frame */
    bool loops;
} FrameRange;

FrameRange viewer_scene_get_range(const ViewerScene *viewer_scene);

/* On failure these two leave the scene unchanged. */
bool viewer_scene_seek(ViewerScene *viewer_scene, uint32_t frame, Error *error);
bool viewer_scene_reload(ViewerScene *viewer_scene, Error *error);

/* With 0 `samples`, the scene's samples and the sequence's limits and denoising apply. For a
 * fractal, the size may be ignored. */
tracer_render *viewer_scene_start_render(ViewerScene *viewer_scene, uint32_t width, uint32_t height,
                                         uint32_t samples, Error *error);

/* Returns to the file's view. False if that was the view already. */
bool viewer_scene_reset_view(ViewerScene *viewer_scene);

typedef enum CameraEdit {
    CAMERA_ORBIT,        /* by x and y radians */
    CAMERA_PAN,          /* by x and y image heights */
    CAMERA_ZOOM,         /* by the factor x */
    CAMERA_STEP_APERTURE /* wider if x > 0, else narrower */
} CameraEdit;

/* These two are for a scene of shapes. The second focuses on any surface at an image position. */
void viewer_scene_edit_camera(ViewerScene *viewer_scene, CameraEdit edit, float x, float y);
bool viewer_scene_focus_at(ViewerScene *viewer_scene, double right, double up, uint32_t width,
                           uint32_t height, Error *error);

/* These two are for a Mandelbrot. Exceeding a view limit fails and leaves the view unchanged. */
bool viewer_scene_zoom_fractal(ViewerScene *viewer_scene, double scale, double right, double up,
                               Error *error);
bool viewer_scene_pan_fractal(ViewerScene *viewer_scene, double right, double up, Error *error);

/* Writes the view's scene statement. */
bool viewer_scene_write_view(const ViewerScene *viewer_scene, FILE *stream, Error *error);

/* The commands that take arguments instead of a file. `arguments` ends with nullptr. */

bool matrix_command_validate(const char *const *arguments, Error *error);
bool matrix_command_run(const char *const *arguments, const tracer_settings *settings, FILE *stream,
                        Error *error);

typedef struct SweepRequest {
    const char *const *arguments;
    const tracer_settings *settings;
    const char *directory; /* of the CSV files */
    FILE *log;
    const atomic_bool *is_cancelled;
} SweepRequest;

bool sweeps_validate(const char *const *arguments, Error *error);
bool sweeps_run(const SweepRequest *request, Error *error);
