#include "sequence/warning_log.h"

#include "util/error.h"
#include "util/hash.h"
#include "util/string_view.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t hash_without_digits(const char *line, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        if (!isdigit((unsigned char)line[i]))
            hash = hash_bytes(hash, &line[i], 1);
    return hash;
}

static bool has_hash(const uint32_t *hashes, size_t count, uint32_t hash)
{
    for (size_t i = 0; i < count; i++)
        if (hashes[i] == hash)
            return true;
    return false;
}

char *warning_log_select_new(WarningLog *log, const char *warnings)
{
    char *result = warnings ? malloc(strlen(warnings) + 1) : nullptr, *end = result;
    if (!result)
        return nullptr;
    const size_t earlier_count = log->count;
    for (const char *line = warnings; *line;) {
        size_t length = strcspn(line, "\n");
        const uint32_t hash = hash_without_digits(line, length);
        length += line[length] == '\n';
        if (!has_hash(log->hashes, earlier_count, hash))
            end = mempcpy(end, line, length);
        if (log->count < WARNING_LOG_CAPACITY && !has_hash(log->hashes, log->count, hash))
            log->hashes[log->count++] = hash;
        line += length;
    }
    *end = '\0';
    return result;
}

void report_warning_lines(const char *warnings, tracer_message_callback *callback, void *context)
{
    for (StringView remaining = string_view_make(warnings ? warnings : "");
         !string_view_is_empty(remaining);) {
        const StringView line = string_view_split(&remaining, '\n');
        char message[2 * PATH_MAX];
        snprintf(message, sizeof message, "%.*s", (int)string_view_length(line), line.begin);
        escape_control_bytes(message, sizeof message);
        callback(context, TRACER_WARNING, message);
    }
}
