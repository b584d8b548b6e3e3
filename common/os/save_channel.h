/*
 * Carries `vktally save PID` to a flight recorder, and its answer back, through a control file. The
 * layer's worker polls it, so it works whatever the program's own threads are doing.
 */
#pragma once

#include "common/os/control_file.h"

#define SAVE_ANSWER_SIZE (PATH_MAX + 256)

/* All zeros is one that nothing reaches. One thread at a time may use it. */
struct save_channel {
    struct control_file control;
};

/* Returns false, with errno set, if the tool will not be able to reach it. */
bool save_channel_init(struct save_channel *channel);
void save_channel_finish(struct save_channel *channel);
/* Tells the tool that requests are polled from now on. */
void save_channel_listen(struct save_channel *channel);
/* Returns whether there is a new request. It must be answered before the next is accepted. */
bool save_channel_accept(struct save_channel *channel);
/* Answers the accepted request, if there is one, with the capture's path or with a problem. */
void save_channel_answer(struct save_channel *channel, bool is_saved, const char *text);

enum save_result {
    SAVE_DONE,
    SAVE_FAILED,
    SAVE_TOO_EARLY,  /* the device has had no work */
    SAVE_UNANSWERED, /* the request was not accepted within some seconds */
    SAVE_ABANDONED,  /* the device or the process ended first */
};

/* `text` is the path for SAVE_DONE, and the problem for SAVE_FAILED. */
typedef void save_listener(enum save_result result, const char *text, void *context);

/*
 * For the tool: asks each flight recorder of a process in turn, and waits for its answer. Returns
 * their count, or -1 with errno set.
 */
int save_channel_ask_process(os_pid process, save_listener *listen, void *context);
/* The same, but only counts them. */
int save_channel_count_in_process(os_pid process);
