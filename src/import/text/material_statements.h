/* The material statement. */
#pragma once

#include "import/text/parser.h"

bool parse_material(Parser *p);
