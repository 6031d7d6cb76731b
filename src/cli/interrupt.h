/* Ctrl-C, SIGTERM and SIGHUP. */
#pragma once

#include <stdatomic.h>

/* From now on the first signal only sets a flag, and the next terminates the process. */
void interrupt_install_handler();

const atomic_bool *interrupt_get_flag();

/* While enabled, an earlier or new signal kills the process after two seconds. Enable it around
 * writes that may block and cannot be cancelled, once the outputs are complete. */
void interrupt_set_exit_timeout(bool is_enabled);
