/* Statements for the sky, sun, point and spot lights. */
#pragma once

#include "import/text/parser.h"

bool parse_sky(Parser *p);
bool parse_light(Parser *p); /* point, spot or sun */
