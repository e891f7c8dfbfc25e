#include "cli/stop.h"

#include <signal.h>
#include <stdatomic.h>

#include <libavutil/time.h>

#include "io/timing.h"

/* Some launchers signal both the process and its group, which is still one request. */
static constexpr int64_t SAME_REQUEST = 200 * MILLISECOND;

static _Atomic int64_t requested_at;
static atomic_bool signalled;

void stop_request()
{
    int64_t never = 0;
    atomic_compare_exchange_strong(&requested_at, &never, av_gettime_relative());
}

bool stop_requested()
{
    return requested_at;
}

bool stop_was_signalled()
{
    return signalled;
}

int64_t stop_age()
{
    return requested_at ? av_gettime_relative() - requested_at : -1;
}

static void on_signal(int number)
{
    if (number == SIGUSR1)
        return;
    if (number == SIGINT && signalled && stop_age() > SAME_REQUEST) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    signalled = true;
    stop_request();
}

void stop_install_handlers()
{
    /* Without SA_RESTART, so that a signal ends a blocking call. */
    const struct sigaction action = { .sa_handler = on_signal };
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGUSR1, &action, nullptr);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup asks for it to be ignored */
        sigaction(SIGHUP, &action, nullptr);

    /* A closed pipe or a file size limit then shows as a write that fails. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void stop_nudge(pthread_t thread)
{
    pthread_kill(thread, SIGUSR1);
}
