/* tracer cpu|cuda|hybrid FILE */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/exit.h"
#include "cli/interrupt.h"
#include "cli/summary.h"
#include "viewer/viewer.h"

typedef struct RenderDisplay {
    tracer_sequence *sequence;
    PreviewWindow preview;
    ProgressBar bar;
    bool preview_failed;
} RenderDisplay;

tracer_sequence *create_sequence(const CliOptions *options, const char *output_suffix,
                                 bool has_window)
{
    Error error;
    tracer_sequence *sequence = tracer_sequence_create(options->input, options->settings, &error);
    if (sequence)
        sequence_set_client(sequence,
                            (SequenceClient){interrupt_get_flag(), options->results_path,
                                             output_suffix, has_window, !CLEAN_UP_AT_EXIT});
    else
        print_error(&error);
    return sequence;
}

/* The first call opens the window, once the first frames are rendering. */
static bool show_progress(void *context, double progress, tracer_render *render)
{
    RenderDisplay *display = context;
    PreviewWindow *preview = &display->preview;
    Error error;
    if (!preview->sequence && !preview_open(preview, display->sequence, &error)) {
        display->preview_failed = true;
        return print_error(&error);
    }
    if (render)
        preview_update_progress(preview, render);
    progress_bar_update(&display->bar, progress);
    const bool continues = preview_process_events(preview);
    if (preview_has_navigated(preview))
        sequence_discard_image(display->sequence);
    return continues;
}

static void show_frame(void *preview, uint32_t number, tracer_render *render)
{
    preview_update_frame(preview, render, number);
}

static bool run_and_report(const CliOptions *options, RenderDisplay *display)
{
    Error error;
    tracer_sequence *sequence = display->sequence;
    display->bar = progress_bar_begin();
    tracer_sequence_set_progress_callback(sequence, show_progress, display);
    tracer_sequence_set_frame_callback(sequence, show_frame, &display->preview);
    const bool ok = tracer_sequence_run(sequence, &error);
    progress_bar_erase(&display->bar);
    const SequenceStatus status = sequence_get_status(sequence);
    if (!ok && !status.only_write_failed)
        return print_error(&error);
    if (display->preview_failed || sequence_is_worker(sequence))
        return !display->preview_failed;
    if (status.done_count == 0 && preview_has_navigated(&display->preview))
        print_error_format("the view was moved before the image was ready; nothing was written");
    else if (report_sequence(options, sequence))
        preview_show_final(&display->preview);
    else
        return false;
    return true;
}

static bool render_and_view(const CliOptions *options, RenderDisplay *display)
{
    Error error;
    if (!tracer_sequence_load(display->sequence, &error))
        return !sequence_is_worker(display->sequence) && print_error(&error);
    interrupt_install_handler();
    if (!sequence_get_status(display->sequence).is_interactive_only) {
        if (!run_and_report(options, display))
            return false;
    } else if (!preview_open(&display->preview, display->sequence, &error)) {
        return print_error(&error);
    }
    return viewer_run(&display->preview, &error) || print_error(&error);
}

bool command_render(const CliOptions *options)
{
    Error error;
    RenderDisplay display = {};
    const bool requires_window = options->window == WINDOW_ALWAYS;
    if (!settings_use_ranks(options->settings) &&
        (requires_window ||
         (options->window == WINDOW_AUTO && settings_use_default_output(options->settings))) &&
        !preview_connect(&display.preview, requires_window, &error))
        return print_error(&error);
    display.sequence = create_sequence(options, nullptr, requires_window || display.preview.window);
    const bool ok = display.sequence &&
                    sequence_reduce_result(display.sequence, render_and_view(options, &display));
    preview_close(&display.preview);
    tracer_sequence_free(display.sequence);
    return ok;
}
