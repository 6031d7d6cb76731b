#include "viewer/file_watch.h"

#include "util/clock.h"
#include "util/hash.h"
#include "util/string_view.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

static constexpr double POLL_SECONDS = 0.1;

static uint32_t hash_file_status(uint32_t hash, StringView name)
{
    char path[PATH_MAX];
    struct stat status = {};
    snprintf(path, sizeof path, "%.*s", (int)string_view_length(name), name.begin);
    stat(path, &status);
    const int64_t attributes[] = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                                  (int64_t)status.st_ino};
    return hash_bytes(hash, attributes, sizeof attributes);
}

bool file_watch_poll(FileWatch *watch, const char *path, const char *sources)
{
    if (clock_get_seconds() < watch->next_poll_time)
        return false;
    uint32_t hash = hash_file_status(0, string_view_make(path));
    for (StringView remaining = string_view_make(sources ? sources : "");
         !string_view_is_empty(remaining);)
        hash = hash_file_status(hash, string_view_split(&remaining, '\n'));
    bool has_changed =
        watch->next_poll_time > 0.0 && hash != watch->reported_hash && hash == watch->polled_hash;
    if (has_changed || watch->next_poll_time == 0.0)
        watch->reported_hash = hash;
    watch->polled_hash = hash;
    watch->next_poll_time = clock_get_seconds() + POLL_SECONDS;
    return has_changed;
}
