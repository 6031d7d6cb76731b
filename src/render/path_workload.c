#include "render/path_workload.h"

#include "core/camera_motion.h"
#include "core/particle_update.h"
#include "cpu/path_kernel.h"
#include "cuda/path_kernel.h"
#include "render/film_resolve.h"
#include "render/path_aovs.h"
#include "render/scene_hash.h"
#include "scene/commit.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Saturates the GPU, yet gives most images enough tiles to overlap a copy with a launch. */
enum { GPU_TILE_PIXELS = 1 << 18 };

/* Below either sample count, the GPU finishes a simulation frame before the CPU has downloaded the
 * bodies, built its BVH and woken its threads. */
enum { MIN_HYBRID_SAMPLES_PER_BODY = 1000, MIN_HYBRID_SAMPLES = 1 << 25 };

enum { BODIES_PER_TASK = 1 << 15 };

/* State shared by all frames. Each frame updates it, so frames are serialised. */
typedef struct PathWorkload {
    WorkloadSetup setup;
    DeviceScene world;
    const PathKernel *kernel;
    WideBvh cpu_bvh;
    HostBvh gpu_bvh;
    CudaSceneBuffers gpu_scenes[MAX_GPUS];

    /* What each consumer has yet to apply, since a device may skip frames. */
    SceneChanges cpu_changes, gpu_bvh_changes, gpu_changes[MAX_GPUS];

    /* With bodies, `world` has its own spheres, so that the flat scene stays at frame 0. */
    Sphere *spheres;
    uint32_t *sphere_materials;
    uint32_t host_frame; /* of the bodies in them */

} PathWorkload;

typedef struct PathFrame {
    PathWorkload *workload;
    FilmLayout *layout;
    uint32_t number, aov_mask;
    bool has_camera, is_resumed;
    SceneCamera camera;
    ToneMapping tone_mapping;
    ViewParams view_params; /* of the AOV being rendered */

    /* For reading the results after later frames have changed the scene. */
    atomic_bool is_prepared;
    DeviceScene world; /* owns its object_ranges; the other arrays must not be read */
    double lbvh_seconds;
    BodyState *retained_bodies;
} PathFrame;

static PathWorkload *get_workload(void *frame)
{
    return ((PathFrame *)frame)->workload;
}

static void close_workload(void *workload_state)
{
    PathWorkload *workload = workload_state;
    FrameSource *source = workload->setup.scene->bodies.source;
    if (source)
        source->ops->stop(source);
#ifdef TRACER_HAS_CUDA
    for (size_t gpu = 0; gpu < MAX_GPUS; gpu++)
        cuda_scene_free(&workload->gpu_scenes[gpu]);
#endif
    bvh_free(&workload->gpu_bvh.bvh);
    wide_bvh_free(&workload->cpu_bvh);
    device_scene_free(&workload->world);
    free(workload->spheres);
    free(workload->sphere_materials);
    free(workload);
}

/* Takes the changes that the scene's commits have accumulated. */
static bool apply_changes(PathWorkload *workload, Error *error)
{
    Scene *scene = workload->setup.scene;
    SceneChanges *changes = &scene->changes;
    FlatScene flat = scene->flat;
    if (!changes_include(changes, GROUP_SETTINGS))
        return true;
    if (flat.body_count > 0) {
        if (changes_include(changes, SHAPE_SPHERE) || changes_include(changes, GROUP_LIGHTS)) {
            free(workload->spheres);
            free(workload->sphere_materials);
            workload->spheres = array_copy(flat.spheres, flat.sphere_count, sizeof(Sphere));
            workload->sphere_materials =
                array_copy(flat.sphere_materials, flat.sphere_count, sizeof(uint32_t));
            workload->host_frame = UINT32_MAX;
        }
        flat.spheres = workload->spheres;
        flat.sphere_materials = workload->sphere_materials;
        if (!flat.spheres || !flat.sphere_materials)
            return error_set_out_of_memory(error);
    }
    if (!device_scene_update(&workload->world, &flat, changes, error))
        return false;
    changes_merge(&workload->cpu_changes, changes);
    changes_merge(&workload->gpu_bvh_changes, changes);
    for (size_t gpu = 0; gpu < MAX_GPUS; gpu++)
        changes_merge(&workload->gpu_changes[gpu], changes);
    *changes = (SceneChanges){};
    return true;
}

static void *open_workload(const WorkloadSetup *setup, Error *error)
{
    static const PathKernel *const KERNELS[] = {ISA_ADDRESSES(PATH_KERNEL)};
    PathWorkload *workload = calloc(1, sizeof *workload);
    if (!workload) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    workload->setup = *setup;
    workload->kernel = KERNELS[setup->isa];
    FrameSource *source = setup->scene->bodies.source;
    if (source)
        source->ops->start(source, setup);
    setup->scene->changes = changes_make_all();
    if (device_scene_init(&workload->world, setup->sampler, setup->seed, error) &&
        apply_changes(workload, error)) {
        workload->world.has_wide_sums = workload->world.needs_wide_sums;
        return workload;
    }
    close_workload(workload);
    return nullptr;
}

static void *open_frame(void *workload_state, const FrameParams *params, FilmLayout *layout,
                        Error *error)
{
    PathWorkload *workload = workload_state;
    const WorkloadSetup *setup = &workload->setup;
    const Scene *scene = setup->scene;
    /* The film's layout precedes the frame's commit, so it follows only edits between renders. */
    if (scene->is_editable && scene->running_job_count == 0 &&
        changes_include(&scene->changes, GROUP_SETTINGS)) {
        if (!apply_changes(workload, error))
            return nullptr;
        workload->world.has_wide_sums = workload->world.needs_wide_sums;
    }
    const uint64_t samples = (uint64_t)params->crop.width * params->crop.height * params->samples;
    const bool is_hybrid = setup->cpu_may_trace && samples > MIN_HYBRID_SAMPLES &&
                           samples > (uint64_t)scene->bodies.count * MIN_HYBRID_SAMPLES_PER_BODY;
    const bool is_resumed =
        params->snapshot && params->snapshot->sections[SNAPSHOT_CELL_SAMPLES].size > 0;
    const bool has_transparency = scene->background.kind == BACKGROUND_TRANSPARENT;
    *layout = (FilmLayout){setup->skip_rendering ? (Rectangle){0, 0, 1, 1} : params->crop,
                           setup->skip_rendering ? 0 : params->samples,
                           (has_transparency ? 4U : 3U) << workload->world.has_wide_sums,
                           GPU_TILE_PIXELS,
                           is_resumed ? params->snapshot->fixed_point_scale : 1.0f,
                           .has_transparency = has_transparency,
                           .gpu_only = setup->simulate_on_gpu && !is_hybrid,
                           .depends_on_previous_frame = true};
    PathFrame *frame = malloc(sizeof *frame);
    if (frame)
        *frame = (PathFrame){workload,
                             layout,
                             params->number,
                             params->aov_mask,
                             params->camera != nullptr,
                             is_resumed,
                             params->camera ? *params->camera : (SceneCamera){},
                             scene->tone_mapping,
                             .view_params = {.width = params->width, .height = params->height}};
    else
        error_set_out_of_memory(error);
    return frame;
}

static void close_frame(void *frame_state)
{
    PathFrame *frame = frame_state;
    free(frame->world.scene.object_ranges);
    free(frame->retained_bodies);
    free(frame);
}

static bool load_trajectories(void *frame_state, const atomic_bool *cancelled, Error *error)
{
    const PathFrame *frame = frame_state;
    Scene *scene = frame->workload->setup.scene;
    return !scene_is_trajectory(scene) || *cancelled ||
           scene_seek(scene, &(FrameRequest){frame->number, .cancelled = cancelled}, error);
}

static void update_body_chunk(void *context, size_t task)
{
    const PathWorkload *workload = context;
    const SceneBodies *bodies = &workload->setup.scene->bodies;
    const uint32_t first = (uint32_t)task * BODIES_PER_TASK;
    for (uint32_t i = first; i < min_u32(first + BODIES_PER_TASK, bodies->count); i++)
        device_scene_update_body(&workload->world, i, bodies->host_states[i]);
}

static void update_host_bodies(PathWorkload *workload)
{
    const FlatScene *flat = &workload->world.scene;
    IndexRange *changed = &workload->cpu_changes.ranges[SHAPE_SPHERE];
    *changed =
        range_merge(*changed, (IndexRange){flat_scene_get_first_body(flat), flat->sphere_count});
    thread_pool_run(workload->setup.thread_pool, divide_ceil(flat->body_count, BODIES_PER_TASK),
                    update_body_chunk, workload);
    for (uint32_t i = 0; i < workload->world.light_sampler.local_count; i++)
        device_scene_update_light(&workload->world, i);
}

/* The previous frame reads the bodies until it ends, so they cannot be sought in `load`. */
static bool seek_bodies(PathFrame *frame, const atomic_bool *cancelled, Error *error)
{
    PathWorkload *workload = frame->workload;
    const WorkloadSetup *setup = &workload->setup;
    const SceneBodies *bodies = &setup->scene->bodies;
    const bool cpu_traces = !frame->layout->gpu_only && !setup->skip_rendering;
    const FrameRequest request = {
        frame->number, cancelled, .needs_host_bodies = cpu_traces || setup->keep_bodies,
        .needs_device_bodies = setup->simulate_on_gpu && !setup->skip_rendering};
    if (!scene_seek(setup->scene, &request, error))
        return false;
    if (!bodies->host_states)
        return true;
    if (cpu_traces && workload->host_frame != frame->number) {
        update_host_bodies(workload);
        workload->host_frame = frame->number;
    }
    return !setup->keep_bodies ||
           (frame->retained_bodies =
                array_copy(bodies->host_states, bodies->count, sizeof(BodyState))) ||
           error_set_out_of_memory(error);
}

static bool prepare_frame(void *frame_state, const atomic_bool *cancelled, Error *error)
{
    PathFrame *frame = frame_state;
    PathWorkload *workload = frame->workload;
    Scene *scene = workload->setup.scene;
    if (*cancelled)
        return true;
    if (!scene_commit(scene, error) || !apply_changes(workload, error))
        return false;
    if (frame->is_resumed && frame->layout->fixed_point_scale != workload->world.fixed_point_scale)
        return error_set(error, "the checkpoint has a different film layout or scale");
    frame->layout->fixed_point_scale = workload->world.fixed_point_scale;
    workload->world.needs_wide_sums &= workload->world.has_wide_sums;
    frame->view_params.camera = frame->has_camera
                                    ? scene_flatten_camera(scene, &frame->camera)
                                    : flat_scene_eval_camera(&scene->flat, frame->number);
    frame->world = workload->world;
    FlatScene *flat = &frame->world.scene;
    flat->object_range_count = frame->aov_mask & 1U << AOV_OBJECT_ID ? flat->object_range_count : 0;
    flat->object_ranges =
        flat->object_range_count
            ? array_copy(flat->object_ranges, flat->object_range_count, sizeof(ObjectIdRange))
            : nullptr;
    if (flat->object_range_count && !flat->object_ranges)
        return error_set_out_of_memory(error);
    frame->is_prepared = true;
    return !scene->bodies.source || seek_bodies(frame, cancelled, error);
}

static void select_aov(void *frame, Aov aov)
{
    ((PathFrame *)frame)->view_params.aov = aov;
}

static void read_aov(void *frame_state, Aov aov, Film *film, void *values)
{
    const PathFrame *frame = frame_state;
    DeviceScene world = {.aov = aov, .fixed_point_scale = 1.0f};
    if (frame->is_prepared)
        world = device_scene_for_view(&frame->world, &(ViewParams){frame->view_params.camera,
                                                                   frame->view_params.width,
                                                                   frame->view_params.height, aov});
    path_resolve_aov(&world, film, frame->workload->setup.thread_pool, values);
}

static bool cpu_prepare(void *frame, Error *error)
{
    PathWorkload *workload = get_workload(frame);
    const SceneChanges changes = workload->cpu_changes;
    workload->cpu_changes = (SceneChanges){};
    return wide_bvh_update(&workload->cpu_bvh, &workload->world, &changes,
                           workload->kernel->lane_count, workload->setup.thread_pool, error);
}

static void *cpu_open_thread(void *frame)
{
    const PathWorkload *workload = get_workload(frame);
    return workload->kernel->create_scratch(&workload->cpu_bvh);
}

static TileStats cpu_render(void *frame, void *scratch, const Tile *tile)
{
    const PathWorkload *workload = get_workload(frame);
    const DeviceScene world =
        device_scene_for_view(&workload->world, &((PathFrame *)frame)->view_params);
    return workload->kernel->render_tile(scratch, &world, tile);
}

static void cpu_close_thread([[maybe_unused]] void *frame, void *scratch)
{
    free(scratch);
}

#ifdef TRACER_HAS_CUDA
static bool gpu_prepare(void *frame_state, ThreadPool *thread_pool, double idle_seconds,
                        Error *error)
{
    const PathFrame *frame = frame_state;
    PathWorkload *workload = frame->workload;
    const Scene *scene = workload->setup.scene;
    const Rectangle area = frame->layout->area;
    const BvhCostModel costs = {
        workload->setup.tuning.bvh_builder,
        (double)area.width * area.height * frame->layout->samples,
        scene_is_trajectory(scene) ? 1.0 : scene_get_last_frame(scene) + 1.0, idle_seconds};
    const SceneChanges changes = workload->gpu_bvh_changes;
    workload->gpu_bvh_changes = (SceneChanges){};
    return cuda_scene_update_host_bvh(&workload->gpu_bvh, &workload->world, &changes, costs,
                                      thread_pool, error);
}

/* The host-built BVH is retained only while another GPU may need it. */
static bool gpu_upload(void *frame_state, uint32_t gpu_index, uint32_t gpu_count, Error *error)
{
    PathFrame *frame = frame_state;
    PathWorkload *workload = frame->workload;
    CudaSceneBuffers *buffers = &workload->gpu_scenes[gpu_index];
    const BodyState *bodies = workload->setup.scene->bodies.device_states;
    buffers->lbvh_seconds = 0.0;
    const bool ok = cuda_scene_update(buffers, &workload->world, &workload->gpu_changes[gpu_index],
                                      &workload->gpu_bvh, bodies, gpu_index == 0, error);
    workload->gpu_changes[gpu_index] = (SceneChanges){};
    if (gpu_index == 0 && !bodies)
        frame->lbvh_seconds = buffers->lbvh_seconds;
    if (gpu_count == 1) {
        bvh_free(&workload->gpu_bvh.bvh);
        workload->gpu_bvh.is_valid = ok;
    }
    if (!ok)
        cuda_scene_free(buffers);
    return ok;
}

static bool launch_on_gpu(void *frame, const GpuLaunch *launch, Error *error)
{
    const PathWorkload *workload = get_workload(frame);
    CudaScene cuda_scene = workload->gpu_scenes[launch->gpu_index].cuda_scene;
    cuda_scene.world = device_scene_for_view(&cuda_scene.world, &((PathFrame *)frame)->view_params);
    return path_kernel_launch(&cuda_scene, launch, workload->setup.tuning, error);
}
#endif

static void read_linear(void *frame_state, Film *film, float *rgb)
{
    const PathFrame *frame = frame_state;
    film_resolve_linear(film, frame->layout->fixed_point_scale, frame->workload->setup.thread_pool,
                        rgb);
}

static void read_srgb(void *frame_state, Film *film, uint8_t *pixels, int channels)
{
    const PathFrame *frame = frame_state;
    film_resolve_srgb(film, frame->layout->fixed_point_scale, frame->tone_mapping,
                      frame->workload->setup.thread_pool, pixels, channels);
}

static void get_frame_stats(void *frame_state, [[maybe_unused]] Film *film, TileStats totals,
                            double render_seconds, FrameStats *stats)
{
    const PathFrame *frame = frame_state;
    snprintf(stats->summary, sizeof stats->summary, "%.1f Mrays/s",
             1e-6 * (double)totals.ray_count / render_seconds);
    if (frame->lbvh_seconds > 0.0) {
        stats->metrics[stats->metric_count].name = "gpu_tree_s";
        stats->metrics[stats->metric_count++].value = frame->lbvh_seconds;
    }
}

static void get_snapshot_sections(void *frame_state, FrameSnapshot *snapshot)
{
    const PathFrame *frame = frame_state;
    if (frame->retained_bodies)
        snapshot->sections[SNAPSHOT_BODIES] =
            (ByteRange){frame->retained_bodies, frame->world.scene.body_count * sizeof(BodyState)};
}

const WorkloadOps PATH_WORKLOAD = {
    .hash_scene = hash_shape_scene,
    .open = open_workload,
    .close = close_workload,
    .open_frame = open_frame,
    .close_frame = close_frame,
    .load = load_trajectories,
    .prepare = prepare_frame,
    .select_aov = select_aov,
    .read_aov = read_aov,
    .cpu_prepare = cpu_prepare,
    .cpu_open_thread = cpu_open_thread,
    .cpu_render = cpu_render,
    .cpu_close_thread = cpu_close_thread,
#ifdef TRACER_HAS_CUDA
    .gpu_prepare = gpu_prepare,
    .gpu_upload = gpu_upload,
    .gpu_launch = launch_on_gpu,
#endif
    .read_linear = read_linear,
    .read_srgb = read_srgb,
    .get_frame_stats = get_frame_stats,
    .get_snapshot_sections = get_snapshot_sections,
};
