#ifndef HALO_CORE_ERROR_H
#define HALO_CORE_ERROR_H

#include "halo.h"

/* Writes the message, unless `error` is nullptr. The arguments may point into the old message. */
[[gnu::format(printf, 2, 3)]] void error_describe(struct halo_error *error, const char *format,
                                                  ...);

/* For `return FAILURE(...)`. A macro, so that analysers see which status comes back. */
#define FAILURE(error, status, ...) (error_describe(error, __VA_ARGS__), (status))
#define OUT_OF_MEMORY(error) FAILURE(error, HALO_NO_MEMORY, "out of memory")

#endif
