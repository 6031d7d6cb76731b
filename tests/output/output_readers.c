#include "output/output_readers.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#ifndef __clang_analyzer__
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#endif
#pragma GCC diagnostic ignored "-Wunused-function"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow" /* inside stb */
#endif
#include <stb_image.h>

Image read_srgb_file(const char *path)
{
    int width = 0, height = 0, channels = 0;
    uint8_t *pixels = stbi_load(path, &width, &height, &channels, 3);
    if (!pixels)
        fail_test("cannot read %s: %s", path, stbi_failure_reason());
    return (Image){(uint32_t)width, (uint32_t)height, .srgb = free_at_exit(pixels)};
}

Image read_pfm_file(const char *path)
{
    size_t size = 0;
    const char *file = read_file(path, &size);
    assert_memory_equal(file, "PF\n", 3);
    char *rest = nullptr;
    Image image = {.width = (uint32_t)strtoul(file + 3, &rest, 10)};
    image.height = (uint32_t)strtoul(rest, &rest, 10);
    assert_memory_equal(rest, "\n-1.0\n", 6);
    size_t row_bytes = 3 * sizeof(float) * image.width;
    assert_ptr_equal(rest + 6 + row_bytes * image.height, file + size);
    image.linear = free_at_exit(malloc(size));
    for (size_t y = 0; y < image.height; y++)
        memcpy(image.linear + 3 * y * image.width, file + size - (y + 1) * row_bytes, row_bytes);
    return image;
}

/* Returns nullptr if `index` is out of range. */
static const char *get_nth_field(const char *text, int index, const char *separator)
{
    for (; index > 0; index--) {
        text = strstr(text, separator);
        if (!text++)
            return nullptr;
    }
    return format_text("%.*s", (int)strcspn(text, separator), text);
}

const char *read_csv_cell(const char *path, int row, const char *column)
{
    const char *file = read_file(path, nullptr);
    const char *header = get_nth_field(file, 0, "\n"), *line = get_nth_field(file, row, "\n"),
               *name = nullptr;
    for (int i = 0; line && (name = get_nth_field(header, i, ",")); i++)
        if (strcmp(name, column) == 0)
            return get_nth_field(line, i, ",");
    fail_test("no '%s' in row %d of:\n%s", column, row, file);
}

int count_lines(const char *text)
{
    int line_count = 0;
    for (; *text; text++)
        line_count += *text == '\n';
    return line_count;
}

int count_files(const char *directory)
{
    DIR *stream = opendir(directory);
    if (!stream)
        fail_test("cannot list %s", directory);
    int entry_count = 0;
    while (readdir(stream))
        entry_count++;
    closedir(stream);
    return entry_count - 2; /* . and .. */
}

void limit_file_size(size_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes ? bytes : limit.rlim_max;
    signal(SIGXFSZ, bytes ? SIG_IGN : SIG_DFL);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}
