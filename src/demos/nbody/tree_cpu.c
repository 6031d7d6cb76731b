/* Barnes-Hut on the CPU: parallel sort, build and traversal on the thread pool. */
#include "demos/nbody/tree_kernel.h"
#include "demos/nbody/tree_sort.h"
#include "util/memory.h"

#include <stdlib.h>

enum { BODIES_PER_TASK = 2048, GROUPS_PER_TASK = 4 };

typedef struct CpuTree {
    BodyTree tree;
    uint32_t group_count;
    TreeSorter sorter;
    ThreadPool *thread_pool;
    TreeTraversalKernel *traverse;
} CpuTree;

typedef struct TreeJob {
    const BodyTree *tree;
    TreeTraversalKernel *traverse;
    const PointMass *points;
    Acceleration *accelerations;
    bool with_potentials;
} TreeJob;

static void gather_bodies(void *context, size_t task)
{
    const TreeJob *job = context;
    const uint32_t end = min_u32((task + 1) * BODIES_PER_TASK, job->tree->count);
    for (uint32_t i = task * BODIES_PER_TASK; i < end; i++)
        tree_gather_body(job->tree, job->points, i);
}

static void build_bottom_up(void *context, size_t task)
{
    const BodyTree tree = *((const TreeJob *)context)->tree;
    const uint32_t end = min_u32((task + 1) * BODIES_PER_TASK, tree.count);
    const unsigned saved_mode = isa_flush_denormals();
    for (uint32_t i = task * BODIES_PER_TASK; i < end; i++)
        tree_build_bottom_up(&tree, i);
    isa_restore_denormals(saved_mode);
}

static void traverse_groups(void *context, size_t task)
{
    const TreeJob *job = context;
    const uint32_t end = min_u32((task + 1) * GROUPS_PER_TASK, *job->tree->group_count);
    const unsigned saved_mode = isa_flush_denormals();
    for (uint32_t i = task * GROUPS_PER_TASK; i < end; i++)
        job->traverse(job->tree, job->tree->groups[i], job->with_potentials, job->accelerations);
    isa_restore_denormals(saved_mode);
}

static bool compute_tree(void *state_ptr, const PointMass *points, Acceleration *accelerations,
                         bool with_potentials, [[maybe_unused]] struct CUstream_st *stream,
                         [[maybe_unused]] Error *error)
{
    const CpuTree *state = state_ptr;
    TreeJob job = {&state->tree, state->traverse, points, accelerations, with_potentials};
    const uint32_t task_count = divide_ceil(state->tree.count, BODIES_PER_TASK);
    tree_sort(&state->sorter, points, state->thread_pool);
    thread_pool_run(state->thread_pool, task_count, gather_bodies, &job);
    thread_pool_run(state->thread_pool, task_count, build_bottom_up, &job);
    thread_pool_run_exclusive(state->thread_pool, divide_ceil(state->group_count, GROUPS_PER_TASK),
                              traverse_groups, &job);
    return true;
}

static void close_tree(void *state_ptr)
{
    CpuTree *state = state_ptr;
    if (!state)
        return;
    tree_sorter_free(&state->sorter);
    free(state->tree.sorted_points);
    free(state->tree.cells);
    free(state->tree.bounds);
    free(state->tree.range_ends);
    free(state->tree.groups);
    free(state);
}

static bool allocate_tree(CpuTree *state, uint32_t count)
{
    if (!tree_sorter_create(&state->sorter, count))
        return false;
    BodyTree *tree = &state->tree;
    tree->keys = state->sorter.keys;
    tree->order = state->sorter.order;
    tree->sorted_points = array_allocate(count, sizeof *tree->sorted_points);
    tree->cells = array_allocate(count, 2 * sizeof *tree->cells);
    tree->bounds = array_allocate(count, 2 * sizeof *tree->bounds);
    tree->range_ends = array_allocate(count, sizeof *tree->range_ends);
    tree->groups = array_allocate(count, sizeof *tree->groups);
    tree->group_count = &state->group_count;
    return tree->sorted_points && tree->cells && tree->bounds && tree->range_ends && tree->groups;
}

static void *open_tree(uint32_t count, const GravityRules *rules, const SimulatorSetup *setup,
                       Error *error)
{
    static TreeTraversalKernel *const KERNELS[] = {ISA_ADDRESSES(tree_traverse)};
    CpuTree *state = calloc(1, sizeof *state);
    if (!state || !allocate_tree(state, count)) {
        close_tree(state);
        error_set_out_of_memory(error);
        return nullptr;
    }
    tree_configure(&state->tree, count, rules);
    state->thread_pool = setup->thread_pool;
    state->traverse = KERNELS[setup->isa];
    return state;
}

const ForceSolver TREE_ON_CPU = {open_tree, close_tree, compute_tree};
