#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence at `text` (RFC 3629); 0 for none or a control. */
static size_t get_printable_length(const unsigned char *text)
{
    const unsigned lead = text[0];
    if (lead < 0xc2 || lead > 0xf4)
        return lead >= 0x20 && lead < 0x7f;
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    unsigned code_point = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (text[i] & 0x3fU);
    }
    static const unsigned min_code_points[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    return code_point >= min_code_points[length] && code_point <= 0x10ffff && !is_surrogate ? length
                                                                                            : 0;
}

void escape_control_bytes(char *text, size_t capacity)
{
    enum { ESCAPE_LENGTH = 4 };
    for (size_t i = 0; text[i];) {
        const size_t length = get_printable_length((const unsigned char *)text + i);
        if (length > 0) {
            i += length;
        } else if (i + ESCAPE_LENGTH >= capacity) {
            text[i] = '\0';
        } else {
            char escape[ESCAPE_LENGTH + 1];
            snprintf(escape, sizeof escape, "\\x%02x", (unsigned char)text[i]);
            const size_t tail_length = strnlen(text + i + 1, capacity - 1 - i - ESCAPE_LENGTH);
            memmove(text + i + ESCAPE_LENGTH, text + i + 1, tail_length);
            text[i + ESCAPE_LENGTH + tail_length] = '\0';
            memcpy(text + i, escape, ESCAPE_LENGTH);
        }
    }
}

bool error_set(Error *error, const char *format, ...)
{
    if (!error)
        return false;
    Error formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    escape_control_bytes(formatted.message, sizeof formatted.message);
    *error = formatted;
    return false;
}

bool error_set_out_of_memory(Error *error)
{
    return error_set(error, "out of memory");
}
