#include "tests/unit/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct target {
    const char *name;
    struct halo_device_params params;
} targets[] = {
    { "baseline", { .backend = "cpu", .isa = "baseline", .threads = 2 } },
    { "avx2", { .backend = "cpu", .isa = "avx2", .threads = 3 } },
    { "avx512", { .backend = "cpu", .isa = "avx512", .threads = 7 } },
    { "cuda", { .backend = "cuda" } },
    { "opencl", { .backend = "opencl" } },
};

struct case_on_target {
    char name[96];
    const struct device_test *test;
    const struct target *target;
    struct halo_device **device; /* shared by the target's tests, with its built kernels */
};

static void run_case(void **state)
{
    const struct case_on_target *c = *state;
    struct halo_error error;
    if (!*c->device && halo_device_open(c->device, &c->target->params, &error) < 0) {
        const char *required = getenv("HALO_TEST_REQUIRE");
        if (required && strstr(required, c->target->name))
            fail_msg("%s", error.message);
        skip();
    }
    c->test->run(*c->device);
}

int run_on_every_device(const char *group, const struct device_test *tests, size_t count)
{
    struct halo_device *devices[FF_ARRAY_ELEMS(targets)] = {};
    size_t total = count * FF_ARRAY_ELEMS(targets);
    struct case_on_target *cases = allocate(total, sizeof *cases);
    struct CMUnitTest *units = allocate(total, sizeof *units);
    for (size_t i = 0; i < total; i++) {
        struct case_on_target *c = &cases[i];
        *c = (struct case_on_target){ .test = &tests[i % count],
                                      .target = &targets[i / count],
                                      .device = &devices[i / count] };
        snprintf(c->name, sizeof c->name, "%s: %s", c->target->name, c->test->name);
        units[i] = (struct CMUnitTest){ c->name, run_case, .initial_state = c };
    }
    cmocka_set_test_filter(getenv("HALO_TEST_ONLY"));
    int failed = _cmocka_run_group_tests(group, units, total, nullptr, nullptr);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(targets); i++)
        halo_device_close(&devices[i]);
    free(units);
    free(cases);
    return failed;
}

void assert_ok(int status, const struct halo_error *error)
{
    if (status != HALO_OK)
        fail_msg("status %d: %s", status, status == HALO_AGAIN ? "again" : error->message);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(FFMAX(count, 1), size);
    if (!memory)
        abort();
    return memory;
}

int random_between(AVLFG *random, int low, int high)
{
    return low + av_lfg_get(random) % (high - low + 1);
}

double random_real(AVLFG *random, double low, double high)
{
    return low + (high - low) * av_lfg_get(random) / UINT32_MAX;
}
