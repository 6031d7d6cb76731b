/* Round-trip float formatting, locale-independent and many times faster than printf. */
#pragma once

enum { MAX_FLOAT_CHARS = sizeof "-0.000123456789" - 1 };

/* Writes nine significant digits, like "%.9g". Returns the end; does not null-terminate. */
char *format_float_exact(char *text, float value);
