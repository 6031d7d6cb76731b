/* Checkpoint files. docs/checkpoints.md specifies the format. */
#pragma once

#include "render/snapshot.h"
#include "util/error.h"

typedef struct Checkpoint {
    uint32_t scene_hash;         /* of the sequence's first frame; see render_hash_scene */
    uint32_t frame_hash;         /* of the saved frame, if it is a separate scene */
    uint32_t display_hash;       /* of the display settings of the completed frames */
    uint32_t first_frame, frame; /* frames in [first_frame, frame) are complete */
    FrameSnapshot snapshot;
    void *buffer; /* set by checkpoint_read; nullptr if the file does not exist */
} Checkpoint;

/* Replaces the file atomically, after syncing the new one to disk. */
bool checkpoint_write(const char *path, const Checkpoint *state, Error *error);

/* Never modifies the file. Release `state` with checkpoint_free. */
bool checkpoint_read(const char *path, Checkpoint *state, Error *error);
void checkpoint_free(Checkpoint *state);

/* Reads only the header. False if the file is missing or is not a checkpoint. */
bool checkpoint_read_scene_hash(const char *path, uint32_t *scene_hash);
