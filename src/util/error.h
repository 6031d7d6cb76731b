/* Errors are returned to the caller as a message for the user; only main exits. */
#pragma once

#include <tracer.h>

typedef tracer_error Error;

[[gnu::format(printf, 2, 3)]]
/* Sets the message and returns false, for `return error_set(error, ...)`. The old message may be
 * one of the arguments, to add context to it. Control bytes are escaped. `error` may be
 * nullptr. */
bool error_set(Error *error, const char *format, ...);

bool error_set_out_of_memory(Error *error);

/* Replaces each byte of a C0 or C1 control, DEL or invalid UTF-8 with \xNN, which a terminal does
 * not interpret. Truncates `text` to `capacity` bytes, including the terminator. Idempotent. */
void escape_control_bytes(char *text, size_t capacity);
