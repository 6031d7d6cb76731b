#include "util/pipe_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Polls are counted instead of reading a clock, so time spent suspended is not a stall. */
enum { POLL_MILLISECONDS = 10, MAX_IDLE_POLL_COUNT = 2000 / POLL_MILLISECONDS };

typedef struct PipeStream {
    int descriptor;
    StallTimer timer;
} PipeStream;

/* True if the peer is runnable, is waiting for a disk, or has used CPU time since the last call. */
static bool is_peer_active(StallTimer *timer)
{
    enum { STATE_FIELD = 3, USER_TICKS_FIELD = 14 }; /* see proc_pid_stat(5) */
    char path[32], text[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)timer->peer);
    FILE *stream = timer->peer ? fopen(path, "re") : nullptr;
    if (!stream)
        return false;
    char *field = fread(text, 1, sizeof text - 1, stream) > 0 ? strrchr(text, ')') : nullptr;
    fclose(stream);
    if (field && (field[2] == 'R' || field[2] == 'D'))
        return true;
    for (int index = STATE_FIELD; field && index <= USER_TICKS_FIELD; index++)
        field = strchr(field + 1, ' ');
    const unsigned long previous_ticks = timer->peer_cpu_ticks;
    timer->peer_cpu_ticks = field ? strtoul(field, nullptr, 10) : 0;
    return timer->peer_cpu_ticks != previous_ticks;
}

bool stall_timer_wait(StallTimer *timer, int descriptor, short events)
{
    if (timer->idle_poll_count >= MAX_IDLE_POLL_COUNT) {
        errno = ECANCELED;
        return false;
    }
    const bool is_idle =
        poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, POLL_MILLISECONDS) <= 0 &&
        timer->is_cancelled && *timer->is_cancelled && !is_peer_active(timer);
    timer->idle_poll_count = is_idle ? timer->idle_poll_count + 1 : 0;
    return true;
}

static ssize_t write_pipe(void *cookie, const char *bytes, size_t size)
{
    PipeStream *stream = cookie;
    size_t offset = 0;
    while (offset < size) {
        const ssize_t count = write(stream->descriptor, bytes + offset, size - offset);
        if (count >= 0)
            offset += (size_t)count;
        else if (errno != EAGAIN || !stall_timer_wait(&stream->timer, stream->descriptor, POLLOUT))
            break;
    }
    return (ssize_t)offset;
}

static int close_pipe(void *cookie)
{
    PipeStream *stream = cookie;
    const int result = close(stream->descriptor);
    free(stream);
    return result;
}

FILE *pipe_stream_wrap(int descriptor, StallTimer timer)
{
    const cookie_io_functions_t functions = {.write = write_pipe, .close = close_pipe};
    PipeStream *cookie = malloc(sizeof *cookie);
    if (cookie && fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0) {
        *cookie = (PipeStream){descriptor, timer};
        FILE *stream = fopencookie(cookie, "w", functions);
        if (stream)
            return stream;
    }
    free(cookie);
    close(descriptor);
    return nullptr;
}

FILE *pipe_stream_open(const char *path, const atomic_bool *is_cancelled)
{
    StallTimer timer = {.is_cancelled = is_cancelled};
    int descriptor;
    while ((descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
        if (errno != ENXIO || !stall_timer_wait(&timer, -1, 0))
            return nullptr;
    return pipe_stream_wrap(descriptor, (StallTimer){.is_cancelled = is_cancelled});
}
