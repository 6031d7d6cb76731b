#include "util/decimal.h"

#include <fast_float/fast_float.h>

template <typename T> static const char *parse(const char *begin, const char *end, T *value)
{
    bool has_plus = end - begin > 1 && begin[0] == '+' && begin[1] != '-';
    auto result = fast_float::from_chars(has_plus ? begin + 1 : begin, end, *value);
    return result.ec == std::errc::invalid_argument ? begin : result.ptr;
}

const char *decimal_parse(const char *begin, const char *end, double *value)
{
    return parse(begin, end, value);
}

const char *decimal_parse_float(const char *begin, const char *end, float *value)
{
    return parse(begin, end, value);
}
