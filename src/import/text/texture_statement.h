#pragma once

#include "import/text/parser.h"

bool parse_texture(Parser *p);
