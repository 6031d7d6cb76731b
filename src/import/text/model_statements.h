/* Statements that import meshes and models. */
#pragma once

#include "import/text/parser.h"

bool parse_mesh(Parser *p);
bool parse_model(Parser *p);
