#include "render/path_workload.h"
#include "render/workers.h"

#include <stdlib.h>

static const WorkloadOps *get_workload_ops(const Scene *scene)
{
    return scene->workload.ops ? scene->workload.ops : &PATH_WORKLOAD;
}

uint32_t render_hash_scene(uint32_t hash, const Scene *scene)
{
    return get_workload_ops(scene)->hash_scene(hash, scene);
}

RenderContext *render_context_open(Renderer *renderer, Scene *scene,
                                   RenderContextOptions context_options, Error *error)
{
    const RenderOptions *options = &renderer->options;
    bool is_simulated = scene->bodies.source != nullptr;
    bool on_gpu = is_simulated && options->mode != MODE_CPU && renderer_has_gpu(renderer, error);
    if (is_simulated && options->mode == MODE_CUDA && !on_gpu)
        return nullptr;
    RenderContext *context = malloc(sizeof *context);
    if (!context) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    WorkloadSetup setup = {
        .scene = scene,
        .sampler = options->sampler,
        .seed = options->seed,
        .isa = renderer->isa,
        .preview = options->preview && !context_options.no_preview,
        .thread_pool = renderer->thread_pool,
        .simulate_on_gpu = on_gpu,
        .cpu_may_trace = options->mode != MODE_CUDA,
        .keep_bodies = context_options.retain_bodies,
        .skip_rendering = context_options.skip_images && is_simulated,
        .resumed_bodies = context_options.resumed_bodies,
        .resumed_frame = context_options.resumed_frame,
        .tuning = {options->has_block_size ? options->block_width * options->block_height : 0,
                   options->gpu_registers, options->gpu_bvh_builder},
    };
    const WorkloadOps *ops = get_workload_ops(scene);
    *context =
        (RenderContext){renderer, ops, ops->open(&setup, error), scene, on_gpu, setup.preview};
    if (context->workload_state)
        return context;
    free(context);
    return nullptr;
}

void render_context_close(RenderContext *context)
{
    if (context)
        context->ops->close(context->workload_state);
    free(context);
}

bool render_context_get_stats(RenderContext *context, FrameStats *stats, Error *error)
{
    *stats = (FrameStats){};
    if (context->simulates_on_gpu && !renderer_select_first_gpu(context->renderer, error))
        return false;
    FrameSource *source = context->scene->bodies.source;
    return !source || source->ops->get_stats(source, stats, error);
}
