#include "import/models/triangulate.h"

/* Ear clipping is at least quadratic in the vertex count. */
enum { MAX_POLYGON_VERTICES = 1024 };

typedef struct Polygon {
    const Vec3d *points;
    Vec3d normal;
    size_t vertex_count;
    uint32_t indices[MAX_POLYGON_VERTICES];
} Polygon;

static Vec3d compute_edge_cross(const Vec3d *points, uint32_t a, uint32_t b, uint32_t c)
{
    return vec3d_cross(vec3d_sub(points[b], points[a]), vec3d_sub(points[c], points[a]));
}

/* Positive if a, b, c are counterclockwise. */
static double compute_orientation(const Polygon *polygon, uint32_t a, uint32_t b, uint32_t c)
{
    return vec3d_dot(compute_edge_cross(polygon->points, a, b, c), polygon->normal);
}

static Triangle get_ear_candidate(const Polygon *polygon, size_t tip)
{
    return (Triangle){
        .vertex = {polygon->indices[(tip + polygon->vertex_count - 1) % polygon->vertex_count],
                   polygon->indices[tip], polygon->indices[(tip + 1) % polygon->vertex_count]}};
}

static bool is_ear(const Polygon *polygon, Triangle ear)
{
    const uint32_t *v = ear.vertex;
    if (!(compute_orientation(polygon, v[0], v[1], v[2]) > 0.0))
        return false;
    for (size_t i = 0; i < polygon->vertex_count; i++) {
        int inside_count = 0, on_edge_count = 0;
        for (int edge = 0; edge < 3; edge++) {
            double side =
                compute_orientation(polygon, v[edge], v[(edge + 1) % 3], polygon->indices[i]);
            inside_count += side >= 0.0;
            on_edge_count += side == 0.0;
        }
        if (inside_count == 3 && on_edge_count < 2) /* on two edges means at a vertex */
            return false;
    }
    return true;
}

static void clip_ears(Polygon *polygon, Triangle *triangles)
{
    size_t tip = 0;
    bool has_ears = true; /* a self-intersecting polygon may have none */
    while (polygon->vertex_count >= 3) {
        for (size_t attempt_count = 1;
             has_ears && !is_ear(polygon, get_ear_candidate(polygon, tip)); attempt_count++) {
            tip = (tip + 1) % polygon->vertex_count;
            has_ears = attempt_count < polygon->vertex_count;
        }
        *triangles++ = get_ear_candidate(polygon, tip);
        polygon->vertex_count--;
        memmove(polygon->indices + tip, polygon->indices + tip + 1,
                (polygon->vertex_count - tip) * sizeof *polygon->indices);
        tip %= polygon->vertex_count;
    }
}

void retriangulate_fan(const Vec3d *points, Triangle *fan, size_t count)
{
    if (count < 2 || count + 2 > MAX_POLYGON_VERTICES)
        return;
    Polygon polygon;
    polygon.points = points;
    polygon.normal = (Vec3d){};
    polygon.vertex_count = count + 2;
    memcpy(polygon.indices, fan[0].vertex, sizeof fan[0].vertex);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *v = fan[i].vertex;
        polygon.normal = vec3d_add(polygon.normal, compute_edge_cross(points, v[0], v[1], v[2]));
        polygon.indices[i + 2] = v[2];
    }
    for (size_t i = 0; i < count; i++) {
        if (compute_orientation(&polygon, fan[i].vertex[0], fan[i].vertex[1], fan[i].vertex[2]) <
            0.0) {
            clip_ears(&polygon, fan);
            return;
        }
    }
}
