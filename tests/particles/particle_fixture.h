/* Loads a `particles` statement.  */
#pragma once

#include "../import/load_fixture.h"

#define LAMMPS_HEADER(count, bounds, columns)                                                      \
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n" #count "\nITEM: BOX BOUNDS " bounds               \
    "ITEM: ATOMS " columns "\n"
#define CUBIC_BOX_10 "pp pp pp\n0 10\n0 10\n0 10\n"

const FlatScene *load_particle_frame(const char *path, const char *options, uint32_t frame);

/* Moves a loaded trajectory to another frame, and returns it. */
const FlatScene *seek_particle_frame(const FlatScene *scene, uint32_t frame);

const FlatScene *load_particles(const char *name, const char *text, const char *options);

/* Returns the error message of a statement that must fail. */
const char *get_particle_error(const char *name, const char *text, const char *options);

#define assert_center(scene, index, x, y, z)                                                       \
    assert_vector(to_file_position(scene, (scene)->spheres[index].center), x, y, z, 1e-5)
