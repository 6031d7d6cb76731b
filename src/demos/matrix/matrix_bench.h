#pragma once

#include "demos/matrix/matrix.h"

#include <stdio.h>

/* Prints CSV timings for square matrices up to `max_size`. GPU columns are empty without a GPU. */
bool matrix_run_benchmark(FILE *csv, uint32_t max_size, Isa isa, Error *error);
