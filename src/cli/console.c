#include "cli/console.h"

#include "util/clock.h"
#include "util/string_view.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_REST_OF_LINE "\033[K"

static const char FULL_BAR[] = "########################################";
static const char EMPTY_BAR[] = "........................................";
static constexpr double REDRAW_SECONDS = 0.1;
enum { MAX_BAR_COLUMNS = sizeof FULL_BAR - 1, TEXT_COLUMNS = 28 };

bool print_error_format(const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    escape_control_bytes(message, sizeof message);
    const char *erase_bar = isatty(STDERR_FILENO) ? "\r" ERASE_REST_OF_LINE : "";
    fprintf(stderr, "%stracer: %s\n", erase_bar, message);
    return false;
}

bool print_error(const Error *error)
{
    return print_error_format("%s", error->message);
}

void print_message(void *, tracer_severity severity, const char *message)
{
    print_error_format("%s%s", severity == TRACER_WARNING ? "warning: " : "", message);
}

static ssize_t write_escaped_lines(void *stream, const char *bytes, size_t size)
{
    for (StringView remaining = {bytes, bytes + size}; !string_view_is_empty(remaining);) {
        const StringView line = string_view_split(&remaining, '\n');
        const size_t capacity = strlen("\\xNN") * string_view_length(line) + 1;
        char *text = malloc(capacity);
        if (!text)
            return 0;
        snprintf(text, capacity, "%.*s", (int)string_view_length(line), line.begin);
        escape_control_bytes(text, capacity);
        fprintf(stream, "%s%s", text, line.end < bytes + size ? "\n" : "");
        free(text);
    }
    return fflush(stream) == 0 && !ferror(stream) ? (ssize_t)size : 0;
}

bool escape_standard_output()
{
    FILE *filter = fopencookie(stdout, "w", (cookie_io_functions_t){.write = write_escaped_lines});
    if (!filter)
        return print_error_format("out of memory");
    setvbuf(filter, nullptr, _IOLBF, 0); /* so that a write does not split a UTF-8 sequence */
    stdout = filter;
    return true;
}

ProgressBar progress_bar_begin()
{
    return (ProgressBar){.is_terminal = isatty(STDERR_FILENO),
                         .last_draw_time = clock_get_seconds()};
}

/* A line that wraps cannot be overwritten. */
static int get_bar_columns()
{
    struct winsize terminal = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    if (terminal.ws_col == 0 || terminal.ws_col > TEXT_COLUMNS + MAX_BAR_COLUMNS)
        return MAX_BAR_COLUMNS;
    return terminal.ws_col > TEXT_COLUMNS ? terminal.ws_col - TEXT_COLUMNS : 0;
}

static void format_remaining_time(double seconds, char *text, size_t size)
{
    long remaining = lround(ceil(seconds));
    if (remaining < 3600)
        snprintf(text, size, "%ld:%02ld left", remaining / 60, remaining % 60);
    else
        snprintf(text, size, "%ld:%02ld:%02ld left", remaining / 3600, remaining / 60 % 60,
                 remaining % 60);
}

void progress_bar_update(ProgressBar *bar, double progress)
{
    double now = clock_get_seconds();
    if (bar->start_progress == 0.0) {
        bar->start_time = now;
        bar->start_progress = progress;
    }
    if (!bar->is_terminal || now - bar->last_draw_time < REDRAW_SECONDS)
        return;
    char remaining_text[48] = "";
    if (progress > bar->start_progress) {
        double speed = (progress - bar->start_progress) / (now - bar->start_time);
        format_remaining_time((1.0 - progress) / speed, remaining_text, sizeof remaining_text);
    }
    int columns = get_bar_columns(), filled = (int)(progress * columns);
    fprintf(stderr, "\r[%.*s%.*s] %3d%%  %s" ERASE_REST_OF_LINE, filled, FULL_BAR, columns - filled,
            EMPTY_BAR, progress_to_percent(progress), remaining_text);
    bar->last_draw_time = now;
    bar->is_drawn = true;
}

void progress_bar_erase(const ProgressBar *bar)
{
    if (bar->is_drawn)
        fputs("\r" ERASE_REST_OF_LINE, stderr);
}
