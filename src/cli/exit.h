#pragma once

/* CUDA takes longer to initialise and shut down than many renders do, so the process exits without
 * waiting for it. Only a build with a leak checker frees everything first. */
#if defined(__SANITIZE_ADDRESS__)
#define CLEAN_UP_AT_EXIT 1
#elif defined(__has_feature)
#define CLEAN_UP_AT_EXIT __has_feature(address_sanitizer)
#else
#define CLEAN_UP_AT_EXIT 0
#endif
