/* The request to stop early, which comes from a signal, the window or a stage that has failed. */
#ifndef HALO_CLI_STOP_H
#define HALO_CLI_STOP_H

#include <pthread.h>
#include <stdint.h>

/* Turns SIGINT, SIGTERM and SIGHUP into a request. A second Ctrl-C ends the process at once. */
void stop_install_handlers();

void stop_request();
bool stop_requested();
bool stop_was_signalled();

/* Microseconds since the request, or -1. */
int64_t stop_age();

/* Breaks a thread out of a blocking system call, so that FFmpeg looks at its interrupt callback. */
void stop_nudge(pthread_t thread);

#endif
