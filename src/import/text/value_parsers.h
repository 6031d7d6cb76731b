/* Value parsers shared by materials, textures and lights. */
#pragma once

#include "import/text/parser.h"

ValueParser parse_radiance; /* into a Vec3 */
ValueParser parse_strength; /* into a float, >= 0 */

/* Parses a name not yet defined in `table`. `kind` is "material" or "texture". */
bool parse_new_name(Parser *p, const SymbolTable *table, const char *kind, StringView *token);

/* Parses options into a descriptor until the end of the line. `extra` may be nullptr. */
bool parse_parameters(Parser *p, ParameterSet *set, const StatementOption *extra);
