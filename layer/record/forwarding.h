/*
 * Commands that the recorder has no interest in, such as vkCmdSetViewport, pass through the layer
 * only because a plain copy needs them; see plain_copy.h.
 *
 * Looking up the command buffer would cost every program some nanoseconds for each of them. So as
 * long as the process has one device and records no plain copy, a forwarder loads one pointer and
 * jumps to the next layer.
 */
#pragma once

#include "layer/device/device.h"

__attribute__((visibility("hidden"))) extern _Atomic(const struct device_dispatch *) sole_dispatch;

/*
 * The next layer's functions for any command buffer; NULL if the caller must find the recorder. It
 * needs no ordering: the program orders a command after the vkCreateDevice and the
 * vkBeginCommandBuffer that it depends on.
 */
static inline const struct device_dispatch *forwarding_shortcut(void)
{
    return atomic_load_explicit(&sole_dispatch, memory_order_relaxed);
}

/* Any thread may call these. */
void forwarding_add_device(struct device *device);
void forwarding_remove_device(struct device *device);
/* `change` is 1 when the recording of a plain copy begins, and -1 when it ends. */
void forwarding_count_copies(int change);
