#include "demos/simulation/body_file.h"

#include "import/trajectory/particles.h"
#include "scene/scene.h"
#include "util/mapped_file.h"
#include "util/memory.h"
#include "util/number.h"

#include <stdlib.h>

/* First column of each property. */
typedef struct RowLayout {
    size_t position, velocity, mass;
} RowLayout;

typedef struct BodyRows {
    BodyState *bodies;
    RowLayout columns;
} BodyRows;

static StringView skip_columns(StringView row, size_t column)
{
    for (size_t i = 0; i < column && !string_view_is_empty(row); i++)
        row_read_field(&row, 0);
    return row;
}

static bool read_vector(StringView row, size_t column, const char *label, Vec3 *v, Error *error)
{
    const float limit = (float)SCENE_MAX_LENGTH;
    row = skip_columns(row, column);
    return number_consume_float(&row, label, -limit, limit, &v->x, error) &&
           number_consume_float(&row, label, -limit, limit, &v->y, error) &&
           number_consume_float(&row, label, -limit, limit, &v->z, error);
}

static bool read_body(void *context, size_t index, StringView row, Error *error)
{
    const BodyRows *rows = context;
    const RowLayout *columns = &rows->columns;
    BodyState *body = &rows->bodies[index];
    *body = (BodyState){.mass = 1.0f};
    if (!read_vector(row, columns->position, "the position", &body->position, error))
        return false;
    if (columns->velocity != NO_COLUMN &&
        !read_vector(row, columns->velocity, "the velocity", &body->velocity, error))
        return false;
    if (columns->mass == NO_COLUMN)
        return true;
    row = skip_columns(row, columns->mass);
    return number_consume_float(&row, "the mass", 0.0f, 1e38f, &body->mass, error);
}

static bool read_bodies(TrajectoryReader *reader, uint32_t frame, ThreadPool *thread_pool,
                        Simulation *simulation, Error *error)
{
    LineReader *lines = &reader->text;
    const FrameLayout *layout = &reader->layout;
    if (!trajectory_seek(reader, frame, error))
        return false;
    if (reader->frame != frame)
        return trajectory_set_missing_frame_error(reader, frame, error);
    if (layout->row_count == 0 || layout->row_count > SCENE_MAX_BODIES) {
        error_set(error, "expected from 1 to %d bodies, found %u", SCENE_MAX_BODIES,
                  layout->row_count);
        return line_reader_locate_error(lines, error);
    }
    BodyRows rows = {.columns = {layout->position_columns[0],
                                 layout_find_column(layout, "velo vel velocities", 3),
                                 layout_find_column(layout, "mass masses", 1)}};
    if (simulation->kind == SIMULATION_FLOCK)
        rows.columns.mass = NO_COLUMN;
    simulation->count = layout->row_count;
    simulation->initial_bodies = rows.bodies = array_allocate(simulation->count, sizeof(BodyState));
    if (!simulation->initial_bodies)
        return error_set(error, "%s: out of memory", lines->path);
    bool has_more;
    return line_reader_parse_rows(lines, simulation->count, thread_pool, read_body, &rows, error) &&
           xyz_format.find_next_frame(*lines, &has_more, error);
}

bool body_file_read(const char *path, uint32_t frame, ThreadPool *thread_pool,
                    Simulation *simulation, Error *error)
{
    StringView bytes;
    if (!file_map_on_demand(path, &bytes, error))
        return false;
    TrajectoryReader reader;
    simulation->initial_bodies = nullptr;
    bool ok = trajectory_reader_init(&reader, &xyz_format, path, bytes, error) &&
              read_bodies(&reader, frame, thread_pool, simulation, error);
    ok = file_check_size(path, string_view_length(bytes), error) && ok;
    file_unmap(bytes);
    if (!ok)
        free(simulation->initial_bodies);
    return ok;
}
