#include "sequence/frame_pattern.h"

#include "util/path.h"

#include <stdio.h>
#include <string.h>

FrameNumberField frame_pattern_find_field(const char *pattern)
{
    for (const char *percent = path_get_basename(pattern); (percent = strchr(percent, '%'));
         percent++) {
        size_t start = (size_t)(percent - pattern);
        if (percent[1] == 'd')
            return (FrameNumberField){start, strlen("%d"), 1};
        if (percent[1] == '0' && percent[2] >= '1' && percent[2] <= '9' && percent[3] == 'd')
            return (FrameNumberField){start, strlen("%04d"), percent[2] - '0'};
    }
    return (FrameNumberField){};
}

bool frame_pattern_format(const char *pattern, FrameNumberField field, uint32_t frame,
                          char path[PATH_MAX])
{
    if (field.length == 0)
        return snprintf(path, PATH_MAX, "%s", pattern) < PATH_MAX;
    return snprintf(path, PATH_MAX, "%.*s%0*u%s", (int)field.start, pattern, field.min_digits,
                    frame, pattern + field.start + field.length) < PATH_MAX;
}
