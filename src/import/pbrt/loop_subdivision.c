#include "import/pbrt/loop_subdivision.h"

#include "util/memory.h"

#include <stdlib.h>

typedef struct Edge {
    uint32_t ends[2]; /* ascending */
    uint32_t face_count;
    Vec3d opposite_sum; /* of the third point of each face */
} Edge;

/* The neighbours of a point along interior edges, then along boundary edges. */
typedef struct Neighborhood {
    Vec3d sums[2];
    uint32_t counts[2];
} Neighborhood;

typedef struct Topology {
    Edge *edges;
    uint32_t edge_count;
    uint32_t *face_edges; /* three for each triangle; edge i starts at its vertex i */
    Neighborhood *neighborhoods;
} Topology;

/* `slots` is an open-addressing table of 1-based edge indices, with 2^`bit_count` entries. */
static uint32_t find_or_add_edge(Topology *topology, uint32_t *slots, int bit_count, uint32_t a,
                                 uint32_t b)
{
    const Edge edge = {.ends = {min_u32(a, b), max_u32(a, b)}};
    size_t slot =
        ((uint64_t)edge.ends[0] << 32 | edge.ends[1]) * 0x9e3779b97f4a7c15U >> (64 - bit_count);
    while (slots[slot] &&
           memcmp(topology->edges[slots[slot] - 1].ends, edge.ends, sizeof edge.ends) != 0)
        slot = (slot + 1) & (((size_t)1 << bit_count) - 1);
    if (!slots[slot]) {
        topology->edges[topology->edge_count++] = edge;
        slots[slot] = topology->edge_count;
    }
    return slots[slot] - 1;
}

/* An edge with other than two faces is a boundary. Returns false if out of memory. */
static bool build_topology(const Mesh *mesh, Topology *topology)
{
    const size_t corner_count = 3 * (size_t)mesh->triangle_count;
    const int bit_count = 64 - __builtin_clzll(corner_count + corner_count / 2);
    uint32_t *slots = calloc((size_t)1 << bit_count, sizeof *slots);
    *topology = (Topology){.edges = array_allocate(corner_count, sizeof(Edge)),
                           .face_edges = array_allocate(corner_count, sizeof(uint32_t)),
                           .neighborhoods = calloc(mesh->point_count, sizeof(Neighborhood))};
    const bool ok = slots && topology->edges && topology->face_edges && topology->neighborhoods;
    for (size_t i = 0; ok && i < corner_count; i++) {
        const uint32_t *face = mesh->triangles[i / 3].vertex;
        topology->face_edges[i] =
            find_or_add_edge(topology, slots, bit_count, face[i % 3], face[(i + 1) % 3]);
        Edge *edge = &topology->edges[topology->face_edges[i]];
        edge->face_count++;
        edge->opposite_sum = vec3d_add(edge->opposite_sum, mesh->points[face[(i + 2) % 3]]);
    }
    for (uint32_t i = 0; i < topology->edge_count; i++)
        for (int end = 0; end < 2; end++) {
            const Edge *edge = &topology->edges[i];
            Neighborhood *ring = &topology->neighborhoods[edge->ends[end]];
            const bool is_boundary = edge->face_count != 2;
            ring->sums[is_boundary] =
                vec3d_add(ring->sums[is_boundary], mesh->points[edge->ends[!end]]);
            ring->counts[is_boundary]++;
        }
    free(slots);
    return ok;
}

/* Warren's weights, for the next level or for the limit. */
static Vec3d smooth_point(Vec3d point, const Neighborhood *ring, bool is_limit)
{
    const bool is_boundary = ring->counts[1] > 0;
    const double valence = ring->counts[is_boundary];
    if (valence == 0 || (is_boundary && valence != 2))
        return point;
    const double beta = valence == 3 ? 3.0 / 16.0 : 3.0 / (8.0 * valence);
    const double weight = is_boundary ? (is_limit ? 1.0 / 6.0 : 1.0 / 8.0)
                          : is_limit  ? 1.0 / (valence + 3.0 / (8.0 * beta))
                                      : beta;
    return vec3d_add(vec3d_scale(point, 1.0 - valence * weight),
                     vec3d_scale(ring->sums[is_boundary], weight));
}

static bool split_triangles(Mesh *mesh, const Topology *topology, const Vec3d *smoothed)
{
    Mesh fine = {mesh->point_count + topology->edge_count, 4 * mesh->triangle_count,
                 .frame_count = 1};
    fine.points = array_allocate(fine.point_count, sizeof(Vec3d));
    fine.triangles = array_allocate(fine.triangle_count, sizeof(Triangle));
    const bool ok = fine.points && fine.triangles;
    if (ok)
        memcpy(fine.points, smoothed, mesh->point_count * sizeof(Vec3d));
    for (uint32_t i = 0; ok && i < topology->edge_count; i++) {
        const Edge *edge = &topology->edges[i];
        const Vec3d sum = vec3d_add(mesh->points[edge->ends[0]], mesh->points[edge->ends[1]]);
        fine.points[mesh->point_count + i] =
            edge->face_count == 2
                ? vec3d_add(vec3d_scale(sum, 0.375), vec3d_scale(edge->opposite_sum, 0.125))
                : vec3d_scale(sum, 0.5);
    }
    for (size_t i = 0; ok && i < mesh->triangle_count; i++) {
        Triangle center = {};
        for (size_t corner = 0; corner < 3; corner++)
            center.vertex[corner] = mesh->point_count + topology->face_edges[3 * i + corner];
        for (size_t corner = 0; corner < 3; corner++)
            fine.triangles[4 * i + corner] =
                (Triangle){.vertex = {mesh->triangles[i].vertex[corner], center.vertex[corner],
                                      center.vertex[(corner + 2) % 3]}};
        fine.triangles[4 * i + 3] = center;
    }
    mesh_free(mesh);
    *mesh = fine;
    return ok;
}

/* Area-weighted. `sums` has room for a vector for each point. */
static bool compute_normals(Mesh *mesh, Vec3d *sums)
{
    memset(sums, 0, mesh->point_count * sizeof *sums);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const Vec3d normal = mesh_compute_face_normal(mesh, i);
        for (const uint32_t *index = mesh->triangles[i].vertex;
             index < mesh->triangles[i].vertex + 3; index++)
            sums[*index] = vec3d_add(sums[*index], normal);
    }
    mesh->normals = array_allocate(mesh->point_count, sizeof(Vec3));
    for (uint32_t i = 0; mesh->normals && i < mesh->point_count; i++)
        mesh->normals[i] = vec3d_to_float(vec3d_normalize(sums[i]));
    return mesh->normals;
}

static bool apply_level(Mesh *mesh, bool is_limit)
{
    Topology topology;
    Vec3d *smoothed = array_allocate(mesh->point_count, sizeof(Vec3d));
    bool ok = build_topology(mesh, &topology) && smoothed;
    for (uint32_t i = 0; ok && i < mesh->point_count; i++)
        smoothed[i] = smooth_point(mesh->points[i], &topology.neighborhoods[i], is_limit);
    if (ok && is_limit)
        memcpy(mesh->points, smoothed, mesh->point_count * sizeof(Vec3d));
    ok = ok &&
         (is_limit ? compute_normals(mesh, smoothed) : split_triangles(mesh, &topology, smoothed));
    free(smoothed);
    free(topology.edges);
    free(topology.face_edges);
    free(topology.neighborhoods);
    return ok;
}

bool mesh_subdivide_loop(Mesh *mesh, uint32_t level_count, Error *error)
{
    if (mesh->triangle_count * pow(4.0, level_count) > LOOP_MAX_TRIANGLES)
        return error_set(error, "%u levels of subdivision of %u triangles would make more than %d",
                         level_count, mesh->triangle_count, LOOP_MAX_TRIANGLES);
    for (uint32_t level = 0; level <= level_count; level++)
        if (!apply_level(mesh, level == level_count))
            return error_set_out_of_memory(error);
    return true;
}
