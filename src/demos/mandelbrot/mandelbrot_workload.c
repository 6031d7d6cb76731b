#include "demos/mandelbrot/mandelbrot_workload.h"

#include "demos/mandelbrot/escape_cpu.h"
#include "demos/mandelbrot/escape_gpu.h"
#include "demos/mandelbrot/multiprecision.h"
#include "demos/mandelbrot/navigate.h"
#include "demos/mandelbrot/palette.h"
#include "demos/mandelbrot/reference.h"
#include "demos/mandelbrot/resolve.h"
#include "demos/mandelbrot/shade.h"
#include "util/hash.h"

#include <stdlib.h>

/* log2 of the minimum pixel size for direct fp64 iteration. In Seahorse Valley it gets 0.3% of the
 * escape counts wrong at 2^-16, 0.8% at 2^-30 and 19% at 2^-46. */
enum { MIN_DIRECT_EXPONENT = -20 };

/* A GPU tile cannot be cancelled, so its size decreases as the iteration limit grows. */
enum { MAX_GPU_TILE_PIXELS = 1 << 22, MIN_GPU_TILE_PIXELS = 1 << 18 };
static constexpr double MAX_GPU_TILE_ITERATIONS = 2e11;

typedef struct ZoomState {
    WorkloadSetup setup;
    const EscapeKernel *kernel;
    Complex center;
    PaletteEntry palette[PALETTE_SIZE];
    ReferenceOrbit reference; /* computed for the first frame that needs it */
    pthread_mutex_t gpu_mutex;
    EscapeGpu gpus[MAX_GPUS];
} ZoomState;

typedef struct ZoomFrame {
    ZoomState *zoom;
    MandelbrotFrame params;
    Scientific height;
} ZoomFrame;

static double parse_nearest_double(const char *text)
{
    MPFR_DECL_INIT(value, 53);
    mpfr_set_str(value, text, 10, MPFR_RNDN);
    return mpfr_get_d(value, MPFR_RNDN);
}

static ComplexExp compute_pixel_size(Scientific height, uint32_t row_count)
{
    MPFR_DECL_INIT(size, 128);
    mp_set_scientific(size, height);
    mpfr_div_ui(size, size, row_count, MPFR_RNDN);
    long exponent = 0;
    double mantissa = mpfr_get_d_2exp(&exponent, size, MPFR_RNDN);
    mp_free_thread_cache();
    return complex_exp_make(complex_make(mantissa, 0.0), (int32_t)exponent);
}

static void *open_zoom(const WorkloadSetup *setup, Error *error)
{
    static const EscapeKernel *const KERNELS[] = {ISA_ADDRESSES(ESCAPE_KERNEL)};
    ZoomState *zoom = calloc(1, sizeof *zoom);
    if (!zoom) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    const MandelbrotView *view = setup->scene->workload.settings;
    zoom->setup = *setup;
    zoom->kernel = KERNELS[setup->isa];
    zoom->center =
        complex_make(parse_nearest_double(view->center[0]), parse_nearest_double(view->center[1]));
    palette_fill(zoom->palette, view->palette);
    pthread_mutex_init(&zoom->gpu_mutex, nullptr);
    return zoom;
}

static void close_zoom(void *workload_state)
{
    ZoomState *zoom = workload_state;
#ifdef TRACER_HAS_CUDA
    for (size_t gpu_index = 0; gpu_index < MAX_GPUS; gpu_index++)
        escape_gpu_free(&zoom->gpus[gpu_index]);
#endif
    reference_free(&zoom->reference);
    pthread_mutex_destroy(&zoom->gpu_mutex);
    free(zoom);
}

static ZoomFrame make_frame(ZoomState *zoom, uint32_t frame_index)
{
    const Scene *scene = zoom->setup.scene;
    const MandelbrotView *view = scene->workload.settings;
    Scientific height = mandelbrot_view_get_height(view, frame_index);
    ComplexExp pixel_size = compute_pixel_size(height, scene->height);
    MandelbrotFrame frame = {
        .center = zoom->center,
        .half_size = {0.5 * scene->width, 0.5 * scene->height},
        .pixel_size = pixel_size,
        .max_iterations = mandelbrot_view_get_iterations(view, frame_index),
        .is_perturbed = view->method == METHOD_AUTO ? pixel_size.exponent < MIN_DIRECT_EXPONENT
                                                    : view->method == METHOD_PERTURB,
        .is_antialiased = scene->samples > 1,
        .min_delta =
            pixel_size.exponent < UNDERFLOW_EXPONENT ? power_of_two(UNDERFLOW_EXPONENT) : 0.0,
        .hashed_seed = hash_seed(zoom->setup.seed),
        .bands = (float)view->palette_frequency,
        .palette = zoom->palette,
    };
    return (ZoomFrame){zoom, frame, height};
}

static void *open_frame(void *workload_state, const FrameParams *params, FilmLayout *layout,
                        Error *error)
{
    ZoomFrame *frame = malloc(sizeof *frame);
    if (!frame) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    *frame = make_frame(workload_state, params->number);
    uint32_t channels = frame->params.is_antialiased ? SUM_CHANNEL_COUNT : 1;
    double pixels =
        fmin(MAX_GPU_TILE_PIXELS, MAX_GPU_TILE_ITERATIONS / frame->params.max_iterations) /
        channels;
    *layout =
        (FilmLayout){params->crop, params->samples, channels, .fixed_point_scale = COLOR_SUM_SCALE,
                     .max_gpu_tile_pixels = max_u32((uint32_t)pixels, MIN_GPU_TILE_PIXELS)};
    return frame;
}

/* Uses the deepest frame of the zoom, so one reference orbit is valid for every frame. */
static ReferenceParams get_reference_params(ZoomState *zoom)
{
    const MandelbrotView *view = zoom->setup.scene->workload.settings;
    bool is_zooming_in = scientific_log10(view->final_height) < scientific_log10(view->height);
    ZoomFrame deepest = make_frame(zoom, is_zooming_in ? view->zoom_frames : 0);
    return (ReferenceParams){view, deepest.height, deepest.params.max_iterations,
                             deepest.params.min_delta > 0.0};
}

static bool prepare_frame(void *frame_state, const atomic_bool *cancelled, Error *error)
{
    ZoomFrame *frame = frame_state;
    ZoomState *zoom = frame->zoom;
    if (!frame->params.is_perturbed)
        return true;
    if (!zoom->reference.points &&
        !reference_compute(&zoom->reference, get_reference_params(zoom), cancelled, error))
        return false;
    frame->params.reference = zoom->reference;
    return true;
}

static void *cpu_open_thread(void *frame_state)
{
    const ZoomFrame *frame = frame_state;
    return frame->zoom->kernel->create_scratch();
}

/* True only for a cancelled frame, which may issue a tile before its queue is closed. */
static bool is_reference_missing(const ZoomFrame *frame)
{
    return frame->params.is_perturbed && !frame->params.reference.points;
}

static TileStats cpu_render(void *frame_state, void *scratch, const Tile *tile)
{
    const ZoomFrame *frame = frame_state;
    if (!is_reference_missing(frame))
        frame->zoom->kernel->render_tile(scratch, &frame->params, tile);
    return (TileStats){.ray_count = tile_count_samples(tile)};
}

static void cpu_close_thread([[maybe_unused]] void *frame_state, void *scratch)
{
    free(scratch);
}

#ifdef TRACER_HAS_CUDA

static bool gpu_upload(void *frame_state, uint32_t gpu_index, [[maybe_unused]] uint32_t gpu_count,
                       Error *error)
{
    ZoomFrame *frame = frame_state;
    if (is_reference_missing(frame))
        return error_set(error, "the render was cancelled");
    pthread_mutex_lock(&frame->zoom->gpu_mutex);
    bool ok = escape_gpu_upload(&frame->zoom->gpus[gpu_index], &frame->params, error);
    pthread_mutex_unlock(&frame->zoom->gpu_mutex);
    return ok;
}

static bool launch_on_gpu(void *frame_state, const GpuLaunch *launch, Error *error)
{
    ZoomFrame *frame = frame_state;
    pthread_mutex_lock(&frame->zoom->gpu_mutex);
    bool ok =
        escape_gpu_launch(&frame->zoom->gpus[launch->gpu_index], &frame->params, launch, error);
    pthread_mutex_unlock(&frame->zoom->gpu_mutex);
    return ok;
}

#endif

static void read_linear(void *frame_state, Film *film, float *rgb)
{
    const ZoomFrame *frame = frame_state;
    mandelbrot_resolve_values(film, frame->zoom->setup.thread_pool, rgb);
}

static void read_srgb(void *frame_state, Film *film, uint8_t *pixels, int channels)
{
    const ZoomFrame *frame = frame_state;
    mandelbrot_resolve_colors(film, frame->zoom->setup.thread_pool, pixels, channels);
}

static void get_frame_stats(void *frame_state, [[maybe_unused]] Film *film, TileStats totals,
                            double render_seconds, FrameStats *stats)
{
    const ZoomFrame *frame = frame_state;
    snprintf(stats->summary, sizeof stats->summary,
             "height %.3ge%d, %u iterations, %s, %.3g Msamples/s", frame->height.mantissa,
             frame->height.exponent, frame->params.max_iterations,
             frame->params.is_perturbed ? "perturbation" : "plain fp64",
             1e-6 * (double)totals.ray_count / render_seconds);
}

static uint32_t hash_scene(uint32_t hash, const Scene *scene)
{
    const MandelbrotView *view = scene->workload.settings;
    hash = HASH_NUMBERS(hash, 1, scene->width, scene->height, 1);
    for (int i = 0; i < 2; i++)
        hash = hash_bytes(hash, view->center[i], strlen(view->center[i]) + 1);
    return HASH_NUMBERS(hash, view->height.mantissa, view->height.exponent,
                        view->final_height.mantissa, view->final_height.exponent, view->zoom_frames,
                        view->iterations, view->method, view->tolerance, view->palette,
                        view->palette_frequency);
}

void mandelbrot_free_settings(void *settings)
{
    mandelbrot_view_free(settings);
    free(settings);
}

Scene *mandelbrot_create_scene(const MandelbrotView *view, uint32_t frame, uint32_t width,
                               uint32_t height, uint32_t samples, Error *error)
{
    Scene *scene = scene_create(nullptr, error);
    if (!scene)
        return nullptr;
    scene->samples = samples;
    scene->workload = (SceneWorkload){&MANDELBROT_WORKLOAD, calloc(1, sizeof *view),
                                      .free_settings = mandelbrot_free_settings};
    if ((scene->workload.settings || error_set_out_of_memory(error)) &&
        scene_set_size(scene, width, height, error) &&
        mandelbrot_view_copy(scene->workload.settings, view, frame, error))
        return scene;
    scene_free(scene);
    return nullptr;
}

const WorkloadOps MANDELBROT_WORKLOAD = {
    .has_scalar_samples = true,
    .hash_scene = hash_scene,
    .open = open_zoom,
    .close = close_zoom,
    .open_frame = open_frame,
    .close_frame = free,
    .prepare = prepare_frame,
    .cpu_open_thread = cpu_open_thread,
    .cpu_render = cpu_render,
    .cpu_close_thread = cpu_close_thread,
#ifdef TRACER_HAS_CUDA
    .gpu_upload = gpu_upload,
    .gpu_launch = launch_on_gpu,
#endif
    .read_linear = read_linear,
    .read_srgb = read_srgb,
    .get_frame_stats = get_frame_stats,
};
