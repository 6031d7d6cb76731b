#include "sequence/warning_log.h"
#include "support/support.h"

static const char *select_new(WarningLog *log, const char *warnings)
{
    return free_at_exit(warning_log_select_new(log, warnings));
}

static void warning_of_earlier_frame_is_omitted(void **)
{
    WarningLog log = {};
    assert_null(warning_log_select_new(&log, nullptr));
    assert_string_equal(select_new(&log, "no bonds\n"), "no bonds\n");
    assert_string_equal(select_new(&log, "no bonds\ntruncated"), "truncated");
    assert_string_equal(select_new(&log, "truncated\nno bonds"), "");
}

static void warnings_differing_in_digits_are_distinct_only_within_frame(void **)
{
    WarningLog log = {};
    assert_string_equal(select_new(&log, "no 1.png\nno 2.png\n"), "no 1.png\nno 2.png\n");
    assert_string_equal(select_new(&log, "no 31.png\n"), "");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warning_of_earlier_frame_is_omitted),
        cmocka_unit_test(warnings_differing_in_digits_are_distinct_only_within_frame),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
