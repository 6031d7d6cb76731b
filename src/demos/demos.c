#include "demos/demos.h"

#include "demos/buddhabrot/buddhabrot_statement.h"
#include "demos/mandelbrot/mandelbrot_statement.h"
#include "demos/simulation/simulation_statements.h"

const Statement DEMO_STATEMENTS[] = {
    {"flock", parse_flock, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"nbody", parse_nbody, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"buddhabrot", parse_buddhabrot, OUTSIDE_OBJECTS},
    {"mandelbrot", parse_mandelbrot, OUTSIDE_OBJECTS},
    {},
};
