/*
 * The description of a run, which a capture stores before its first record. It has all that a
 * reader needs to explain the numbers on another machine, with another release and without the
 * device.
 *
 * The writer accepts NULL for an empty text. The reader never gives NULL. Its texts may hold any
 * bytes, so escape them before showing them.
 */
#pragma once

#include <stdint.h>

#include "common/counters/catalog.h"
#include "common/model/events.h"

#define CAPTURE_QUEUES_MAX 1024
#define CAPTURE_SETTINGS_MAX 64
/* The longest text, in bytes, without its terminator. The writer truncates longer ones. */
#define CAPTURE_TEXT_MAX 4096

struct capture_queue {
    uint32_t family, index;
    uint32_t flags; /* the family's VkQueueFlags */
    uint32_t timestamp_bits;
    const char *name;
};

/* A setting as the user would type it. It is only shown, never interpreted. */
struct capture_setting {
    const char *name, *value;
};

/*
 * Where in the run a capture begins. All zeros is the start of the run.
 *
 * The reader may end frames by another rule than the layer did, so this has positions and not frame
 * numbers. From them the reader works out whether the first frame is complete, and when it began.
 * The first record of each queue must restate the labels that are open on it.
 */
struct capture_origin {
    uint64_t sequence;               /* of the capture's first record */
    struct frame_position position;  /* after all the calls before the capture */
    struct frame_position last_work; /* at which the last work before the capture ran */
    struct frame_position last_call; /* before the last of those calls */
    uint64_t last_call_ns;           /* when that call began, or 0 if that is not known */
};

struct capture_info {
    const char *program;
    uint32_t pid;
    uint64_t start_ns;         /* on CLOCK_MONOTONIC; the tool shows times relative to it */
    uint64_t start_unix_ns;    /* the same moment on the wall clock */
    const char *layer_version; /* the writer ignores this field and stores its own version */
    struct capture_origin origin;

    const char *device_name;
    uint32_t vendor_id, device_id;
    uint32_t device_type; /* VkPhysicalDeviceType */
    const char *driver_name, *driver_info;
    uint32_t driver_id; /* the VkDriverId, behind Venus that of the host; 0 if not known */
    uint32_t driver_version, api_version;
    uint32_t queue_count;
    const struct capture_queue *queues;

    enum detail detail;
    enum frame_end frame_end;
    const char *frame_label;          /* for FRAME_END_LABEL */
    bool counts_label_matches;        /* the positions count `frame_label` as a pattern too */
    uint32_t frame_window;            /* the N of `present:N`, or 0 */
    uint64_t first_frame, last_frame; /* the `frames` setting; all frames are 0 to UINT64_MAX */
    uint32_t draw_share_ppm;          /* the `draw_share` setting, in millionths */
    uint32_t budget_ppm;              /* the `budget` setting, in millionths; 0 for `off` */
    bool keeps_calls;                 /* the layer records calls and device memory */
    uint32_t setting_count;
    const struct capture_setting *settings;

    /* It includes the user's formulas. A column whose counter it does not offer is always absent.
     */
    const struct catalog *catalog;
    uint32_t column_count;
    const uint32_t *columns; /* the catalog indices of the counters that the user asked for */
    uint32_t pass_count;     /* the number of counter passes */
    /*
     * Set by the reader: bit N means that the capture does not store the enum cpu_counter N, whose
     * values are then absent. The writer stores all CPU counters that it knows.
     */
    uint32_t undeclared_cpu_counters;
};
