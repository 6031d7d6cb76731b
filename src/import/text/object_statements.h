/* Statements that define and instance objects. */
#pragma once

#include "import/text/parser.h"

bool parse_object(Parser *p);
bool parse_object_end(Parser *p);
bool parse_instance(Parser *p);
