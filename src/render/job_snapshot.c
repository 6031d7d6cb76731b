/* Pauses a job to take a snapshot, and restores a job from one. */
#include "render/job_snapshot.h"

#include "util/clock.h"

static FrameSnapshot make_snapshot(RenderJob *job)
{
    const TileGrid *cells = &job->film.grid;
    const size_t cell_count = grid_count_cells(cells),
                 pixel_count = (size_t)cells->width * cells->height;
    FrameSnapshot snapshot = {
        cells->cell_width,
        cells->cell_height,
        job->layout.fixed_point_scale,
        {[SNAPSHOT_CELL_SAMPLES] = {job->film.cell_samples, cell_count * sizeof(uint32_t)},
         [SNAPSHOT_SUMS] = {job->film.sums,
                            pixel_count * job->film.channel_count * sizeof(uint64_t)}}};
    if (job->estimator.cells) {
        snapshot.sections[SNAPSHOT_CELL_ERRORS] =
            (ByteRange){job->estimator.cells, cell_count * sizeof(CellError)};
        snapshot.sections[SNAPSHOT_ERROR_MEANS] =
            (ByteRange){job->estimator.means, pixel_count * sizeof(float[3])};
    }
    if (job->ops->get_snapshot_sections)
        job->ops->get_snapshot_sections(job->frame_state, &snapshot);
    return snapshot;
}

/* Restores sums that were saved with low words into a film without them, or the reverse. Returns
 * false if `source` is of neither kind. */
static bool convert_sums(Film *film, ByteRange source)
{
    const size_t pixel_count = (size_t)film->grid.width * film->grid.height;
    const uint32_t offset = get_low_word_offset(film->channel_count),
                   source_channel_count = offset ? offset : 2 * film->channel_count;
    const size_t source_stride = source_channel_count * sizeof(uint64_t);
    if (film->channel_count < 3 || source.size != pixel_count * source_stride)
        return false;
    memset(film->sums, 0, pixel_count * film->channel_count * sizeof(uint64_t));
    for (size_t pixel = 0; pixel < pixel_count; pixel++)
        memcpy(film->sums + pixel * film->channel_count,
               (const char *)source.start + pixel * source_stride,
               min_u32(source_channel_count, film->channel_count) * sizeof(uint64_t));
    return true;
}

bool job_restore_snapshot(RenderJob *job, const FrameSnapshot *snapshot, Error *error)
{
    if (snapshot->sections[SNAPSHOT_CELL_SAMPLES].size == 0) /* the frame had not started */
        return true;
    const FrameSnapshot job_snapshot = make_snapshot(job);
    for (SnapshotSection section = 0; section < SNAPSHOT_BODIES; section++) {
        const ByteRange source = snapshot->sections[section],
                        destination = job_snapshot.sections[section];
        bool is_optional = section == SNAPSHOT_CELL_ERRORS || section == SNAPSHOT_ERROR_MEANS;
        if (is_optional && (source.size == 0 || destination.size == 0))
            continue;
        if (section == SNAPSHOT_SUMS && convert_sums(&job->film, source))
            continue;
        if (source.size != destination.size ||
            snapshot->fixed_point_scale != job_snapshot.fixed_point_scale)
            return error_set(error, "the checkpoint has a different film layout or scale");
        if (destination.size > 0)
            memcpy(destination.start, source.start, destination.size);
    }
    for (uint32_t cell = 0; job->estimator.cells && cell < grid_count_cells(&job->film.grid);
         cell++)
        if (job->estimator.cells[cell].sample_count > job->film.cell_samples[cell])
            return error_set(error, "the checkpoint's sample counts are inconsistent");
    return true;
}

bool render_pause(RenderJob *job, double seconds)
{
    Renderer *renderer = job->renderer;
    double deadline_seconds = clock_get_seconds() + seconds;
    pthread_mutex_lock(&renderer->lock);
    if (job->expected_samples > 0.0) { /* so its AOVs are complete */
        job->pause_requested = true;
        tile_queue_set_paused(&job->queue, true);
        pthread_cond_broadcast(&renderer->changed);
    }
    while (!job->is_paused && !job->ended && renderer_wait_for_change(renderer, deadline_seconds))
        continue;
    bool is_stopped = job->is_paused || job->ended;
    pthread_mutex_unlock(&renderer->lock);
    return is_stopped;
}

bool render_get_snapshot(RenderJob *job, FrameSnapshot *snapshot)
{
    if (!job->is_prepared || job->failed)
        return false;
    film_clear_unset(&job->film, job->renderer->thread_pool);
    *snapshot = make_snapshot(job);
    return true;
}

void render_resume(RenderJob *job)
{
    pthread_mutex_lock(&job->renderer->lock);
    job->pause_requested = job->is_paused = false;
    tile_queue_set_paused(&job->queue, job->cancelled);
    pthread_cond_broadcast(&job->renderer->changed);
    pthread_mutex_unlock(&job->renderer->lock);
}
