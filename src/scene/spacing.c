/* k-nearest-neighbour search for a few probe points, pruned along one axis. Only distances below
 * the median matter, and coarse-to-fine passes shrink that bound quickly, so no grid is needed. */
#include "scene/spacing.h"

#include "util/arrays.h"

#include <pthread.h>
#include <stdlib.h>

enum { PROBE_COUNT = 128, STRIDE_STEP = 8 };

typedef struct Probe {
    double projection;
    Vec3d position;
} Probe;

typedef struct Neighbors {
    double squared_distances[SPACING_MAX_RANK]; /* ascending */
} Neighbors;

typedef struct KnnSearch {
    const Vec3d *points;
    Vec3d axis;
    int rank;
    size_t stride;
    bool is_refinement; /* the previous pass covered every STRIDE_STEPth point */
    double max_distance;
    Probe probes[PROBE_COUNT]; /* sorted by projection */
    Neighbors nearest[PROBE_COUNT];
    pthread_mutex_t lock;
} KnnSearch;

/* Also sorts probes, whose first member is the key. */
static int compare_doubles(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void clear_neighbors(Neighbors nearest[PROBE_COUNT])
{
    for (size_t k = 0; k < PROBE_COUNT; k++)
        for (int i = 0; i < SPACING_MAX_RANK; i++)
            nearest[k].squared_distances[i] = INFINITY;
}

static void insert_distance(Neighbors *nearest, int rank, double squared_distance)
{
    int index = rank - 1;
    if (squared_distance >= nearest->squared_distances[index] || squared_distance == 0.0)
        return;
    for (; index > 0 && squared_distance < nearest->squared_distances[index - 1]; index--)
        nearest->squared_distances[index] = nearest->squared_distances[index - 1];
    nearest->squared_distances[index] = squared_distance;
}

static void search_points(void *context, size_t begin, size_t end)
{
    KnnSearch *search = context;
    const Probe *probes = search->probes;
    Neighbors nearest[PROBE_COUNT];
    clear_neighbors(nearest);
    for (size_t i = begin; i < end; i++) {
        if (search->is_refinement && i % STRIDE_STEP == 0)
            continue;
        Vec3d point = search->points[i * search->stride];
        double projection = vec3d_dot(point, search->axis);
        size_t k = 0;
        for (size_t step = PROBE_COUNT / 2; step > 0; step /= 2)
            k += step * (probes[k + step - 1].projection < projection - search->max_distance);
        for (; k < PROBE_COUNT && probes[k].projection <= projection + search->max_distance; k++) {
            Vec3d offset = vec3d_sub(point, probes[k].position);
            insert_distance(&nearest[k], search->rank, vec3d_dot(offset, offset));
        }
    }
    pthread_mutex_lock(&search->lock);
    for (size_t k = 0; k < PROBE_COUNT; k++)
        for (int i = 0; i < search->rank; i++)
            insert_distance(&search->nearest[k], search->rank, nearest[k].squared_distances[i]);
    pthread_mutex_unlock(&search->lock);
}

static double compute_median_distance(const KnnSearch *search)
{
    double sorted[PROBE_COUNT];
    for (size_t k = 0; k < PROBE_COUNT; k++)
        sorted[k] = search->nearest[k].squared_distances[search->rank - 1];
    qsort(sorted, PROBE_COUNT, sizeof *sorted, compare_doubles);
    return sqrt(sorted[PROBE_COUNT / 2]);
}

double estimate_point_spacing(const Mesh *cloud, int rank, ThreadPool *thread_pool)
{
    size_t count = cloud->point_count;
    if (count < 2)
        return 0.0;
    /* An oblique axis, so that no lattice plane is perpendicular to it. */
    Vec3d size = vec3d_sub(cloud->bounds.max, cloud->bounds.min);
    KnnSearch search = {.points = cloud->points,
                        .axis = vec3d_normalize((Vec3d){size.x, 0.83 * size.y, 0.71 * size.z}),
                        .rank = rank,
                        .max_distance = INFINITY,
                        .stride = 1,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t k = 0; k < PROBE_COUNT; k++) {
        double u = fmod((double)k * (sqrt(5.0) - 1.0) / 2.0, 1.0);
        Vec3d position = cloud->points[(size_t)(u * (double)count)];
        search.probes[k] = (Probe){vec3d_dot(position, search.axis), position};
    }
    clear_neighbors(search.nearest);
    qsort(search.probes, PROBE_COUNT, sizeof(Probe), compare_doubles);
    while (count / search.stride > (size_t)PROBE_COUNT * STRIDE_STEP)
        search.stride *= STRIDE_STEP;
    for (; search.stride > 0; search.stride /= STRIDE_STEP) {
        parallel_for_ranges(thread_pool, (count + search.stride - 1) / search.stride, search_points,
                            &search);
        search.is_refinement = true;
        search.max_distance = compute_median_distance(&search);
    }
    return isfinite(search.max_distance) ? search.max_distance : 0.0;
}
