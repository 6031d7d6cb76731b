/* The statements that add a simulation, whose bodies are spheres. */
#pragma once

#include "import/text/parser.h"

bool parse_flock(Parser *p);
bool parse_nbody(Parser *p);
