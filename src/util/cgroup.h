/* The CPU quota that a container or a service manager imposes on this process. */
#pragma once

/* The smallest cgroup v1 or v2 quota on the path from the process's cgroup to the root, rounded up
 * to whole cores; INT_MAX if there is none. `membership_path` is normally /proc/self/cgroup and
 * `mount_directory` /sys/fs/cgroup. */
int cgroup_read_core_limit(const char *membership_path, const char *mount_directory);
