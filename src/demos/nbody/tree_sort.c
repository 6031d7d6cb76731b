#include "demos/nbody/tree_sort.h"

#include "core/geometry/morton.h"
#include "demos/nbody/tree_outliers.h"
#include "util/memory.h"

#include <stdlib.h>

enum { CHUNK_BODIES = 16384, DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS };
static_assert(MORTON_BITS % (2 * DIGIT_BITS) == 0, "the last pass writes to the first arrays");

typedef struct SortChunk {
    uint32_t first, end;
    TreeBounds bounds;       /* of the mapped positions */
    uint32_t offsets[RADIX]; /* per digit: key count, then output offset */
} SortChunk;

typedef struct SortJob {
    TreeSorter arrays; /* swapped with the temp arrays after each pass */
    const PointMass *points;
    TreeBounds trimmed_bounds;
    MortonCube cube;
    uint32_t shift; /* of this pass's digit */
} SortJob;

bool tree_sorter_create(TreeSorter *sorter, uint32_t count)
{
    const uint32_t chunk_count = divide_ceil(count, CHUNK_BODIES);
    *sorter = (TreeSorter){
        .count = count,
        .keys = array_allocate(count, sizeof *sorter->keys),
        .order = array_allocate(count, sizeof *sorter->order),
        .temp_keys = array_allocate(count, sizeof *sorter->keys),
        .temp_order = array_allocate(count, sizeof *sorter->order),
        .chunks = array_allocate(chunk_count, sizeof *sorter->chunks),
    };
    for (uint32_t i = 0; sorter->chunks && i < chunk_count; i++)
        sorter->chunks[i] =
            (SortChunk){.first = i * CHUNK_BODIES, .end = min_u32((i + 1) * CHUNK_BODIES, count)};
    return sorter->keys && sorter->order && sorter->temp_keys && sorter->temp_order &&
           sorter->chunks;
}

void tree_sorter_free(TreeSorter *sorter)
{
    free(sorter->keys);
    free(sorter->order);
    free(sorter->temp_keys);
    free(sorter->temp_order);
    free(sorter->chunks);
}

static TreeBounds compute_trimmed_bounds(const PointMass *points, uint32_t count)
{
    float x[TRIM_SAMPLE_COUNT], y[TRIM_SAMPLE_COUNT], z[TRIM_SAMPLE_COUNT];
    for (uint32_t i = 0; i < TRIM_SAMPLE_COUNT; i++) {
        const Vec3 position = points[get_trim_sample_index(i, count)].position;
        x[i] = position.x;
        y[i] = position.y;
        z[i] = position.z;
    }
    TreeBounds trimmed_bounds = tree_bounds_from_point(vec3_splat(0.0f));
    for (uint32_t i = 0; i < TRIM_SAMPLE_COUNT; i++) {
        update_trimmed_bounds(x, i, &trimmed_bounds.low.x, &trimmed_bounds.high.x);
        update_trimmed_bounds(y, i, &trimmed_bounds.low.y, &trimmed_bounds.high.y);
        update_trimmed_bounds(z, i, &trimmed_bounds.low.z, &trimmed_bounds.high.z);
    }
    return trimmed_bounds;
}

static void compute_chunk_bounds(void *context, size_t index)
{
    const SortJob *job = context;
    SortChunk *chunk = &job->arrays.chunks[index];
    TreeBounds bounds = {vec3_splat(TR_FAR), vec3_splat(-TR_FAR)};
    for (uint32_t i = chunk->first; i < chunk->end; i++)
        bounds = tree_bounds_union(
            tree_bounds_from_point(compress_outliers(job->trimmed_bounds, job->points[i].position)),
            bounds);
    chunk->bounds = bounds;
}

static void compute_keys(void *context, size_t index)
{
    const SortJob job = *(const SortJob *)context;
    const SortChunk *chunk = &job.arrays.chunks[index];
    for (uint32_t i = chunk->first, end = chunk->end; i < end; i++) {
        job.arrays.keys[i] =
            morton_encode(job.cube, compress_outliers(job.trimmed_bounds, job.points[i].position));
        job.arrays.order[i] = i;
    }
}

static void count_digits(void *context, size_t index)
{
    const SortJob job = *(const SortJob *)context;
    SortChunk *chunk = &job.arrays.chunks[index];
    memset(chunk->offsets, 0, sizeof chunk->offsets);
    for (uint32_t i = chunk->first; i < chunk->end; i++)
        chunk->offsets[(job.arrays.keys[i] >> job.shift) % RADIX]++;
}

static void scan_digit_counts(SortChunk *chunks, uint32_t chunk_count)
{
    uint32_t offset = 0;
    for (uint32_t digit = 0; digit < RADIX; digit++)
        for (SortChunk *chunk = chunks; chunk < chunks + chunk_count; chunk++) {
            const uint32_t key_count = chunk->offsets[digit];
            chunk->offsets[digit] = offset;
            offset += key_count;
        }
}

static void scatter_keys(void *context, size_t index)
{
    const SortJob job = *(const SortJob *)context;
    SortChunk chunk = job.arrays.chunks[index];
    for (uint32_t i = chunk.first; i < chunk.end; i++) {
        const uint64_t key = job.arrays.keys[i];
        const uint32_t offset = chunk.offsets[(key >> job.shift) % RADIX]++;
        job.arrays.temp_keys[offset] = key;
        job.arrays.temp_order[offset] = job.arrays.order[i];
    }
}

void tree_sort(const TreeSorter *sorter, const PointMass *points, ThreadPool *thread_pool)
{
    const uint32_t chunk_count = divide_ceil(sorter->count, CHUNK_BODIES);
    SortJob job = {.arrays = *sorter,
                   .points = points,
                   .trimmed_bounds = compute_trimmed_bounds(points, sorter->count)};
    thread_pool_run(thread_pool, chunk_count, compute_chunk_bounds, &job);
    TreeBounds bounds = sorter->chunks[0].bounds;
    for (uint32_t i = 1; i < chunk_count; i++)
        bounds = tree_bounds_union(bounds, sorter->chunks[i].bounds);
    job.cube = morton_cube_from_min_max(bounds.low, bounds.high);
    thread_pool_run(thread_pool, chunk_count, compute_keys, &job);

    for (; job.shift < MORTON_BITS; job.shift += DIGIT_BITS) {
        thread_pool_run(thread_pool, chunk_count, count_digits, &job);
        scan_digit_counts(sorter->chunks, chunk_count);
        thread_pool_run(thread_pool, chunk_count, scatter_keys, &job);
        const TreeSorter previous = job.arrays;
        job.arrays.keys = previous.temp_keys;
        job.arrays.order = previous.temp_order;
        job.arrays.temp_keys = previous.keys;
        job.arrays.temp_order = previous.order;
    }
}
