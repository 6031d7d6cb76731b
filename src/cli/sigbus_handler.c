#include "cli/sigbus_handler.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Reads a line without stdio, which is not async-signal-safe; keeps its first bytes. */
static bool read_line(int descriptor, char *line, size_t capacity)
{
    size_t length = 0;
    for (char c; read(descriptor, &c, 1) == 1 && c != '\n';)
        if (length + 1 < capacity)
            line[length++] = c;
    line[length] = '\0';
    return length > 0;
}

/* `line` is from /proc/self/maps. Only input files are shared and read-only, unlike libraries and
 * MPI's shared memory. Returns true if the access to `address` can be repeated. */
static bool replace_mapping(char *line, char *address)
{
    const uintptr_t begin = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);
    if ((uintptr_t)address < begin || (uintptr_t)address >= end)
        return false;
    if (strncmp(line, " r--s", strlen(" r--s")) == 0)
        return mmap(address - ((uintptr_t)address - begin), end - begin, PROT_READ,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    /* Another thread has already replaced it. */
    return strstr(line, " r--p 00000000 00:00 0 ") == line;
}

static void handle_sigbus(int number, siginfo_t *info, void *)
{
    const int saved_errno = errno;
    const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    bool is_handled = false;
    for (char line[128];
         !is_handled && info->si_code == BUS_ADRERR && read_line(maps, line, sizeof line);)
        is_handled = replace_mapping(line, info->si_addr);
    if (maps >= 0)
        close(maps);
    if (!is_handled) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved_errno;
}

void install_sigbus_handler()
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = handle_sigbus, .sa_flags = SA_SIGINFO},
              nullptr);
}
