#include "viewer/playback.h"

#include <math.h>

static constexpr double FRAME_SECONDS = 1.0 / 60.0;
static constexpr double RATE_WINDOW_SECONDS = 0.5;
static constexpr double MAX_GAP_SECONDS = 2.0;

bool playback_handle_event(Playback *playback, const WindowEvent *event, uint32_t timeline_end)
{
    if (playback->first == playback->last)
        return false;
    if (event->key == ' ') {
        playback->is_paused = playback->is_playing;
        playback->is_playing = !playback->is_playing;
        if (playback->is_playing && playback->target_frame == playback->last)
            playback->target_frame = playback->first;
        return true;
    }
    if (event->kind == WINDOW_SCRUB)
        playback->target_frame =
            playback->first + (uint32_t)lround(fmin(fmax(event->fraction, 0.0), 1.0) *
                                               (timeline_end - playback->first));
    else if (event->key == '.' || event->key == WINDOW_RIGHT_ARROW)
        playback->target_frame += playback->target_frame < playback->last;
    else if (event->key == ',' || event->key == WINDOW_LEFT_ARROW)
        playback->target_frame -= playback->target_frame > playback->first;
    else if (event->key == WINDOW_HOME)
        playback->target_frame = playback->first;
    else
        return false;
    playback->is_playing = false;
    playback->is_paused = true;
    return true;
}

bool playback_advance(Playback *playback, double now)
{
    playback->is_playing &= playback->loops || playback->target_frame < playback->last;
    if (!playback->is_playing || now < playback->next_frame_time)
        return false;
    /* Scheduled from the due time, so that waking late does not lower the rate. */
    playback->next_frame_time =
        fmax(playback->next_frame_time, now - FRAME_SECONDS) + FRAME_SECONDS;
    playback->target_frame =
        playback->target_frame < playback->last ? playback->target_frame + 1 : playback->first;
    return true;
}

void playback_count_frame(Playback *playback, double now)
{
    const double seconds = now - playback->count_start_time;
    if (playback->frame_count > 0 && seconds >= RATE_WINDOW_SECONDS) {
        if (seconds < MAX_GAP_SECONDS || playback->is_playing)
            playback->frame_rate = playback->frame_count / seconds;
        playback->frame_count = 0;
    }
    if (playback->frame_count++ == 0)
        playback->count_start_time = now;
}
