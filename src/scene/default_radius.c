#include "scene/default_radius.h"

#define RADIUS_PER_SPACING 0.35

double compute_default_radius(const Mesh *particles)
{
    if (particles->point_count < 2)
        return 1.0;
    /* The maximum of the spacings for points that fill a volume, a plane or a line. */
    Vec3d size = vec3d_sub(particles->bounds.max, particles->bounds.min);
    double count = particles->point_count;
    double volume = size.x * size.y * size.z;
    double area = fmax(size.x * size.y, fmax(size.y * size.z, size.z * size.x));
    double length = fmax(size.x, fmax(size.y, size.z));
    double spacing = fmax(cbrt(volume / count), fmax(sqrt(area / count), length / count));
    return spacing > 0.0 ? RADIUS_PER_SPACING * spacing : 1.0;
}
