/* Surfaces of revolution as triangle meshes: disks, and sections of spheres and cylinders. */
#pragma once

#include "scene/scene.h"

/* In a full turn. Rings are widened to enclose the area of their circles, from which they then
 * deviate by at most 0.02% of the radius. */
enum { REVOLUTION_SEGMENT_COUNT = 128 };

/* A point of the curve that is revolved about z. */
typedef struct ProfilePoint {
    double radius, z;
    double normal_radius, normal_z; /* the shading normal; zero in the first point for none */
    float v;
} ProfilePoint;

/* Sweeps `profile` by `degrees`, in (0, 360], from +x toward +y, while u goes from 0 to 1. The
 * front is where dp/du x dp/dv points: away from the axis if z increases along the profile. */
bool mesh_revolve_profile(const ProfilePoint *profile, uint32_t point_count, double degrees,
                          Mesh *mesh, Error *error);

typedef enum DiskMapping {
    DISK_UV_PLANAR,       /* the bounding square */
    DISK_UV_ANGLE_RADIUS, /* u is the angle, and v goes from the outer rim to the inner */
    DISK_UV_RADIUS_ANGLE, /* u goes from the inner rim to the outer, and v is the angle */
} DiskMapping;

/* Centred on the origin in the plane z = 0, facing +z. */
typedef struct SceneDisk {
    double radius, inner_radius;
    double degrees; /* of a sector; 0 for a full disk */
    DiskMapping mapping;
    uint32_t material;
} SceneDisk;

bool mesh_create_disk(SceneDisk disk, Mesh *mesh, Error *error);
bool scene_add_disk(Scene *scene, SceneDisk disk, const Transform *transform, Error *error);
