/* A sequence's statistics, which are also the row that it adds to a results file. */
#include "api/sequence.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* The last frame's, then the simulation's and the sequence's. */
static FrameStats gather_metrics(const FrameSequence *sequence)
{
    FrameStats stats = sequence->report.stats;
    const FrameStats *simulation_stats = &sequence->simulation_stats;
    for (size_t i = 0; i < simulation_stats->metric_count; i++)
        frame_stats_add_metric(&stats, simulation_stats->metrics[i].name,
                               simulation_stats->metrics[i].value);
    if (frame_sequence_get_frame_rate(sequence) > 0.0)
        frame_stats_add_metric(&stats, "frames_per_s", frame_sequence_get_frame_rate(sequence));
    return stats;
}

/* A file keeps the columns of its first row, so every metric is also listed in the `figures`
 * column, which all rows have. */
static void format_metrics(const FrameStats *stats, char *text, size_t size)
{
    text[0] = '\0';
    for (size_t i = 0; i < stats->metric_count; i++) {
        size_t length = strlen(text);
        snprintf(text + length, size - length, "%s%s=%.15g", i > 0 ? " " : "",
                 stats->metrics[i].name, stats->metrics[i].value);
    }
}

static CsvField make_metric_field(const char *name, double value)
{
    if (value > CSV_MAX_DECIMAL)
        return (CsvField){name, CSV_INTEGER, .integer = (uint64_t)fmin(value, 0x1p63)};
    if (value >= 1.0)
        return (CsvField){name, CSV_DECIMAL, .decimal = value};
    return (CsvField){name, CSV_FLOAT, .real = (float)value};
}

static void gather_statistics(const FrameSequence *sequence, double total_seconds, Statistics *row)
{
    const RenderOptions *options = &sequence->options->render;
    const RenderReport *report = &sequence->report;
    const FrameStats stats = gather_metrics(sequence);
    format_metrics(&stats, row->metrics_text, sizeof row->metrics_text);
    snprintf(row->tile_size, sizeof row->tile_size, "%ux%u", options->tile_width,
             options->tile_height);
    snprintf(row->block_size, sizeof row->block_size, "%ux%u", options->block_width,
             options->block_height);
    time_t now = time(nullptr);
    strftime(row->date, sizeof row->date, "%FT%TZ", gmtime_r(&now, &(struct tm){}));

    const CsvField common[] = {
        {"scene", CSV_TEXT, .text = sequence->options->input},
        {"mode", CSV_TEXT, .text = mode_names[options->mode]},
        {"device", CSV_TEXT, .text = report->device},
        {"width", CSV_INTEGER, .integer = frame_sequence_get_region(sequence).width},
        {"height", CSV_INTEGER, .integer = frame_sequence_get_region(sequence).height},
        {"frames", CSV_INTEGER, .integer = sequence->done_count - sequence->resumed_count},
        {"samples", CSV_DECIMAL, .decimal = frame_sequence_get_samples(sequence)},
        {"depth", CSV_INTEGER, .integer = sequence->scene->depth},
        {"threads", CSV_INTEGER, .integer = (uint64_t)options->thread_count},
        {"tile", CSV_TEXT, .text = row->tile_size},
        {"block", CSV_TEXT, .text = row->block_size},
        {"seed", CSV_INTEGER, .integer = options->seed},
        {"sampler", CSV_TEXT, .text = sampler_names[options->sampler]},
        {"rays", CSV_INTEGER, .integer = report->rays},
        {"cpu_samples", CSV_INTEGER, .integer = report->cpu_samples},
        {"gpu_samples", CSV_INTEGER, .integer = report->gpu_samples},
        {"load_s", CSV_DECIMAL, .decimal = sequence->load_seconds},
        {"build_s", CSV_DECIMAL, .decimal = report->build_seconds},
        {"render_s", CSV_DECIMAL, .decimal = report->render_seconds},
        {"gpu_s", CSV_DECIMAL, .decimal = report->gpu_seconds},
        {"total_s", CSV_DECIMAL, .decimal = total_seconds},
        {"complete", CSV_INTEGER, .integer = report->is_complete},
        {"date", CSV_TEXT, .text = row->date},
        {"figures", CSV_TEXT, .text = row->metrics_text},
    };
    static_assert(TR_COUNT_OF(common) == COMMON_STATISTIC_COUNT);
    memcpy(row->fields, common, sizeof common);
    row->count = COMMON_STATISTIC_COUNT;
    for (size_t i = 0; i < stats.metric_count; i++)
        row->fields[row->count++] =
            make_metric_field(stats.metrics[i].name, stats.metrics[i].value);
}

/* Returns their count, which is 0 unless `sequence` is loaded. */
static size_t update_statistics(tracer_sequence *sequence)
{
    if (!sequence || sequence->state < SEQUENCE_LOADED)
        return 0;
    gather_statistics(&sequence->frames, sequence->total_seconds, &sequence->statistics);
    return sequence->statistics.count;
}

static const CsvField *find_statistic(tracer_sequence *sequence, const char *name)
{
    for (size_t i = 0, count = update_statistics(sequence); name && i < count; i++)
        if (strcmp(sequence->statistics.fields[i].column, name) == 0)
            return &sequence->statistics.fields[i];
    return nullptr;
}

const char *tracer_sequence_get_statistic_name(tracer_sequence *sequence, size_t index)
{
    return index < update_statistics(sequence) ? sequence->statistics.fields[index].column
                                               : nullptr;
}

double tracer_sequence_get_number(tracer_sequence *sequence, const char *name)
{
    const CsvField *field = find_statistic(sequence, name);
    if (!field || field->kind == CSV_TEXT)
        return NAN;
    if (field->kind == CSV_FLOAT)
        return field->real;
    return field->kind == CSV_INTEGER ? (double)field->integer : field->decimal;
}

const char *tracer_sequence_get_text(tracer_sequence *sequence, const char *name)
{
    const CsvField *field = find_statistic(sequence, name);
    return field && field->kind == CSV_TEXT ? field->text : nullptr;
}

bool sequence_append_results(tracer_sequence *sequence, const char *path, Error *error)
{
    return source_set_check_output(&sequence->frames.sources, path, error) &&
           csv_append(path, sequence->statistics.fields, update_statistics(sequence), error);
}
