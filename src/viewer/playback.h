/* Which frame a window shows next, and when. */
#pragma once

#include "viewer/window/window.h"

/* Times are from clock_get_seconds. */
typedef struct Playback {
    uint32_t first, last; /* frames; play ends at the last, unless it `loops` */
    uint32_t target_frame;
    bool loops, is_playing, is_paused; /* is_paused: by the user */
    double next_frame_time;
    double frame_rate; /* recent; 0 until measured */
    double count_start_time;
    uint32_t frame_count;
} Playback;

/* The timeline runs from the first frame to `timeline_end`. False if the event is not handled. */
bool playback_handle_event(Playback *playback, const WindowEvent *event, uint32_t timeline_end);

/* Advances to the next frame if playing and the frame is due. Returns whether it did. */
bool playback_advance(Playback *playback, double now);

/* Updates the frame rate. Call for each displayed image. */
void playback_count_frame(Playback *playback, double now);
