#include "import/trajectory/trajectory.h"

#include "import/trajectory/page_release.h"

bool trajectory_reader_init(TrajectoryReader *reader, const ParticleFormat *format,
                            const char *path, StringView bytes, Error *error)
{
    *reader = (TrajectoryReader){.format = format, .bytes = bytes, .resident_begin = bytes.begin};
    return line_reader_init(&reader->text, path, bytes, error);
}

void trajectory_resume(TrajectoryReader *reader, const FramePosition *position)
{
    if (position->offset == 0 || position->offset >= string_view_length(reader->bytes))
        return;
    reader->start = *position;
    reader->frame = position->frame;
    reader->resident_begin = reader->text.remaining.begin = reader->bytes.begin + position->offset;
    reader->text.line_number = position->line;
    reader->layout.cell = position->cell;
}

FramePosition trajectory_get_next_position(const TrajectoryReader *reader)
{
    return (FramePosition){reader->frame + 1,
                           (size_t)(reader->text.remaining.begin - reader->bytes.begin),
                           reader->text.line_number, reader->layout.cell};
}

bool trajectory_set_missing_frame_error(const TrajectoryReader *reader, uint32_t frame,
                                        Error *error)
{
    return error_set(error, "%s has no frame %u; the last is %u", reader->text.path, frame,
                     reader->frame);
}

static bool open_next_frame(TrajectoryReader *reader, Error *error)
{
    reader->start = trajectory_get_next_position(reader);
    reader->frame++;
    return layout_read(&reader->layout, reader->format, &reader->text, error);
}

static bool skip_rows(TrajectoryReader *reader, Error *error)
{
    if (!reader->next_frame_end.path)
        return skip_rows_releasing_pages(&reader->text, reader->layout.row_count,
                                         &reader->resident_begin, error);
    reader->text = reader->next_frame_end;
    release_consumed_pages(&reader->resident_begin, &reader->text);
    return true;
}

static bool has_more_rows(LineReader text)
{
    return line_reader_skip_rows(&text, 1) > 0;
}

/* Moves `text` past the next frame. Other errors are reported when that frame is opened. */
static bool is_next_frame_truncated(TrajectoryReader *reader, LineReader *text)
{
    FrameLayout layout = {.cell = reader->layout.cell};
    if (!layout_read(&layout, reader->format, text, &(Error){}))
        return !has_more_rows(*text);
    const char *resident_begin = text->remaining.begin;
    StringView previous_row = string_view_make(""), last_row = previous_row;
    for (uint32_t i = 0; i < layout.row_count; i++) {
        previous_row = last_row;
        if (!line_reader_next_row(text, &last_row))
            return true;
        release_consumed_pages(&resident_begin, text);
    }
    reader->next_frame_end = *text;
    return !has_more_rows(*text) && reader->format->is_truncated(&layout, previous_row, last_row,
                                                                 text->remaining.begin[-1] == '\n');
}

bool trajectory_find_next_frame(TrajectoryReader *reader, bool *has_next, Error *error)
{
    reader->next_frame_end = (LineReader){};
    LineReader text = reader->text;
    if (!reader->format->find_next_frame(text, has_next, error))
        return false;
    if (*has_next && is_next_frame_truncated(reader, &text)) {
        *has_next = false;
        reader->truncated_line = text.line_number;
    }
    return true;
}

bool trajectory_seek(TrajectoryReader *reader, uint32_t frame, Error *error)
{
    if (!layout_read(&reader->layout, reader->format, &reader->text, error))
        return false;
    while (reader->frame < frame) {
        LineReader before_rows = reader->text;
        bool has_next = false;
        if (!skip_rows(reader, error) || !trajectory_find_next_frame(reader, &has_next, error))
            return false;
        if (!has_next) {
            reader->text = before_rows;
            reader->resident_begin = before_rows.remaining.begin;
            return reader->frame == 0 || trajectory_set_missing_frame_error(reader, frame, error);
        }
        if (!open_next_frame(reader, error))
            return false;
    }
    return true;
}

bool trajectory_count_frames(TrajectoryReader *reader, uint64_t *count, Error *error)
{
    for (bool has_next; trajectory_find_next_frame(reader, &has_next, error);) {
        *count = (uint64_t)reader->frame + 1;
        if (!has_next)
            return true;
        if (!open_next_frame(reader, error) || !skip_rows(reader, error))
            break;
    }
    return false;
}
