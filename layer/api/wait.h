/* Waits for results by polling, so that the worker has no one to signal. */
#pragma once

#include "layer/api/device.h"

/*
 * Calls `check` until it returns something other than VKTALLY_NOT_READY, and returns that. When the
 * time runs out it returns VKTALLY_TIMEOUT, or VKTALLY_NOT_READY for a timeout of 0. Logs and fails
 * if the device is lost.
 */
vktally_status api_wait(const struct api_device *api, uint64_t timeout_ns,
                        vktally_status (*check)(void *context), void *context);
/* The same for something that comes even if the device is lost. */
vktally_status api_poll(const struct api_device *api, uint64_t timeout_ns,
                        vktally_status (*check)(void *context), void *context);
