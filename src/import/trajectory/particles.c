#include "import/trajectory/particles.h"

#include "import/file_formats.h"
#include "import/models/ply.h"
#include "util/mapped_file.h"
#include "util/memory.h"

#include <stdlib.h>

void particles_free(Particles *particles)
{
    mesh_free(&particles->cloud);
    free(particles->elements);
    free(particles->types);
    for (int i = 0; i < QUANTITY_COUNT; i++)
        free(particles->values[i]);
    *particles = (Particles){};
}

static bool read_frame(TrajectoryReader *reader, const AttributeRequest *request,
                       const LoadContext *context, TrajectoryCursor *cursor, Particles *particles,
                       Error *error)
{
    if (cursor->has_next && cursor->next.frame <= context->frame)
        trajectory_resume(reader, &cursor->next);
    else if (cursor->last_read.frame <= context->frame)
        trajectory_resume(reader, &cursor->last_read);
    if (!trajectory_seek(reader, context->frame, error) ||
        !particles_read_rows(reader, request, context->thread_pool, particles, error) ||
        !trajectory_find_next_frame(reader, &cursor->has_next, error))
        return false;
    cursor->last_read = reader->start;
    cursor->next = trajectory_get_next_position(reader);
    cursor->is_trajectory = cursor->has_next || reader->frame > 0;
    cursor->fraction_read = (double)cursor->next.offset / (double)string_view_length(reader->bytes);
    particles->cell = reader->layout.cell;
    particles->cloud.frame_count = 1;
    mesh_update_bounds(&particles->cloud, context->thread_pool);
    bool ok = !context->count_frames ||
              trajectory_count_frames(reader, &particles->cloud.frame_count, error);
    particles->truncated_line = reader->truncated_line;
    return ok;
}

static bool read_vertices(const char *path, const AttributeRequest *request,
                          const LoadContext *context, Particles *particles, Error *error)
{
    Mesh mesh;
    if (!ply_read(path, context, &mesh, error))
        return false;
    Mesh *cloud = &particles->cloud;
    *cloud = (Mesh){.point_count = mesh.point_count,
                    .points = mesh.points,
                    .colors = request->colors ? mesh.colors : nullptr,
                    .radii = request->radii ? mesh.radii : nullptr,
                    .bounds = mesh.bounds,
                    .frame_count = 1};
    mesh.points = nullptr;
    mesh.colors = cloud->colors ? nullptr : mesh.colors;
    mesh.radii = cloud->radii ? nullptr : mesh.radii;
    mesh_free(&mesh);
    for (int i = 0; i < QUANTITY_COUNT; i++)
        if (!string_view_is_empty(request->columns[i]))
            return error_set(error, "%s: there is no column \"%.*s\"; a model has only x, y and z",
                             path, STRING_VIEW_ARGS(request->columns[i]));
    return true;
}

static bool read_file(const char *path, const AttributeRequest *request, const LoadContext *context,
                      TrajectoryCursor *cursor, Particles *particles, Error *error)
{
    StringView bytes;
    if (!file_map_on_demand(path, &bytes, error))
        return false;
    const ParticleFormat *format = particle_format_detect(path, bytes);
    TrajectoryReader reader;
    bool ok = format && trajectory_reader_init(&reader, format, path, bytes, error) &&
              read_frame(&reader, request, context, cursor, particles, error);
    const bool is_intact = file_check_size(path, string_view_length(bytes), error);
    file_unmap(bytes);
    if (format || !is_intact)
        return ok && is_intact;
    if (!model_file_is_supported(path))
        return error_set_unsupported_format(error, path);
    return file_format_find(path)->reader == READER_PLY
               ? read_vertices(path, request, context, particles, error)
               : error_set(error,
                           "%s: expected XYZ, a LAMMPS dump, PDB, columns of x y z or a PLY model",
                           path);
}

/* Returns -1 unless `name` is x, y or z. */
static int parse_axis(StringView name)
{
    int axis = string_view_length(name) == 1 ? *name.begin - 'x' : -1;
    return axis >= 0 && axis < 3 ? axis : -1;
}

static double *copy_coordinates(const Mesh *cloud, int axis)
{
    double *values = array_allocate(cloud->point_count, sizeof *values);
    for (size_t i = 0; values && i < cloud->point_count; i++) {
        double point[3];
        vec3d_store(cloud->points[i], point);
        values[i] = point[axis];
    }
    return values;
}

bool particles_read(const char *path, const AttributeRequest *request, const LoadContext *context,
                    TrajectoryCursor *cursor, Particles *particles, Error *error)
{
    *particles = (Particles){};
    /* x, y and z come from the positions, regardless of the file's column names and scaling. */
    AttributeRequest file_request = *request;
    for (int i = 0; i < QUANTITY_COUNT; i++)
        if (parse_axis(request->columns[i]) >= 0)
            file_request.columns[i] = string_view_make("");
    if (!read_file(path, &file_request, context, cursor, particles, error))
        return false;
    for (int i = 0; i < QUANTITY_COUNT; i++) {
        int axis = parse_axis(request->columns[i]);
        if (axis >= 0 && !(particles->values[i] = copy_coordinates(&particles->cloud, axis)))
            return error_set(error, "%s: out of memory", path);
    }
    return true;
}
