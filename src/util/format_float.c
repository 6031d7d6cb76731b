#include "util/format_float.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_COUNT = 9, MIN_FIXED_EXPONENT = -4, MIN_POWER = -30 };

/* Double rounding error is far too small to affect the round trip. */
static uint64_t scale_to_digits(double magnitude, int exponent)
{
    static const double UNITS[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    static const double TENS[] = {1e-30, 1e-20, 1e-10, 1e0, 1e10, 1e20, 1e30, 1e40, 1e50};
    int power = DIGIT_COUNT - 1 - exponent - MIN_POWER;
    return (uint64_t)llrint(magnitude * TENS[power / 10] * UNITS[power % 10]);
}

/* `magnitude` must be finite and > 0. Returns the decimal exponent of the first digit. */
static int compute_digits(double magnitude, char digits[DIGIT_COUNT])
{
    int exponent = (int)floor(ilogb(magnitude) * (M_LN2 / M_LN10)); /* exact, or one too low */
    uint64_t significand = scale_to_digits(magnitude, exponent);
    if (significand >= 1000000000)
        significand = scale_to_digits(magnitude, ++exponent);
    for (int i = DIGIT_COUNT; i-- > 0; significand /= 10)
        digits[i] = (char)('0' + significand % 10);
    return exponent;
}

static char *write_digits(char *text, const char digits[DIGIT_COUNT], int integer_digits)
{
    int count = DIGIT_COUNT;
    while (count > integer_digits && digits[count - 1] == '0')
        count--;
    for (int i = 0; i < count; i++) {
        if (i > 0 && i == integer_digits)
            *text++ = '.';
        *text++ = digits[i];
    }
    return text;
}

char *format_float_exact(char *text, float value)
{
    if (isnan(value))
        return mempcpy(text, "nan", 3);
    if (signbit(value))
        *text++ = '-';
    if (isinf(value))
        return mempcpy(text, "inf", 3);
    if (value == 0.0f)
        return mempcpy(text, "0", 1);

    char digits[DIGIT_COUNT];
    int exponent = compute_digits(fabsf(value), digits);
    if (exponent >= 0 && exponent < DIGIT_COUNT)
        return write_digits(text, digits, exponent + 1);
    if (exponent < 0 && exponent >= MIN_FIXED_EXPONENT)
        return write_digits(mempcpy(text, "0.000", (size_t)(1 - exponent)), digits, 0);
    text = mempcpy(write_digits(text, digits, 1), exponent < 0 ? "e-" : "e+", 2);
    *text++ = (char)('0' + abs(exponent) / 10);
    *text++ = (char)('0' + abs(exponent) % 10);
    return text;
}
