#include "image/video_encoder.h"

#include "image/mp4_verify.h"
#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

/* Distinct from every status of waitpid. */
enum { STATUS_STALLED = -2 };

/* Players require 4:2:0, which needs even dimensions, so an odd one is padded by edge
 * replication. */
static void format_filter_graph(const Image *first_frame, char *text, size_t size)
{
    const uint32_t right = first_frame->width % 2, bottom = first_frame->height % 2;
    char padding[128] = "";
    if (right || bottom)
        snprintf(padding, sizeof padding,
                 "format=gbrp,pad=iw+%u:ih+%u,fillborders=right=%u:bottom=%u:mode=smear,", right,
                 bottom, right, bottom);
    snprintf(
        text, size,
        "%sscale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p,"
        "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv",
        padding);
}

/* Uses a separate process group, so that ffmpeg survives Ctrl-C and encodes the frames received. */
static int spawn_ffmpeg(VideoEncoder *encoder, const char *const *argv, int input_fd)
{
    posix_spawn_file_actions_t file_actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&file_actions);
    posix_spawn_file_actions_adddup2(&file_actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&file_actions, fileno(encoder->stderr_file), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&file_actions, fileno(encoder->stderr_file), STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error_code = posix_spawnp(&encoder->pid, argv[0], &file_actions, &attributes,
                                  (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&file_actions);
    return error_code;
}

static bool start_encoder(VideoEncoder *encoder, const Image *first_frame, double fps, int input_fd,
                          Error *error)
{
    char size[24], rate[32], filters[320],
        comment[IMAGE_METADATA_BYTES + 8] = "comment=", target[sizeof encoder->file.temp_path + 8];
    snprintf(size, sizeof size, "%ux%u", first_frame->width, first_frame->height);
    snprintf(rate, sizeof rate, "%ld/1000", lround(1000.0 * fps));
    format_filter_graph(first_frame, filters, sizeof filters);
    image_join_metadata(first_frame, "; ", comment + strlen(comment));
    snprintf(target, sizeof target, "file:%s",
             encoder->file.temp_path); /* the prefix prevents parsing as an option or a URL */
    /* clang-format off */
    const char *const argv[] = {
        "ffmpeg", "-nostdin", "-loglevel", "error",
        "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size, "-framerate", rate, "-i", "pipe:0",
        "-vf", filters, "-c:v", "libx264", "-preset", "veryfast", "-crf", "18",
        "-metadata", comment, "-movflags", "+faststart", "-f", "mp4", "-y", target, nullptr};
    /* clang-format on */
    errno = spawn_ffmpeg(encoder, argv, input_fd);
    if (errno == 0)
        return true;
    encoder->pid = 0;
    return error_set(
        error,
        "cannot write %s: cannot run ffmpeg: %m; install it, or write an image sequence with %%04d",
        encoder->file.path);
}

static StallTimer create_stall_timer(const VideoEncoder *encoder)
{
    return (StallTimer){.is_cancelled = encoder->is_cancelled, .peer = encoder->pid};
}

bool video_encoder_open(VideoEncoder *encoder, const char *path, const Image *first_frame,
                        double fps, Error *error)
{
    *encoder = (VideoEncoder){.frame_bytes = 3 * (size_t)first_frame->width * first_frame->height,
                              .is_cancelled = first_frame->is_cancelled};
    if (!atomic_file_check_regular(path, error) || !atomic_file_open(&encoder->file, path, error))
        return false;
    int pipe_fds[2] = {-1, -1};
    bool ok = (pipe2(pipe_fds, O_CLOEXEC) == 0 &&
               (encoder->stderr_file = fdopen(memfd_create("ffmpeg", MFD_CLOEXEC), "r")))
                  ? start_encoder(encoder, first_frame, fps, pipe_fds[0], error)
                  : error_set_write_failed(error, path);
    close(pipe_fds[0]);
    if (ok) {
        fcntl(pipe_fds[1], F_SETPIPE_SZ, PIPE_BYTES);
        encoder->frame_pipe = pipe_stream_wrap(pipe_fds[1], create_stall_timer(encoder));
        ok = encoder->frame_pipe || error_set_write_failed(error, path);
    } else {
        close(pipe_fds[1]);
    }
    if (!ok)
        video_encoder_discard(encoder);
    return ok;
}

/* Closes ffmpeg's input. Returns its wait status, or STATUS_STALLED if it had to be killed. */
static int wait_for_ffmpeg(VideoEncoder *encoder, bool is_stalled)
{
    int status = -1;
    if (is_stalled && encoder->pid)
        kill(-encoder->pid, SIGKILL);
    if (encoder->frame_pipe)
        fclose(encoder->frame_pipe);
    StallTimer timer = create_stall_timer(encoder);
    while (encoder->pid && waitpid(encoder->pid, &status, is_stalled ? 0 : WNOHANG) == 0)
        if ((is_stalled = !stall_timer_wait(&timer, -1, 0)))
            kill(-encoder->pid, SIGKILL);
    encoder->frame_pipe = nullptr;
    encoder->pid = 0;
    return is_stalled ? STATUS_STALLED : status;
}

static bool set_ffmpeg_error(const VideoEncoder *encoder, int status, Error *error)
{
    char message[400] = "";
    if (pread(fileno(encoder->stderr_file), message, sizeof message - 1, 0) > 0)
        message[strcspn(message, "\r\n")] = '\0';
    if (status == STATUS_STALLED)
        return error_set(error, "cannot write %s: interrupted while ffmpeg was not responding",
                         encoder->file.path);
    if (WIFSIGNALED(status))
        return error_set(error, "cannot write %s: ffmpeg died: %s", encoder->file.path,
                         strsignal(WTERMSIG(status)));
    return error_set(error, "cannot write %s: ffmpeg ended with status %d%s%s", encoder->file.path,
                     WEXITSTATUS(status), message[0] ? ": " : "", message);
}

bool video_encoder_add_frame(VideoEncoder *encoder, const uint8_t *srgb, Error *error)
{
    if (fwrite(srgb, encoder->frame_bytes, 1, encoder->frame_pipe) != 1 ||
        fflush(encoder->frame_pipe) != 0)
        return set_ffmpeg_error(encoder, wait_for_ffmpeg(encoder, errno == ECANCELED), error);
    encoder->frame_count++;
    return true;
}

bool video_encoder_finish(VideoEncoder *encoder, Error *error)
{
    const int status = wait_for_ffmpeg(encoder, false);
    if (status != 0)
        return set_ffmpeg_error(encoder, status, error);
    /* Network file systems can defer ENOSPC and EDQUOT until the data is flushed. */
    if (fsync(fileno(encoder->file.stream)) != 0 && errno != EINVAL)
        return error_set_write_failed(error, encoder->file.path);
    return mp4_verify_file(encoder->file.temp_path, encoder->frame_count, error) ||
           error_set(error, "cannot write %s: %s", encoder->file.path, error->message);
}

bool video_encoder_commit(VideoEncoder *encoder, Error *error)
{
    fclose(encoder->stderr_file);
    return atomic_file_commit(&encoder->file, error);
}

void video_encoder_discard(VideoEncoder *encoder)
{
    wait_for_ffmpeg(encoder, true);
    if (encoder->stderr_file)
        fclose(encoder->stderr_file);
    atomic_file_discard(&encoder->file);
}
