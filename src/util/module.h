/* Modules hold the code that links optional libraries, so that tracer starts without those. */
#pragma once

#include "util/error.h"

/* Loads tracer-NAME.so, built or installed with this code, and returns the address of its symbol
 * `tracer_module`, a table of functions. nullptr on failure. Modules are never unloaded. */
const void *module_load(const char *name, Error *error);
