#pragma once

#include "import/text/parser.h"

bool parse_buddhabrot(Parser *p);
