#pragma once

/* Makes a file from file_map_on_demand read as zeros once an access passes its truncated end. The
 * load then fails with an error, and the outputs are finalized as after any other error. */
void install_sigbus_handler();
