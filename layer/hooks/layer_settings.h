/* Settings that a program gives through VK_EXT_layer_settings. */
#pragma once

#include "common/settings/settings.h"
#include "layer/device/vulkan.h"

/* As settings_load(), with the program's settings from the chain of its VkInstanceCreateInfo. */
void layer_settings_load(struct settings *settings, const void *chain);

/* The chain without its first struct, if that holds settings and all are for this layer. */
const void *layer_settings_skip(const void *chain);
