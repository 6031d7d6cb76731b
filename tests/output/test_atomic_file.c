#include "output/output_readers.h"
#include "util/atomic_file.h"
#include "util/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_atomically(const char *path, const char *text)
{
    Error error;
    AtomicFile file;
    assert_true(atomic_file_check_writable(path, &error));
    assert_true(atomic_file_open(&file, path, &error));
    fputs(text, file.stream);
    assert_true(atomic_file_commit(&file, &error));
}

static mode_t get_file_mode(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static void atomic_file_preserves_existing_file_until_commit(void **)
{
    const char *path = write_temp_text("kept", "earlier");
    Error error;
    AtomicFile file;
    assert_true(atomic_file_open(&file, path, &error));
    fputs("later", file.stream);
    fflush(file.stream);
    assert_string_equal(read_file(path, nullptr), "earlier");
    assert_true(atomic_file_commit(&file, &error));
    assert_string_equal(read_file(path, nullptr), "later");
}

static void atomic_file_check_leaves_no_files(void **)
{
    const char *directory = make_temp_directory();
    Error error;
    assert_true(atomic_file_check_writable(format_text("%s/new", directory), &error));
    assert_int_equal(count_files(directory), 0);
}

static void atomic_file_applies_umask_or_preserves_existing_mode(void **)
{
    const char *path = make_temp_path("modes");
    mode_t mask = umask(027);
    write_atomically(path, "new");
    assert_int_equal(get_file_mode(path) & ACCESSPERMS, 0640);
    chmod(path, 0606);
    write_atomically(path, "replaced");
    assert_int_equal(get_file_mode(path) & ACCESSPERMS, 0606);
    umask(mask);
}

static void atomic_file_follows_symlinks_including_dangling(void **)
{
    assert_int_equal(symlink("inner", make_temp_path("outer")), 0);
    assert_int_equal(symlink(make_temp_path("target"), make_temp_path("inner")), 0);
    for (const char *const *text = ARGV("created", "replaced"); *text; text++) {
        write_atomically(make_temp_path("outer"), *text);
        assert_true(S_ISLNK(get_file_mode(make_temp_path("outer"))));
        assert_true(S_ISLNK(get_file_mode(make_temp_path("inner"))));
        assert_string_equal(read_file(make_temp_path("target"), nullptr), *text);
    }
}

static void atomic_file_writes_to_fifo_without_replacing_it(void **)
{
    const char *path = make_temp_path("pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    write_atomically(path, "piped");
    char received[16] = "";
    assert_int_equal(read(reader, received, sizeof received), 5);
    close(reader);
    assert_string_equal(received, "piped");
    assert_true(S_ISFIFO(get_file_mode(path)));
}

static void atomic_file_with_max_length_name_succeeds(void **)
{
    write_atomically(make_temp_path(format_text("%0*d", NAME_MAX, 1)), "long");
}

static void atomic_file_unwritable_path_is_named_in_error(void **)
{
    assert_int_equal(symlink("loop", make_temp_path("loop")), 0);
    const char *const *paths =
        ARGV(make_temp_directory(), make_temp_path("missing/a"), make_temp_path("loop"),
             format_text("%s/a", write_temp_text("plain", "")),
             make_temp_path(format_text("%0*d", NAME_MAX + 1, 1)));
    for (; *paths; paths++) {
        Error error;
        assert_false(atomic_file_check_writable(*paths, &error));
        assert_contains(error.message, *paths);
    }
}

static void atomic_file_check_rejects_read_only_file(void **)
{
    const char *directory = make_temp_directory(), *path = format_text("%s/locked", directory);
    write_file(path, "", 0);
    chmod(path, 0444);
    chmod(directory, 0777);
    pid_t child = fork();
    if (child == 0) {
        enum { NOBODY_UID = 65534 }; /* root bypasses permission checks */
        Error error;
        bool setup_ok = chdir(directory) == 0 && (getuid() != 0 || setuid(NOBODY_UID) == 0);
        _exit(!setup_ok || !atomic_file_check_writable("other", &error) ||
              atomic_file_check_writable("locked", &error));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void path_is_same_file_detects_links_and_aliases(void **)
{
    const char *file = write_temp_text("file", "");
    assert_int_equal(symlink(file, make_temp_path("soft")), 0);
    assert_int_equal(link(file, make_temp_path("hard")), 0);
    assert_true(path_is_same_file(file, make_temp_path("soft")));
    assert_true(path_is_same_file(file, make_temp_path("hard")));
    assert_true(path_is_same_file(make_temp_path("nonexistent"), make_temp_path("./nonexistent")));
    assert_false(path_is_same_file(file, write_temp_text("another", "")));
    assert_false(path_is_same_file(make_temp_path("nonexistent"), file));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atomic_file_preserves_existing_file_until_commit),
        cmocka_unit_test(atomic_file_check_leaves_no_files),
        cmocka_unit_test(atomic_file_applies_umask_or_preserves_existing_mode),
        cmocka_unit_test(atomic_file_follows_symlinks_including_dangling),
        cmocka_unit_test(atomic_file_writes_to_fifo_without_replacing_it),
        cmocka_unit_test(atomic_file_with_max_length_name_succeeds),
        cmocka_unit_test(atomic_file_unwritable_path_is_named_in_error),
        cmocka_unit_test(atomic_file_check_rejects_read_only_file),
        cmocka_unit_test(path_is_same_file_detects_links_and_aliases),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
