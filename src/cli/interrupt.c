#include "cli/interrupt.h"

#include "util/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

/* timeout(1) and similar tools signal the process and then its group, which counts as one
 * request. */
static constexpr double DEBOUNCE_SECONDS = 0.1;

enum { EXIT_TIMEOUT_SECONDS = 2 };

static _Atomic double first_signal_time;
static atomic_bool is_requested, has_exit_timeout;

static void handle_signal(int signal_number)
{
    double now = clock_get_seconds(), first = 0.0;
    if (atomic_compare_exchange_strong(&first_signal_time, &first, now)) {
        is_requested = true;
        if (has_exit_timeout)
            alarm(EXIT_TIMEOUT_SECONDS);
        return;
    }
    /* The kernel, the shell and the service manager may each send SIGHUP for one hangup. */
    if (signal_number != SIGHUP && now - first > DEBOUNCE_SECONDS) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void interrupt_install_handler()
{
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    struct sigaction hangup_action;
    if (sigaction(SIGHUP, nullptr, &hangup_action) == 0 && hangup_action.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, nullptr); /* unless started by nohup */
}

void interrupt_set_exit_timeout(bool is_enabled)
{
    has_exit_timeout = is_enabled;
    alarm(is_enabled && is_requested ? EXIT_TIMEOUT_SECONDS : 0);
}

const atomic_bool *interrupt_get_flag()
{
    return &is_requested;
}
