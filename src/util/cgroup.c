#include "util/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number in column `column` (0 or 1) of the file's first line; 0 if there is none. */
static double read_number(const char *directory, const char *name, int column)
{
    char path[2 * PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0.0;
    const char *text = fgets(line, sizeof line, file);
    fclose(file);
    if (text && column > 0)
        text = strchr(text, ' ');
    return text ? strtod(text, nullptr) : 0.0;
}

/* In cores. An unlimited quota is "max" in v2 and -1 in v1. */
static double read_quota(const char *directory, bool is_v2)
{
    const double quota = read_number(directory, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const double period = read_number(directory, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2);
    return quota > 0.0 && period > 0.0 ? quota / period : INFINITY;
}

/* Skips missing directories: a container may mount its own cgroup as the root. */
static double find_min_quota(const char *mount_directory, const char *hierarchy, const char *cgroup)
{
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s/%s%s/", mount_directory, hierarchy, cgroup);
    const size_t root_length = strlen(mount_directory) + 1 + strlen(hierarchy);
    double quota = INFINITY;
    for (char *slash; (slash = strrchr(directory, '/')) && slash >= directory + root_length;) {
        *slash = '\0';
        quota = fmin(quota, read_quota(directory, !*hierarchy));
    }
    return quota;
}

static bool has_cpu_controller(const char *controllers)
{
    char list[PATH_MAX];
    snprintf(list, sizeof list, ",%s,", controllers);
    return strstr(list, ",cpu,");
}

int cgroup_read_core_limit(const char *membership_path, const char *mount_directory)
{
    FILE *file = fopen(membership_path, "re");
    if (!file)
        return INT_MAX;
    double quota = INT_MAX;
    /* Each line is ID:CONTROLLERS:PATH, with no controllers for v2. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *cursor = line;
        strsep(&cursor, ":");
        const char *controllers = strsep(&cursor, ":"), *cgroup = strsep(&cursor, "\n");
        if (!cgroup || (*controllers && !has_cpu_controller(controllers)))
            continue;
        quota = fmin(quota, find_min_quota(mount_directory, controllers, cgroup));
        if (*controllers) /* the mount point may have either name */
            quota = fmin(quota, find_min_quota(mount_directory, "cpu", cgroup));
    }
    fclose(file);
    return (int)ceil(quota);
}
