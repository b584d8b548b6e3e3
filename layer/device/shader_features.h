/* The features that the layer adds to a device only if the settings ask about its shaders. */
#pragma once

#include "layer/device/features.h"

/* For the driver's statistics of each pipeline. */
void shader_features_add_statistics(const struct device_request *request);
/* For rewritten shaders. If they cannot run on this device, it warns with the reason. */
void shader_features_add_counting(const struct device_request *request, bool is_supported);
