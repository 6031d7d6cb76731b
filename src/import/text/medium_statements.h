#pragma once

#include "import/text/parser.h"

/* Parses the options of `texture NAME grid`. Returns the texture's 1-based index; 0 on failure. */
uint32_t parse_grid_texture(Parser *p);

bool parse_exterior(Parser *p);
