#include "util/csv.h"

#include "util/csv_layout.h"
#include "util/format_float.h"
#include "util/path.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 32768, DECIMAL_PLACES = 6, DECIMAL_SCALE = 1000000 };

/* The state of the file before the append. */
typedef struct ExistingFile {
    off_t size;
    char head[HEAD_BYTES + 1];
    char last_byte;
} ExistingFile;

/* True if a spreadsheet would interpret `text` as a formula, a number or a date. */
static bool needs_text_prefix(const char *text)
{
    return strspn(text + strspn(text, " "), "=+-@\t\r") > 0 ||
           (isdigit((unsigned char)text[0]) && !text[strspn(text, "0123456789.,:/+-eE ")]);
}

static void write_cell(FILE *stream, const char *prefix, const char *text)
{
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, prefix);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
}

/* Formats with integers, so the result is locale-independent. */
static void write_decimal(FILE *stream, double value, const CsvLayout *layout)
{
    long long scaled = llround(value * DECIMAL_SCALE);
    long long integer = scaled / DECIMAL_SCALE, fraction = scaled % DECIMAL_SCALE;
    if (fraction == 0) {
        fprintf(stream, "%lld", integer);
        return;
    }
    const char *quote = layout->decimal_mark == layout->separator ? "\"" : "";
    fprintf(stream, "%s%lld%c%0*lld%s", quote, integer, layout->decimal_mark, DECIMAL_PLACES,
            fraction, quote);
}

static void write_float(FILE *stream, float value, const CsvLayout *layout)
{
    char text[MAX_FLOAT_CHARS + 1];
    *format_float_exact(text, value) = '\0';
    char *point = strchr(text, '.');
    if (point)
        *point = layout->decimal_mark;
    const char *quote = strchr(text, layout->separator) ? "\"" : "";
    fprintf(stream, "%s%s%s", quote, text, quote);
}

static void write_value(FILE *stream, const CsvField *field, const CsvLayout *layout)
{
    switch (field->kind) {
    case CSV_TEXT:
        write_cell(stream, needs_text_prefix(field->text) ? "'" : "", field->text);
        break;
    case CSV_INTEGER:
        fprintf(stream, "%" PRIu64, field->integer);
        break;
    case CSV_DECIMAL:
        write_decimal(stream, field->decimal, layout);
        break;
    case CSV_FLOAT:
        write_float(stream, field->real, layout);
        break;
    }
}

static void write_line(FILE *stream, const CsvLayout *layout, bool is_header)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const CsvField *field = layout->columns[i];
        if (i > 0)
            fputc(layout->separator, stream);
        if (field && is_header)
            fputs(field->column, stream);
        else if (field)
            write_value(stream, field, layout);
    }
    fputs(layout->line_end, stream);
}

void csv_write_row(FILE *stream, const CsvField *fields, size_t field_count, bool is_first)
{
    CsvLayout layout;
    csv_layout_read(&layout, "", fields, field_count, &(Error){});
    if (is_first)
        write_line(stream, &layout, true);
    write_line(stream, &layout, false);
}

/* Returns the text to append, which the caller frees, or nullptr if out of memory. */
static char *format_appended_text(const CsvLayout *layout, const ExistingFile *existing)
{
    char *text = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return nullptr;
    if (!layout->has_header)
        write_line(stream, layout, true);
    else if (existing->last_byte != '\n' && existing->last_byte != '\r')
        fputs(layout->line_end, stream);
    write_line(stream, layout, false);
    fclose(stream);
    return text;
}

static bool read_existing_file(int descriptor, ExistingFile *existing)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    existing->size = status.st_size;
    return existing->size == 0 ||
           (pread(descriptor, existing->head, HEAD_BYTES, 0) >= 0 &&
            pread(descriptor, &existing->last_byte, 1, existing->size - 1) >= 0);
}

/* Uses a single write unless the disk is full; the retry then sets errno. */
static bool write_all(int descriptor, const char *text)
{
    for (ssize_t written = 0; *text; text += written) {
        written = write(descriptor, text, strlen(text));
        if (written < 0)
            return false;
    }
    return true;
}

static bool append_to_locked_file(int descriptor, const char *path, const CsvField *fields,
                                  size_t field_count, Error *error)
{
    ExistingFile existing = {};
    CsvLayout layout;
    if (!read_existing_file(descriptor, &existing))
        return error_set_write_failed(error, path);
    if (existing.size > 0 && !existing.head[0])
        return error_set(error, "%s was left untouched: it is not UTF-8 text", path);
    if (!csv_layout_read(&layout, existing.head, fields, field_count, error))
        return error_set(error, "%s was left untouched: %s", path, error->message);
    char *text = format_appended_text(&layout, &existing);
    if (!text)
        return error_set_out_of_memory(error);
    bool ok = write_all(descriptor, text) || error_set_write_failed(error, path);
    if (!ok)
        (void)!ftruncate(descriptor, existing.size);
    free(text);
    return ok;
}

bool csv_append(const char *path, const CsvField *fields, size_t field_count, Error *error)
{
    int descriptor = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return error_set_write_failed(error, path);
    /* Some cluster file systems lack flock; one write per row still keeps rows intact there. */
    flock(descriptor, LOCK_EX);
    bool ok = append_to_locked_file(descriptor, path, fields, field_count, error);
    if (close(descriptor) != 0 && ok)
        return error_set_write_failed(error, path);
    return ok;
}
