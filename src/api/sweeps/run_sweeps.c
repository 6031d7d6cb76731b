/* tracer bench [cpu|cuda] [SWEEP...] */
#include "api/settings.h"
#include "api/sweeps/sweeps.h"
#include "demos/demos.h"
#include "import/load.h"
#include "util/atomic_file.h"
#include "util/csv.h"
#include "util/path.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Per render mode: the time spent on a point, and the maximum step time that is measured. */
static const double POINT_SECONDS[] = {[MODE_CPU] = 0.15, [MODE_CUDA] = 0.03};
static const double MAX_STEP_SECONDS[] = {[MODE_CPU] = 0.5, [MODE_CUDA] = 0.15};

/* One sweep on one device. */
typedef struct SweepRun {
    const SweepRequest *request;
    const Sweep *sweep;
    RenderOptions options;
    FILE *csv;
    bool has_rows;
    double last_seconds[SWEEP_MAX_SERIES]; /* at the previous level: measured or extrapolated */
} SweepRun;

static bool is_mode_name(const char *name, RenderMode mode)
{
    return name && strcmp(name, mode_names[mode]) == 0;
}

static const char *const *get_sweep_names(const char *const *arguments)
{
    return arguments +
           (is_mode_name(arguments[0], MODE_CPU) || is_mode_name(arguments[0], MODE_CUDA));
}

static bool supports_mode(const Sweep *sweep, RenderMode mode)
{
    return sweep->device != (mode == MODE_CPU ? SWEEP_GPU_ONLY : SWEEP_CPU_ONLY);
}

static bool set_unknown_sweep_error(const char *name, Error *error)
{
    error_set(error, "unknown sweep '%s'; the sweeps are %s", name, get_sweep(0)->name);
    for (int i = 1; i < SWEEP_COUNT; i++)
        error_set(error, "%s%s%s", error->message, i + 1 < SWEEP_COUNT ? ", " : " and ",
                  get_sweep(i)->name);
    return false;
}

bool sweeps_validate(const char *const *arguments, Error *error)
{
    for (const char *const *name = get_sweep_names(arguments); *name; name++) {
        int i = 0;
        while (i < SWEEP_COUNT && strcmp(get_sweep(i)->name, *name) != 0)
            i++;
        if (i == SWEEP_COUNT)
            return set_unknown_sweep_error(*name, error);
        for (RenderMode mode = MODE_CPU; mode <= MODE_CUDA; mode++)
            if (is_mode_name(arguments[0], mode) && !supports_mode(get_sweep(i), mode))
                return error_set(error, "the sweep '%s' runs only on the %s", *name,
                                 mode == MODE_CPU ? "GPU" : "CPU");
    }
    return true;
}

static bool is_sweep_listed(const char *const *arguments, const Sweep *sweep)
{
    for (const char *const *name = get_sweep_names(arguments); *name; name++)
        if (strcmp(sweep->name, *name) == 0)
            return true;
    return false;
}

static bool load_point(const SweepRun *run, const SweepSeries *series, uint32_t level, Scene *scene,
                       Error *error)
{
    char *text = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return error_set_out_of_memory(error);
    run->sweep->print_scene(stream, series, level);
    const LoadOptions options = {.seed = run->options.seed, .extra_statements = DEMO_STATEMENTS};
    bool ok = fclose(stream) == 0 ? scene_import_with_defaults(scene, run->sweep->name, text,
                                                               &options, &(SceneChoices){}, error)
                                  : error_set_out_of_memory(error);
    free(text);
    return ok;
}

static void write_row(SweepRun *run, const SweepSeries *series, uint32_t level, int thread_count,
                      const SweepTiming *timing)
{
    const Sweep *sweep = run->sweep;
    char level_text[24];
    if (sweep->level_kind == LEVEL_AREA)
        snprintf(level_text, sizeof level_text, "%ux%u", SWEEP_WIDTH(level), SWEEP_HEIGHT(level));
    else
        snprintf(level_text, sizeof level_text, "%u", level);
    const CsvField row[] = {
        {sweep->series_column, CSV_TEXT, .text = series->name},
        sweep->level_kind == LEVEL_AREA
            ? (CsvField){sweep->level_column, CSV_TEXT, .text = level_text}
            : (CsvField){sweep->level_column, CSV_INTEGER, .integer = level},
        {sweep->time_column, CSV_DECIMAL, .decimal = 1e3 * timing->seconds},
        {"device", CSV_TEXT, .text = timing->report.device},
        {"threads", CSV_INTEGER, .integer = (uint64_t)thread_count},
        {"build_ms", CSV_DECIMAL, .decimal = 1e3 * timing->build_seconds},
    };
    csv_write_row(run->csv, row, TR_COUNT_OF(row) - !sweep->reports_build, !run->has_rows);
    run->has_rows = true;
    fprintf(run->request->log, "  %-22s %9s %11.4f ms\n", series->name, level_text,
            1e3 * timing->seconds);
    fflush(run->request->log);
}

static bool measure_point(SweepRun *run, int index, uint32_t level, Error *error)
{
    const Sweep *sweep = run->sweep;
    const SweepSeries *series = &sweep->series[index];
    RenderOptions options = run->options;
    if (sweep->set_options)
        sweep->set_options(&options, series, level);
    Renderer *renderer = renderer_open(&options, error);
    Scene *scene = renderer ? scene_create(renderer_get_thread_pool(renderer), error) : nullptr;
    RenderContext *context = nullptr;
    if (scene && load_point(run, series, level, scene, error) &&
        (!sweep->fill_scene || sweep->fill_scene(scene, series, level, &options, error)) &&
        scene_commit(scene, error))
        context = render_context_open(renderer, scene, (RenderContextOptions){.skip_images = true},
                                      error);
    SweepTiming timing = {};
    bool ok = context &&
              sweep->measure(context, POINT_SECONDS[options.mode], run->request->is_cancelled,
                             &timing, error) &&
              (!*run->request->is_cancelled || error_set(error, "interrupted"));
    render_context_close(context);
    scene_free(scene);
    renderer_close(renderer);
    if (ok) {
        run->last_seconds[index] = timing.seconds;
        write_row(run, series, level, options.thread_count, &timing);
    }
    return ok;
}

static bool measure_level(SweepRun *run, uint32_t level, uint32_t previous_level, Error *error)
{
    const Sweep *sweep = run->sweep;
    if (sweep->level_kind == LEVEL_THREADS && level > (uint32_t)run->options.thread_count)
        return true;
    for (int i = 0; sweep->series[i].name; i++) {
        double exponent = sweep->series[i].exponent;
        run->last_seconds[i] *= pow((double)level / previous_level, exponent);
        bool is_too_slow =
            exponent > 0.0 && run->last_seconds[i] > MAX_STEP_SECONDS[run->options.mode];
        if (!is_too_slow && !measure_point(run, i, level, error))
            return false;
    }
    return true;
}

static bool run_sweep(const SweepRequest *request, const Sweep *sweep, RenderMode mode,
                      Error *error)
{
    const char *directory = request->directory;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/sweep-%s-%s.csv", directory, sweep->name,
                 mode_names[mode]) >= PATH_MAX)
        return error_set(error, "the directory name is too long: %s", directory);
    if (mkdir(directory, ACCESSPERMS) != 0 && errno != EEXIST)
        return error_set_write_failed(error, directory);
    AtomicFile file;
    if (!atomic_file_open(&file, path, error))
        return false;
    fprintf(request->log, "%s: %s, %s, %s\n", path, sweep->series_column, sweep->level_column,
            sweep->time_column);
    SweepRun run = {request, sweep, request->settings->options.render, .csv = file.stream};
    run.options.mode = mode;
    for (int i = 0; sweep->levels[i]; i++)
        if (!measure_level(&run, sweep->levels[i], sweep->levels[i > 0 ? i - 1 : 0], error)) {
            atomic_file_discard(&file);
            return error_set(error, "%s; %s was not written", error->message, path);
        }
    return atomic_file_commit(&file, error);
}

static bool run_sweeps(const SweepRequest *request, RenderMode mode, Error *error)
{
    for (int i = 0; i < SWEEP_COUNT; i++)
        if ((!*get_sweep_names(request->arguments) ||
             is_sweep_listed(request->arguments, get_sweep(i))) &&
            supports_mode(get_sweep(i), mode) && !run_sweep(request, get_sweep(i), mode, error))
            return false;
    return true;
}

static bool requires_gpu(const char *const *arguments)
{
    for (int i = 0; i < SWEEP_COUNT; i++)
        if (get_sweep(i)->device == SWEEP_GPU_ONLY && is_sweep_listed(arguments, get_sweep(i)))
            return true;
    return is_mode_name(arguments[0], MODE_CUDA);
}

static bool find_gpu(const RenderOptions *options, Error *error)
{
    Renderer *renderer = renderer_open(options, error);
    bool has_gpu = renderer && renderer_has_gpu(renderer, error);
    renderer_close(renderer);
    return has_gpu;
}

bool sweeps_run(const SweepRequest *request, Error *error)
{
    const char *const *arguments = request->arguments;
    const bool on_gpu = !is_mode_name(arguments[0], MODE_CPU) &&
                        find_gpu(&request->settings->options.render, error);
    return (on_gpu || !requires_gpu(arguments)) &&
           (is_mode_name(arguments[0], MODE_CUDA) || run_sweeps(request, MODE_CPU, error)) &&
           (!on_gpu || run_sweeps(request, MODE_CUDA, error));
}
