#pragma once

#include "import/text/parser.h"

bool parse_mandelbrot(Parser *p);
