/* Number parsing, with diagnostics for malformed tokens. */
#pragma once

#include "util/error.h"
#include "util/string_view.h"

#include <stdint.h>

/* Returns whether all of `token` is a number, including infinity and NaN. */
bool number_parse(StringView token, double *value);

/* `label` completes "expected a number for ...". An empty token means end of line. */
bool number_read(StringView token, const char *label, double *value, Error *error);
bool number_read_finite(StringView token, const char *label, double *value, Error *error);
bool number_read_integer(StringView token, const char *label, uint32_t min_value,
                         uint32_t max_value, uint32_t *value, Error *error);

/* Consumes the next token of `input` as a finite number, in a single scan. */
bool number_consume_finite(StringView *input, const char *label, double *value, Error *error);

/* Consumes the next token of `input` as the nearest float in [min_value, max_value]. */
bool number_consume_float(StringView *input, const char *label, float min_value, float max_value,
                          float *value, Error *error);

typedef struct NumberText {
    char text[32];
} NumberText;

/* Formats to a precision of about 1e-6 * `scale`, with a decimal point in any locale. */
NumberText number_format(double value, double scale);

/* The value that number_format's text is parsed as. */
double number_round(double value, double scale);
