/* cmocka, and a way to run a test once on every back end and instruction set. */
#ifndef HALO_TESTS_TESTING_H
#define HALO_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <libavutil/lfg.h>
#include <libavutil/macros.h>

#include "halo.h"

struct device_test {
    const char *name;
    void (*run)(struct halo_device *device);
};

#define DEVICE_TEST(function) { #function, function }

/* A target that is absent is skipped, unless HALO_TEST_REQUIRE names it. HALO_TEST_ONLY is a
 * cmocka pattern for the tests to run, such as "cuda*". Returns the number that failed. */
int run_on_every_device(const char *group, const struct device_test *tests, size_t count);

/* Fails the test with the message, unless the status is HALO_OK. */
void assert_ok(int status, const struct halo_error *error);

[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

int random_between(AVLFG *random, int low, int high);
double random_real(AVLFG *random, double low, double high);
#define RANDOM_ELEMENT(random, array) (array)[random_between(random, 0, FF_ARRAY_ELEMS(array) - 1)]

#endif
