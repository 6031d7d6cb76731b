/* The tokens of pbrt's format. */
#pragma once

#include "util/error.h"
#include "util/string_view.h"

/* Skips whitespace and comments. */
void pbrt_skip_spaces(StringView *text);

/* Consumes a bracket, a word or a string with its quotes; empty at the end of the text. */
StringView pbrt_next_token(StringView *text);

/* Removes the quotes. `label` completes "expected ... in quotes". */
bool pbrt_unquote(StringView *token, const char *label, Error *error);
