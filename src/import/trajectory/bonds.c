#include "import/trajectory/bonds.h"

#include "util/arrays.h"
#include "util/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Added to the sum of two covalent radii, in angstroms. */
#define COVALENT_TOLERANCE 0.4

enum { NO_PARTICLE = -1, MIN_GRID_RESOLUTION = 4 };

/* A uniform grid whose cell width is the maximum bond length. Cell coordinates wrap, so empty space
 * uses no memory. */
typedef struct BondSearch {
    const Particles *atoms;
    double max_length, cell_width;
    uint32_t resolution[3]; /* powers of two */
    int32_t *cell_heads, *next_in_cell;
    size_t *offsets; /* per particle: its bond count, then its offset in `pairs` */
    Bond *pairs;
    atomic_bool exceeds_max_bonds;
} BondSearch;

static void get_cell_coordinates(const BondSearch *search, Vec3d point, uint32_t cell[3])
{
    double offset[3];
    vec3d_store(vec3d_sub(point, search->atoms->cloud.bounds.min), offset);
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = (uint32_t)(uint64_t)fmin(offset[axis] / search->cell_width, 0x1p62);
}

static size_t get_cell_index(const BondSearch *search, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t *resolution = search->resolution;
    return ((size_t)(z & (resolution[2] - 1)) * resolution[1] + (y & (resolution[1] - 1))) *
               resolution[0] +
           (x & (resolution[0] - 1));
}

/* Returns the number of cells. */
static size_t choose_grid_resolution(BondSearch *search)
{
    const Mesh *cloud = &search->atoms->cloud;
    double size[3];
    vec3d_store(vec3d_sub(cloud->bounds.max, cloud->bounds.min), size);
    search->resolution[0] = search->resolution[1] = search->resolution[2] = MIN_GRID_RESOLUTION;
    size_t cell_count = (size_t)MIN_GRID_RESOLUTION * MIN_GRID_RESOLUTION * MIN_GRID_RESOLUTION;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int axis = 0; axis < 3 && cell_count < cloud->point_count; axis++) {
            if (search->resolution[axis] * search->cell_width > size[axis])
                continue;
            search->resolution[axis] *= 2;
            cell_count *= 2;
            has_grown = true;
        }
    }
    return cell_count;
}

static double get_max_bond_length(const BondSearch *search, size_t first, size_t second)
{
    if (search->max_length > 0.0)
        return search->max_length;
    const Element *a = element_from_kind(search->atoms->elements[first]);
    const Element *b = element_from_kind(search->atoms->elements[second]);
    bool can_bond = a && b && (a->vdw_radius > 0.0f || b->vdw_radius > 0.0f);
    return can_bond ? a->covalent_radius + b->covalent_radius + COVALENT_TOLERANCE : 0.0;
}

/* Counts the bonds to higher-indexed particles, and stores them once `pairs` is allocated. */
static size_t find_particle_bonds(BondSearch *search, uint32_t first)
{
    const Vec3d *points = search->atoms->cloud.points;
    uint32_t coordinates[3];
    get_cell_coordinates(search, points[first], coordinates);
    size_t count = 0, neighbor_count = 0;
    for (uint32_t k = 0; k < 27; k++) {
        size_t cell = get_cell_index(search, coordinates[0] + k % 3 - 1,
                                     coordinates[1] + k / 3 % 3 - 1, coordinates[2] + k / 9 - 1);
        /* Each cell's list is in descending index order. */
        for (int32_t neighbor = search->cell_heads[cell]; neighbor > (int32_t)first;
             neighbor = search->next_in_cell[neighbor]) {
            Vec3d delta = vec3d_sub(points[neighbor], points[first]);
            double distance_squared = vec3d_dot(delta, delta),
                   max_length = get_max_bond_length(search, first, (size_t)neighbor);
            if (distance_squared > max_length * max_length)
                continue;
            if (++neighbor_count > MAX_BONDS_PER_PARTICLE) {
                search->exceeds_max_bonds = true;
                return 0;
            }
            if (distance_squared > 0.0 && search->pairs)
                search->pairs[search->offsets[first] + count] = (Bond){first, (uint32_t)neighbor};
            count += distance_squared > 0.0;
        }
    }
    return count;
}

static void find_bonds_in_range(void *context, size_t begin, size_t end)
{
    BondSearch *search = context;
    for (size_t i = begin; i < end && !search->exceeds_max_bonds; i++) {
        size_t count = find_particle_bonds(search, (uint32_t)i);
        if (!search->pairs)
            search->offsets[i] = count;
    }
}

static bool search_grid(BondSearch *search, size_t cell_count, ThreadPool *thread_pool,
                        BondList *bonds)
{
    const Mesh *cloud = &search->atoms->cloud;
    memset(search->cell_heads, NO_PARTICLE, cell_count * sizeof *search->cell_heads);
    for (uint32_t i = 0; i < cloud->point_count; i++) {
        uint32_t coordinates[3];
        get_cell_coordinates(search, cloud->points[i], coordinates);
        int32_t *head = &search->cell_heads[get_cell_index(search, coordinates[0], coordinates[1],
                                                           coordinates[2])];
        search->next_in_cell[i] = *head;
        *head = (int32_t)i;
    }
    parallel_for_ranges(thread_pool, cloud->point_count, find_bonds_in_range, search);
    bonds->exceeds_max_bonds = search->exceeds_max_bonds;
    if (bonds->exceeds_max_bonds)
        return true;
    for (size_t i = 0; i < cloud->point_count; i++) {
        size_t count = search->offsets[i];
        search->offsets[i] = bonds->count;
        bonds->count += count;
    }
    bonds->pairs = search->pairs = array_allocate(bonds->count, sizeof(Bond));
    if (search->pairs)
        parallel_for_ranges(thread_pool, cloud->point_count, find_bonds_in_range, search);
    return search->pairs != nullptr;
}

bool bonds_find(const Particles *atoms, double max_length, ThreadPool *thread_pool, BondList *bonds)
{
    *bonds = (BondList){};
    size_t count = atoms->cloud.point_count;
    BondSearch search = {.atoms = atoms, .max_length = max_length, .cell_width = max_length};
    for (size_t i = 0; max_length == 0.0 && i < count; i++) {
        const Element *atom = element_from_kind(atoms->elements[i]);
        search.cell_width =
            fmax(search.cell_width, atom ? 2.0 * atom->covalent_radius + COVALENT_TOLERANCE : 0.0);
    }
    if (count < 2 || search.cell_width == 0.0)
        return true;
    size_t cell_count = choose_grid_resolution(&search);
    search.cell_heads = array_allocate(cell_count, sizeof *search.cell_heads);
    search.next_in_cell = array_allocate(count, sizeof *search.next_in_cell);
    search.offsets = array_allocate(count, sizeof *search.offsets);
    bool ok = search.cell_heads && search.next_in_cell && search.offsets &&
              search_grid(&search, cell_count, thread_pool, bonds);
    free(search.cell_heads);
    free(search.next_in_cell);
    free(search.offsets);
    return ok;
}
