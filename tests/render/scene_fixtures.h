/* Scene fragments, and analytic formulas for their expected values. */
#pragma once

#include "support/support.h"

#define WHITE_SKY "sky color 1 1 1\n"
#define BLACK_SKY "sky color 0 0 0\n"
#define GRADIENT_SKY "sky gradient 0 0 0  1 1 1\n" /* radiance (direction.y + 1) / 2 */

/* The arguments of a quad in the plane y = 0, with its normal up. */
#define FLOOR "corner -9 0 10  u 20 0 0  v 0 0 -21"

/* A camera on the -x side that sees only the origin, `degrees` away from the y axis. */
const char *format_origin_camera(double degrees);

double radians(double degrees);

/* The reflectance of unpolarised light; `ior` is the transmitted side's over the incident
 * side's. */
double compute_fresnel(double sin_i, double ior);

/* Writes a temporary PLY file from its lines. A vertex with six numbers has a normal. */
void write_mesh(const char *name, const char *vertices, const char *faces);

/* The unit sphere, as a closed mesh of 4 * rings * (rings - 1) triangles with poles on the y
 * axis. */
void write_sphere_mesh(const char *name, int ring_count, bool is_smooth);

/* A room with every material and shape, scaled and then translated along each axis. It is 2 wide,
 * and has too few shapes for a BVH unless `extra_shape_count` adds more. */
const char *format_room_scene(int extra_shape_count, double scale, double offset);
