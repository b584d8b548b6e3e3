/*
 * Commands that are newer than both the build's headers and layer/newer_vulkan.txt.
 *
 * Unless its name shows that it only sets state, such a command may be a draw that forbids the
 * active query, or may end a render pass. The layer must stop sampling before it.
 *
 * The command gets a wrapper that tells the recorder, so only the command buffers that call it lose
 * detail. If there is no wrapper for it, every command buffer of the device does.
 *
 * No such command, not even one that sets state, can be passed on twice. A secondary that calls one
 * loses its plain copy.
 */
#pragma once

#include "layer/device/vulkan.h"

struct device;

/*
 * Returns the function that the program should call. `next` is the next layer's function of that
 * name.
 */
PFN_vkVoidFunction unknown_wrap(struct device *device, const char *name, PFN_vkVoidFunction next);
