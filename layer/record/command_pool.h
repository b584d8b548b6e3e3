/*
 * The program's command pools, which own its command buffers' recorders. The program synchronises
 * access to a pool and to all of its command buffers together.
 */
#pragma once

#include "layer/record/recorder.h"

struct command_pool {
    struct family *family;
    bool is_protected;
    struct recorder *recorders;
    VkCommandPool marker_pool; /* the layer never allocates from the program's own */
};

/* NULL when even the vital reserve is exhausted. */
struct command_pool *command_pool_create(struct device *device,
                                         const VkCommandPoolCreateInfo *info);
/* Takes a `struct command_pool`, or NULL. */
void command_pool_destroy(void *object);
void command_pool_reset(struct command_pool *pool);

bool command_pool_add(struct command_pool *pool, VkCommandBuffer handle, bool secondary);
/* Accepts NULL. Call it before the handle is freed. */
void command_pool_remove(struct recorder *r);

/* A secondary of the layer's own, or NULL. */
VkCommandBuffer command_pool_add_marker(struct command_pool *pool);
