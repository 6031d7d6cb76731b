#include "sequence/trajectory.h"

#include "util/format_float.h"
#include "util/memory.h"
#include "util/path.h"

#include <stdlib.h>

/* Chunks are formatted in parallel, then the batch is written in order. */
enum { CHUNK_ROWS = 2048, BATCH_CHUNKS = 64, BATCH_ROWS = CHUNK_ROWS * BATCH_CHUNKS };
enum { MAX_ROW_BYTES = sizeof "X" + 7 * (size_t)(1 + MAX_FLOAT_CHARS) };

typedef struct RowBatch {
    const TrajectoryFile *trajectory;
    const BodyState *bodies;
    uint32_t body_count;
    size_t lengths[BATCH_CHUNKS];
} RowBatch;

bool trajectory_file_open(TrajectoryFile *trajectory, const char *path, uint32_t body_count,
                          bool has_masses, const atomic_bool *is_cancelled, Error *error)
{
    *trajectory = (TrajectoryFile){
        .body_count = body_count,
        .has_masses = has_masses,
        .row_buffer = array_allocate(min_u32(body_count, BATCH_ROWS), MAX_ROW_BYTES)};
    if (trajectory->row_buffer
            ? atomic_file_open_cancellable(&trajectory->file, path, is_cancelled, error)
            : error_set_out_of_memory(error))
        return true;
    free(trajectory->row_buffer);
    return false;
}

/* X is the format's placeholder element. */
static char *format_row(char *text, BodyState body, bool has_mass)
{
    const float values[] = {body.position.x, body.position.y, body.position.z, body.velocity.x,
                            body.velocity.y, body.velocity.z, body.mass};
    *text++ = 'X';
    for (int i = 0; i < 6 + has_mass; i++) {
        *text++ = ' ';
        text = format_float_exact(text, values[i]);
    }
    *text++ = '\n';
    return text;
}

static char *get_chunk_buffer(const RowBatch *batch, size_t chunk)
{
    return batch->trajectory->row_buffer + chunk * CHUNK_ROWS * MAX_ROW_BYTES;
}

static void format_chunk(void *context, size_t chunk)
{
    RowBatch *batch = context;
    uint32_t first = (uint32_t)chunk * CHUNK_ROWS;
    char *text = get_chunk_buffer(batch, chunk);
    for (uint32_t i = first; i < min_u32(first + CHUNK_ROWS, batch->body_count); i++)
        text = format_row(text, batch->bodies[i], batch->trajectory->has_masses);
    batch->lengths[chunk] = (size_t)(text - get_chunk_buffer(batch, chunk));
}

static void write_batch(RowBatch *batch, ThreadPool *thread_pool)
{
    uint32_t chunk_count = divide_ceil(batch->body_count, CHUNK_ROWS);
    if (chunk_count > 1)
        thread_pool_run_exclusive(thread_pool, chunk_count, format_chunk, batch);
    else
        format_chunk(batch, 0);
    for (uint32_t i = 0; i < chunk_count; i++)
        fwrite(get_chunk_buffer(batch, i), 1, batch->lengths[i], batch->trajectory->file.stream);
}

bool trajectory_file_add_frame(TrajectoryFile *trajectory, uint32_t frame, const BodyState *bodies,
                               ThreadPool *thread_pool, Error *error)
{
    FILE *stream = trajectory->file.stream;
    fprintf(stream, "%u\nProperties=species:S:1:pos:R:3:velo:R:3%s frame=%u\n",
            trajectory->body_count, trajectory->has_masses ? ":mass:R:1" : "", frame);
    for (uint32_t first = 0; first < trajectory->body_count && !ferror(stream);
         first += BATCH_ROWS) {
        RowBatch batch = {trajectory, bodies + first,
                          .body_count = min_u32(trajectory->body_count - first, BATCH_ROWS)};
        write_batch(&batch, thread_pool);
    }
    return !ferror(stream) || error_set_write_failed(error, trajectory->file.path);
}

bool trajectory_file_commit(TrajectoryFile *trajectory, Error *error)
{
    free(trajectory->row_buffer);
    return atomic_file_commit(&trajectory->file, error);
}

void trajectory_file_discard(TrajectoryFile *trajectory)
{
    free(trajectory->row_buffer);
    atomic_file_discard(&trajectory->file);
}
