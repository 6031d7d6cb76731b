/* Parameters of a `mandelbrot` statement. */
#pragma once

#include <math.h>
#include <stdint.h>

enum {
    MANDELBROT_MIN_EXPONENT = -100000, /* decimal exponent of the height */
    MANDELBROT_MAX_HEIGHT = 1000,
    MANDELBROT_MAX_COORDINATE = 1000,
    MANDELBROT_MAX_ITERATIONS = 10000000,
    MANDELBROT_MAX_FRAMES = 1000000,
};

/* mantissa x 10^exponent, with mantissa in [1, 10): for lengths far below the range of a double. */
typedef struct Scientific {
    double mantissa;
    int32_t exponent;
} Scientific;

static inline Scientific scientific_make(double mantissa, int32_t exponent)
{
    double shift = floor(log10(mantissa));
    Scientific number = {mantissa / pow(10.0, shift), exponent + (int32_t)shift};
    return number;
}

static inline double scientific_log10(Scientific number)
{
    return log10(number.mantissa) + number.exponent;
}

typedef enum MandelbrotMethod { METHOD_AUTO, METHOD_PLAIN, METHOD_PERTURB } MandelbrotMethod;

typedef enum MandelbrotPalette {
    PALETTE_CLASSIC,
    PALETTE_EMBER,
    PALETTE_LAGOON,
    PALETTE_SILVER,
} MandelbrotPalette;

/* Initialisers of the name tables that the two enums index. */
#define MANDELBROT_METHOD_NAMES "auto", "plain", "perturb"
#define MANDELBROT_PALETTE_NAMES "classic", "ember", "lagoon", "silver"

#define MANDELBROT_DEFAULT_TOLERANCE 1e-14

typedef struct MandelbrotView {
    char *center[2]; /* real and imaginary, as decimal text of any length; owned by the scene */
    Scientific height, final_height;
    uint32_t zoom_frames; /* the frame that reaches final_height; 0 for a still */
    uint32_t iterations;  /* 0 to derive it from the zoom depth */
    MandelbrotMethod method;
    double tolerance; /* of the bilinear approximation (BLA); 0 disables it */
    MandelbrotPalette palette;
    double palette_frequency; /* 1 by default */
} MandelbrotView;
