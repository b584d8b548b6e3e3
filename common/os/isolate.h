/*
 * Runs a function in a copy of the process, for a library that may crash or hang on its input.
 * For the tool only, from its only thread.
 */
#pragma once

#include "common/os/file.h"

struct os_isolated_work {
    /* Runs in the copy, which has no standard error and dumps no core. */
    void (*run)(void *context, os_file out);
    /* Runs in the caller, for each piece of what `run` wrote. */
    void (*receive)(void *context, const void *bytes, size_t size);
    void *context;
    unsigned seconds; /* after which the copy is ended */
};

/*
 * Returns when the copy has ended, or false with errno set if it did not start. Only its output
 * tells whether it finished.
 */
bool os_isolate(const struct os_isolated_work *work);
