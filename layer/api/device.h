/*
 * The API's state for one VkDevice. The first vktally_device_open() creates it, and it lasts until
 * vkDestroyDevice. It is the object behind a vktally_device.
 */
#pragma once

#include "common/os/gpu_clocks.h"
#include "common/os/thread.h"
#include "common/util/arena.h"
#include "common/util/memory.h"
#include "layer/api/handle.h"
#include "layer/api/snapshot_store.h"
#include "layer/device/device.h"

/* Memory that collect.c reuses from one submit to the next. All zeros is its initial state. */
struct collect_scratch {
    ARRAY(struct open_result) open;
    struct arena names;
};

struct api_device {
    struct handle handle;
    struct device *device;

    /* A copy of the device's catalog, with the same indices. Only this one gains the program's
     * formulas. Hold `names_lock` to find a counter by its name; see catalog_share(). */
    struct catalog *catalog;
    os_rwlock names_lock;
    /* The catalog also lists counters that this device lacks. The program sees only the offered
     * ones, numbered from 0; these arrays map between its numbers and the catalog's indices. */
    _Atomic uint32_t counter_count;
    uint32_t *index_of_number, *number_of_index;

    vktally_log_function log; /* see handle_set_log() */
    void *log_user;

    os_mutex lock; /* guards `clocks`, the creation of schedules, and changes of counters */
    struct gpu_clocks clocks;

    os_mutex collectors_lock; /* take it before a frame queue's lock */
    struct tag_collector *collectors;

    /* Guards `exclusive_submits` and the links between them. Take it before a result set's lock. */
    os_mutex exclusive_use_lock;
    struct submission *exclusive_submits; /* see submission.c */

    struct snapshot_store snapshots;
    struct collect_scratch scratch; /* used only by the worker */
};

/* Returns the counter with this public number, or logs UNKNOWN_COUNTER and returns NULL. */
const struct counter *api_device_counter(const struct api_device *api, uint32_t number);
/* Under `names_lock`. Logs and fails if the name is unknown or the device does not offer it. */
vktally_status api_device_find_counter(const struct api_device *api, const char *name,
                                       const struct counter **counter);
vktally_type api_type_of(const struct counter *counter);
/* What to tell a program that asks for shader counters on a device that does not offer them. */
const char *api_device_shader_advice(const struct api_device *api);
