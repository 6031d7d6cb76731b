/* CPU quotas, read from mock cgroup file systems. */
#include "support/support.h"
#include "util/cgroup.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* `files` alternates relative paths and their contents. */
static int read_mock_limit(const char *membership, const char *const *files)
{
    const char *root = make_temp_directory();
    for (; *files; files += 2) {
        for (const char *slash = *files; (slash = strchr(slash + 1, '/'));)
            mkdir(format_text("%s/%.*s", root, (int)(slash - *files), *files), S_IRWXU);
        write_file(format_text("%s/%s", root, files[0]), files[1], strlen(files[1]));
    }
    return cgroup_read_core_limit(write_temp_text("cgroup", membership), root);
}

static void v2_limit_is_minimum_along_path_rounded_up(void **)
{
    assert_int_equal(read_mock_limit("0::/\n", ARGV("cpu.max", "50000 100000\n")), 1);
    const char *const *files = ARGV("cpu.max", "800000 100000\n", "a/cpu.max", "125000 50000\n",
                                    "a/b/cpu.max", "max 100000\n", "a/b/c/cpu.max",
                                    "400000 100000\n", "a/sibling/cpu.max", "100000 100000\n");
    assert_int_equal(read_mock_limit("0::/a/b/c\n", files), 3);
    assert_int_equal(read_mock_limit("0::/a/sibling\n", files), 1);
    assert_int_equal(read_mock_limit("0::/unmounted/path\n", files), 8);
}

static void v1_limit_comes_from_cpu_controller(void **)
{
    const char *membership = "5:cpuset:/other\n4:cpu,cpuacct:/job/step\n0::/\n";
    for (const char *const *mount = ARGV("cpu", "cpu,cpuacct"); *mount; mount++) {
        const char *const *files = ARGV(format_text("%s/job/step/cpu.cfs_quota_us", *mount), "-1\n",
                                        format_text("%s/job/step/cpu.cfs_period_us", *mount),
                                        "100000\n", format_text("%s/job/cpu.cfs_quota_us", *mount),
                                        "200000\n", format_text("%s/job/cpu.cfs_period_us", *mount),
                                        "100000\n", "cpu/other/cpu.cfs_quota_us", "100000\n",
                                        "cpu/other/cpu.cfs_period_us", "100000\n");
        assert_int_equal(read_mock_limit(membership, files), 2);
    }
}

static void missing_or_malformed_files_give_no_limit(void **)
{
    assert_int_equal(cgroup_read_core_limit(make_temp_path("absent"), make_temp_directory()),
                     INT_MAX);
    assert_int_equal(read_mock_limit("no colons\n", ARGV("cpu.max", "1 1\n")), INT_MAX);
    for (const char *const *text = ARGV("max 100000\n", "", "5", "5 0\n"); *text; text++)
        assert_int_equal(read_mock_limit("0::/\n", ARGV("cpu.max", *text)), INT_MAX);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v2_limit_is_minimum_along_path_rounded_up),
        cmocka_unit_test(v1_limit_comes_from_cpu_controller),
        cmocka_unit_test(missing_or_malformed_files_give_no_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
