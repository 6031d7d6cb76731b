/* Readers for output files, independent of the code that writes them. */
#pragma once

#include "image/image.h"
#include "support/support.h"

/* Reads PNG or JPEG. The pixels from this and read_pfm_file are valid until exit. */
Image read_srgb_file(const char *path);
Image read_pfm_file(const char *path);

/* The file must have no quoted cells. Row 1 is the first after the header. */
const char *read_csv_cell(const char *path, int row, const char *column);

int count_lines(const char *text);
int count_files(const char *directory);

/* Simulates a full disk in this process and its children; 0 removes the limit. */
void limit_file_size(size_t bytes);
