/*
 * Moves the program's calls from the device's log to the capture, with the names of their threads.
 * After each lot it states for which stretch of time the capture has all calls. A reader then knows
 * how far to read for a frame, and tells a frame without waits from one whose calls are missing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct capture_writer;
struct device;

struct call_writer {
    uint64_t kept_from_ns; /* every call that has returned since is in the log or the capture */
    bool was_sampling;
};

/*
 * Calls are thrown away while no frame is sampled, and if `writer` is NULL. Returns whether it
 * wrote any. `has_records` says that the capture has gained records since the last call.
 */
bool call_writer_run(struct call_writer *state, struct device *device,
                     struct capture_writer *writer, bool has_records);
