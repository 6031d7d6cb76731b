/* The statement that imports a particle file. */
#pragma once

#include "import/text/parser.h"

bool parse_particles(Parser *p);
