/*
 * The bytes of a capture that a pipe has not taken yet. They wait here, so that a slow reader does
 * not hold up the thread that collects results. A zeroed struct is an empty backlog.
 *
 * One thread at a time may use an object.
 */
#pragma once

#include "common/os/output.h"

struct backlog {
    struct backlog_block *oldest, *newest;
    uint64_t size;
};

void backlog_finish(struct backlog *backlog);

/*
 * Both write as much as the output takes without waiting. The second keeps the rest of `bytes`.
 * They return NULL, or what went wrong.
 */
const char *backlog_send(struct backlog *backlog, struct os_output *output);
const char *backlog_write(struct backlog *backlog, struct os_output *output, const void *bytes,
                          size_t size);
