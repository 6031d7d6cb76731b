#pragma once

/* Passes a file to the parser for its extension. Returns false if the parser rejects it without
 * naming the file, or produces an invalid scene. */
bool fuzz_file(const char *path);
