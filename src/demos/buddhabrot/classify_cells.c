/* A cell is skipped only on proof, by iterating a disk that bounds all its orbits. If that is
 * inconclusive, a pilot run chooses a sample weight, which does not bias the image. */
#include "demos/buddhabrot/classify_cells.h"

#include <stdlib.h>

enum {
    MAX_CELLS_PER_SIDE = 1024,
    BLOCK_SIDE = 16, /* cells per task, subdivided down to single cells */
    MAX_PROOF_ITERATIONS = 2048,
    FIRST_TRAP_ITERATION = 32,
    MAX_SUBSAMPLE_SHIFT = 4, /* one point in 2^4 */
};

/* Exceeds the kernels' float rounding error in one iteration or one bin lookup. */
static constexpr double ROUNDING_MARGIN = 4e-6;

typedef struct Disk {
    double re, im, radius;
} Disk;

static double magnitude(double re, double im)
{
    return sqrt(re * re + im * im);
}

static bool disk_overlaps_view(Disk z, const BinGrid *grid)
{
    double radius = z.radius + ROUNDING_MARGIN;
    return z.re + radius >= grid->low.re && z.re - radius <= grid->high.re &&
           fabs(z.im) + radius >= grid->low.im && fabs(z.im) - radius <= grid->high.im;
}

static bool disk_contains(Disk outer, Disk inner)
{
    return inner.radius < outer.radius &&
           magnitude(inner.re - outer.re, inner.im - outer.im) + inner.radius <= outer.radius;
}

static CellClass classify_disk(Disk c, const BinGrid *grid)
{
    const uint32_t limit = grid->limits[grid->band_count - 1];
    bool may_hit = false, may_escape = false;
    Disk z = c, trap = {};
    double modulus = magnitude(z.re, z.im);
    for (uint32_t step = 1; step <= MAX_PROOF_ITERATIONS && z.radius < 2.0; step++) {
        z = (Disk){z.re * z.re - z.im * z.im + c.re, 2.0 * z.re * z.im + c.im,
                   (2.0 * modulus + z.radius) * z.radius + c.radius + ROUNDING_MARGIN};
        modulus = magnitude(z.re, z.im);
        may_hit |= disk_overlaps_view(z, grid);
        may_escape |= modulus + z.radius > 2.0 - ROUNDING_MARGIN;
        if (modulus - z.radius > 2.0 + ROUNDING_MARGIN)
            return !may_hit ? CELL_EMPTY : step <= grid->limits[0] ? CELL_ESCAPING : CELL_TESTED;
        /* A disk contained in an earlier one stays within the region already covered. */
        if (step == limit || disk_contains(trap, z))
            return may_hit && may_escape ? CELL_TESTED : CELL_EMPTY;
        if (step >= FIRST_TRAP_ITERATION && (step & (step - 1)) == 0) {
            z.radius *= 1.25;
            trap = z;
        }
    }
    return CELL_TESTED;
}

typedef struct PilotStats {
    float hits, steps; /* both 0 if no pilot ran */
} PilotStats;

typedef struct Classifier {
    const OrbitParams *params;
    const OrbitKernel *kernel;
    const atomic_bool *cancelled;
    PilotStats *pilots; /* one per cell */
    double mean_hit_rate;
} Classifier;

/* Classifies a square of `side` x `side` cells. Cells that it does not set stay CELL_EMPTY. */
static void classify_square(const Classifier *classifier, uint32_t column, uint32_t row,
                            uint32_t side)
{
    const CellMap *map = &classifier->params->map;
    if (column >= map->columns || row >= map->rows)
        return;
    double width = classifier->params->lattice.patch_size.re * (double)(1U << map->shift);
    double height = classifier->params->lattice.patch_size.im * (double)(1U << map->shift);
    Disk c = {REGION_LEFT + (column + 0.5 * side) * width, (row + 0.5 * side) * height,
              0.5 * side * magnitude(width, height) + ROUNDING_MARGIN};
    CellClass cell_class =
        *classifier->cancelled ? CELL_TESTED : classify_disk(c, &classifier->params->grid);
    if (cell_class == CELL_EMPTY)
        return;
    if (side > 1) {
        for (uint32_t quadrant = 0, half = side / 2; quadrant < 4; quadrant++)
            classify_square(classifier, column + quadrant % 2 * half, row + quadrant / 2 * half,
                            half);
        return;
    }
    size_t cell = (size_t)row * map->columns + column;
    bool is_on_border = column + 1 == map->columns || row + 1 == map->rows;
    map->classes[cell] = is_on_border ? CELL_TESTED : cell_class;
    if (cell_class == CELL_TESTED && !*classifier->cancelled) {
        OrbitStats stats = classifier->kernel->run_pilot(classifier->params, column, row);
        classifier->pilots[cell] = (PilotStats){(float)stats.hits, (float)stats.steps};
    }
}

static void classify_block(void *context, size_t block)
{
    const Classifier *classifier = context;
    uint32_t block_columns = divide_ceil(classifier->params->map.columns, BLOCK_SIDE);
    classify_square(classifier, block % block_columns * BLOCK_SIDE,
                    block / block_columns * BLOCK_SIDE, BLOCK_SIDE);
}

/* The error at equal time is minimal when sample density is proportional to sqrt(hits per
 * iteration). A pilot run is small, so the 3 x 3 neighbourhood is pooled and one hit is added. */
static void subsample_row(void *context, size_t row)
{
    const Classifier *classifier = context;
    const CellMap *map = &classifier->params->map;
    for (size_t column = 0; column < map->columns; column++) {
        if (classifier->pilots[row * map->columns + column].steps == 0.0f)
            continue;
        double hits = 1.0, steps = 0.0;
        for (size_t y = row - (row > 0); y <= row + 1 && y < map->rows; y++)
            for (size_t x = column - (column > 0); x <= column + 1 && x < map->columns; x++) {
                hits += classifier->pilots[y * map->columns + x].hits;
                steps += classifier->pilots[y * map->columns + x].steps;
            }
        uint32_t shift = 0;
        while (shift < MAX_SUBSAMPLE_SHIFT &&
               hits * (4U << 2 * shift) < classifier->mean_hit_rate * steps)
            shift++;
        map->classes[row * map->columns + column] = CELL_TESTED + shift;
    }
}

static double compute_mean_hit_rate(const PilotStats *pilots, size_t count)
{
    double hits = 0.0, steps = 1.0;
    for (size_t i = 0; i < count; i++) {
        hits += pilots[i].hits;
        steps += pilots[i].steps;
    }
    return hits / steps;
}

bool classify_cells(OrbitParams *params, const OrbitKernel *kernel, ThreadPool *thread_pool,
                    const atomic_bool *cancelled, Error *error)
{
    CellMap *map = &params->map;
    *map = (CellMap){.columns = params->lattice.columns, .rows = params->lattice.rows};
    for (; max_u32(map->columns, map->rows) > MAX_CELLS_PER_SIDE; map->shift++) {
        map->columns = divide_ceil(map->columns, 2);
        map->rows = divide_ceil(map->rows, 2);
    }
    size_t cell_count = (size_t)map->columns * map->rows;
    map->classes = calloc(cell_count, sizeof *map->classes);
    Classifier classifier = {params, kernel, cancelled, calloc(cell_count, sizeof(PilotStats)),
                             0.0};
    bool ok = map->classes && classifier.pilots;
    if (ok) {
        uint32_t block_count =
            divide_ceil(map->columns, BLOCK_SIDE) * divide_ceil(map->rows, BLOCK_SIDE);
        thread_pool_run_exclusive(thread_pool, block_count, classify_block, &classifier);
        classifier.mean_hit_rate = compute_mean_hit_rate(classifier.pilots, cell_count);
        thread_pool_run(thread_pool, map->rows, subsample_row, &classifier);
    }
    free(classifier.pilots);
    return ok || error_set_out_of_memory(error);
}
