/* The statements of the fractals and simulations, for LoadOptions.extra_statements. */
#pragma once

#include "import/text/parser.h"

extern const Statement DEMO_STATEMENTS[];
