/* File name patterns with a frame number field, such as zoom-%04d.png. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* `length` is 0 if the pattern has no field. */
typedef struct FrameNumberField {
    size_t start, length;
    int min_digits; /* zero-padded */
} FrameNumberField;

/* Finds the first %d, or %01d to %09d, after the last slash. Any other % is literal. */
FrameNumberField frame_pattern_find_field(const char *pattern);

/* Returns false if the result exceeds PATH_MAX. */
bool frame_pattern_format(const char *pattern, FrameNumberField field, uint32_t frame,
                          char path[PATH_MAX]);
