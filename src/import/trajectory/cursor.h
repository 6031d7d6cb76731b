/* State that each `particles` statement retains between frames. */
#pragma once

#include "import/trajectory/trajectory.h"

typedef struct ValueRange {
    double min, max; /* equal until a frame has differing values */
} ValueRange;

/* Automatic settings are resolved once, so that an animation does not flicker. */
typedef struct ResolvedStyle {
    bool is_resolved;
    bool is_atomic;   /* the particles are elements with atomic spacing in angstroms */
    bool is_molecule; /* atomic, with few enough atoms and metals for ball-and-stick */
    bool has_species; /* particles should be colored by label */
    double spacing;
    ValueRange color_range, radius_range;
} ResolvedStyle;

typedef struct TrajectoryCursor {
    FramePosition last_read, next;
    bool is_trajectory, has_next;
    double fraction_read; /* of the file's bytes */
    ResolvedStyle style;
} TrajectoryCursor;
