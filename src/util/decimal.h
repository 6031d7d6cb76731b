/* C wrapper for fast_float, which rounds correctly and ignores the locale. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Parses the number at `begin` and returns its end, or `begin` if there is none. The value may be
 * infinite or NaN. */
const char *decimal_parse(const char *begin, const char *end, double *value);

/* Avoids the double rounding of parsing to double first. */
const char *decimal_parse_float(const char *begin, const char *end, float *value);

#ifdef __cplusplus
}
#endif
