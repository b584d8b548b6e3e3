/* How far a capture has been read, and what was wrong with it. */
#pragma once

#include "common/model/events.h"

#define CAPTURE_MESSAGE_SIZE 640

/* Why a capture could not be opened. */
enum capture_fault {
    CAPTURE_FAULT_UNREADABLE, /* any reason but those below; the message says which */
    CAPTURE_FAULT_EMPTY,      /* the file ends before the description of the run does */
    CAPTURE_FAULT_OPTION,     /* the caller gave a bad formula or counter name */
};

struct capture_error {
    enum capture_fault fault;
    char message[CAPTURE_MESSAGE_SIZE]; /* one line, without the file's name */
};

enum capture_state {
    CAPTURE_READING,
    CAPTURE_CLOSED,  /* read up to the end chunk, which the layer writes last */
    CAPTURE_GROWING, /* read to the end of the file, which a process is still writing */
    CAPTURE_STOPPED, /* closed before the run ended, for lack of room */
    CAPTURE_CUT,     /* there is no end chunk: the program was killed, or the disk was full */
    CAPTURE_DAMAGED, /* read up to a damaged, missing or misplaced chunk */
    CAPTURE_FAILED,  /* the reader ran out of memory or met a system error */
};

/* The things that a newer release may write, and that this one then skips. */
enum unknown_content {
    UNKNOWN_CHUNKS = 1 << 0,
    UNKNOWN_RUN_DETAILS = 1 << 1, /* items and enum values in the description of the run */
    UNKNOWN_COUNTERS = 1 << 2,
    UNKNOWN_RECORDS = 1 << 3,
    UNKNOWN_EVENTS = 1 << 4,
    UNKNOWN_KINDS = 1 << 5,
    UNKNOWN_FLAGS = 1 << 6,
    UNKNOWN_ATTRIBUTES = 1 << 7,
    UNKNOWN_OBJECTS = 1 << 8,
};

struct capture_status {
    enum capture_state state;
    char message[CAPTURE_MESSAGE_SIZE]; /* one line, for the states after CAPTURE_CLOSED */
    uint64_t bytes_read, bytes_total;
    uint32_t unknown; /* enum unknown_content: what has been skipped so far */
    uint64_t
        lost_records;  /* calls whose records are missing, or came too late to be put in order */
    bool dropped_work; /* the layer dropped submits, and perhaps whole frames */
    bool has_cost;
    struct layer_cost cost; /* the latest that has been read */
};

/* Writes a list such as "records, flags" for a mask of enum unknown_content. */
void unknown_content_text(uint32_t unknown, char text[CAPTURE_MESSAGE_SIZE]);

/* Both fill `error`, which may be NULL, and return false. */
bool capture_fail(struct capture_error *error, enum capture_fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool capture_fail_memory(struct capture_error *error);
