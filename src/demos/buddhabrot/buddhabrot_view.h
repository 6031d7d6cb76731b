/* Parameters of a `buddhabrot` statement. The real axis points down, the imaginary axis right. */
#pragma once

#include <stdint.h>

enum { BUDDHABROT_MAX_ITERATIONS = 1000000 };

typedef struct BuddhabrotView {
    double points;          /* values of c over the whole region */
    uint32_t iterations[3]; /* for red, green and blue */
    double center_re, center_im;
    double height, width; /* along the real and imaginary axes; a width of 0 gives square pixels */
} BuddhabrotView;
