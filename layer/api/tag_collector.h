/* The object behind a vktally_collector. tag.c records its tags, and frame_view.c reads them. */
#pragma once

#include "layer/api/counter_config.h"
#include "layer/api/frame_queue.h"

struct recorder;

struct tag_collector {
    struct counter_config config;
    struct tag_collector *next; /* of the device */
    struct frame_queue *frames;
    struct tag_table *tags; /* those of `frames` */
    vktally_repeats repeats;
    struct frame_view *view;         /* NULL until vktally_frame_latest() finds a finished frame */
    VkAllocationCallbacks allocator; /* all zeros selects the layer's heap */
};

static inline const struct api_device *tag_collector_api(const struct tag_collector *collector)
{
    return collector->config.handle.api;
}

/*
 * Returns zeroed memory from the program's allocator, or NULL. Call these two only during one of
 * the program's calls, never on the worker.
 */
void *tag_collector_alloc(const VkAllocationCallbacks *allocator, size_t size);
void tag_collector_free(const VkAllocationCallbacks *allocator, void *block);

/* Logs and fails unless the collector is at this stage of a frame. */
vktally_status tag_collector_check_stage(const struct tag_collector *collector,
                                         enum frame_stage stage);
/* The passes of the open frame. It has one even if no counter is enabled. */
uint32_t tag_collector_pass_count(const struct tag_collector *collector);

/* A member of `api_callbacks`; see layer/record/api_callbacks.h. */
void api_secondary_begin(struct recorder *r);
