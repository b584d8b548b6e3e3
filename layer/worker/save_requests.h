/*
 * Carries the program's own requests for a save to the flight recorder, and the outcome back. One
 * save answers all the requests that came before it began. Any thread may call, and the lock is
 * never held while a file is written.
 */
#pragma once

#include <stdatomic.h>

#include "common/os/save_channel.h"
#include "common/os/thread.h"

struct save_requests {
    /* Each is the number of a request, from 1. The program raises `requested` to make one. */
    _Atomic uint64_t requested;
    uint64_t accepted, answered;
    os_mutex lock; /* guards `answered` and the answer */
    bool is_saved;
    char text[SAVE_ANSWER_SIZE]; /* the path or the problem of the latest answer */
};

/* Whether this request has been answered. If so, gives the latest answer. */
bool save_requests_read(struct save_requests *requests, uint64_t request, bool *is_saved,
                        char text[SAVE_ANSWER_SIZE]);

/* For the worker. These two work like those of save_channel.h. */
bool save_requests_accept(struct save_requests *requests);
void save_requests_answer(struct save_requests *requests, bool is_saved, const char *text);
