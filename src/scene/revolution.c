#include "scene/revolution.h"

#include "util/memory.h"

/* Each segment has its own vertices, so that one on the axis can have the segment's mean u. */
static void add_segment(const ProfilePoint *profile, uint32_t point_count, uint32_t segment,
                        uint32_t segment_count, double degrees, Mesh *mesh)
{
    const double step = degrees * RADIANS_PER_DEGREE / segment_count;
    const double area_correction = sqrt(step / sin(step));
    for (const ProfilePoint *point = profile; point < profile + point_count; point++) {
        const uint32_t first = mesh->point_count;
        for (uint32_t side = segment; side <= segment + 1; side++) {
            const double angle = degrees == 360.0 && side == segment_count ? 0.0 : step * side;
            const double x = cos(angle), y = sin(angle), radius = area_correction * point->radius;
            const uint32_t index = mesh->point_count++;
            mesh->points[index] = (Vec3d){radius * x, radius * y, point->z};
            mesh->uvs[index] = (TexCoord){
                (float)((radius == 0.0 ? segment + 0.5 : side) / segment_count), point->v};
            if (mesh->normals)
                mesh->normals[index] = vec3d_to_float(
                    (Vec3d){point->normal_radius * x, point->normal_radius * y, point->normal_z});
        }
        if (point > profile && point[-1].radius > 0.0)
            mesh->triangles[mesh->triangle_count++] =
                (Triangle){.vertex = {first - 2, first - 1, first + 1}};
        if (point > profile && point->radius > 0.0)
            mesh->triangles[mesh->triangle_count++] =
                (Triangle){.vertex = {first - 2, first + 1, first}};
    }
}

bool mesh_revolve_profile(const ProfilePoint *profile, uint32_t point_count, double degrees,
                          Mesh *mesh, Error *error)
{
    *mesh = (Mesh){.frame_count = 1};
    if (!(degrees > 0.0 && degrees <= 360.0))
        return error_set(error, "expected an angle above 0 and at most 360 degrees, found %g",
                         degrees);
    const uint32_t segment_count =
        (uint32_t)fmax(ceil(REVOLUTION_SEGMENT_COUNT * degrees / 360), 1);
    const size_t vertex_count = 2 * (size_t)segment_count * point_count;
    const bool has_normals = profile->normal_radius != 0.0 || profile->normal_z != 0.0;
    mesh->points = array_allocate(vertex_count, sizeof *mesh->points);
    mesh->uvs = array_allocate(vertex_count, sizeof *mesh->uvs);
    mesh->normals = has_normals ? array_allocate(vertex_count, sizeof *mesh->normals) : nullptr;
    mesh->triangles = array_allocate(vertex_count, sizeof *mesh->triangles);
    if (!mesh->points || !mesh->uvs || !mesh->triangles || (has_normals && !mesh->normals)) {
        mesh_free(mesh);
        return error_set_out_of_memory(error);
    }
    for (uint32_t segment = 0; segment < segment_count; segment++)
        add_segment(profile, point_count, segment, segment_count, degrees, mesh);
    mesh_update_bounds(mesh, nullptr);
    return true;
}

bool mesh_create_disk(SceneDisk disk, Mesh *mesh, Error *error)
{
    if (!scene_check_length(disk.radius, "the radius", error))
        return false;
    if (!(disk.inner_radius >= 0.0 && disk.inner_radius < disk.radius))
        return error_set(error, "expected an inner radius from 0 to below the radius, %g, found %g",
                         disk.radius, disk.inner_radius);
    const ProfilePoint profile[] = {{disk.radius, .v = 0.0f}, {disk.inner_radius, .v = 1.0f}};
    if (!mesh_revolve_profile(profile, TR_COUNT_OF(profile),
                              disk.degrees == 0.0 ? 360.0 : disk.degrees, mesh, error))
        return false;
    for (uint32_t i = 0; i < mesh->point_count; i++) {
        const Vec3d point = vec3d_scale(mesh->points[i], 0.5 / disk.radius);
        if (disk.mapping == DISK_UV_PLANAR)
            mesh->uvs[i] = (TexCoord){(float)(0.5 + point.x), (float)(0.5 + point.y)};
        else if (disk.mapping == DISK_UV_RADIUS_ANGLE)
            mesh->uvs[i] = (TexCoord){1.0f - mesh->uvs[i].v, mesh->uvs[i].u};
    }
    return true;
}

bool scene_add_disk(Scene *scene, SceneDisk disk, const Transform *transform, Error *error)
{
    Geometry geometry = {.material = disk.material};
    return mesh_create_disk(disk, &geometry.mesh, error) &&
           scene_add_geometry(scene, geometry, transform, error);
}
