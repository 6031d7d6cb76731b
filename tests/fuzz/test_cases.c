/* The fuzzer's seed corpus and regression inputs. */
#include "fuzz_dispatch.h"
#include "support/support.h"

#include <glob.h>
#include <string.h>

static void fuzz_corpus_loads_valid_data_or_is_rejected(void **)
{
    glob_t matches;
    assert_int_equal(glob(get_source_path("tests/fuzz/cases/*"), 0, nullptr, &matches), 0);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        size_t size = 0;
        const char *bytes = read_file(matches.gl_pathv[i], &size);
        if (!fuzz_file(write_temp_bytes(strrchr(matches.gl_pathv[i], '/') + 1, bytes, size)))
            fail_test("%s", matches.gl_pathv[i]);
    }
    globfree(&matches);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fuzz_corpus_loads_valid_data_or_is_rejected)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
