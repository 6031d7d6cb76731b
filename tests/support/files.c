#include "support/support.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *temp_root;

const char *get_env_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

const char *get_program_path()
{
    return get_env_or("TRACER_PROGRAM", TRACER_PROGRAM);
}

const char *get_source_path(const char *relative)
{
    return format_text("%s/%s", get_env_or("TRACER_SOURCE_DIR", TRACER_SOURCE_DIR), relative);
}

const char *get_corpus_path(const char *relative)
{
    const char *corpus = get_source_path("../shared/corpus");
    if (!file_exists(corpus))
        skip_test("the third-party sample files are not in ../shared/corpus");
    return format_text("%s/%s", corpus, relative);
}

static const char *make_unique_directory(const char *parent)
{
    char *path = (char *)format_text("%s/tracer-test-XXXXXX", parent);
    if (!mkdtemp(path))
        fail_test("%s: %s", path, strerror(errno));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *ftw)
{
    (void)status, (void)type, (void)ftw;
    return remove(path);
}

static void remove_temp_root()
{
    nftw(temp_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *make_temp_path(const char *name)
{
    if (!temp_root) {
        temp_root = make_unique_directory(get_env_or("TMPDIR", P_tmpdir));
        assert_int_equal(atexit(remove_temp_root), 0);
    }
    return format_text("%s/%s", temp_root, name);
}

const char *make_temp_directory()
{
    make_temp_path("");
    return make_unique_directory(temp_root);
}

const char *write_temp_text(const char *name, const char *text)
{
    return write_temp_bytes(name, text, strlen(text));
}

const char *write_temp_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = make_temp_path(name);
    write_file(path, bytes, size);
    return path;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        fail_test("%s: %s", path, strerror(errno));
}

const char *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status))
        fail_test("%s: %s", path, strerror(errno));
    char *bytes = free_at_exit(calloc((size_t)status.st_size + 1, 1));
    size_t count = fread(bytes, 1, (size_t)status.st_size, file);
    assert_int_equal(fclose(file), 0);
    if (size)
        *size = count;
    return bytes;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
