/* Why a driver that implements VK_KHR_performance_query does not offer it, and what to do. */
#pragma once

#include "cli/support/devices.h"
#include "cli/support/text.h"

/*
 * Appends what is known, for a device without the extension. It names a cause only if it has seen
 * that cause on this machine, and otherwise at most the driver's own conditions.
 */
void hidden_counters_explain(struct text *text, const struct physical_device *device);
