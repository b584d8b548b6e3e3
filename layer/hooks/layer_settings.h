/* Settings that a program gives through VK_EXT_layer_settings. */
#pragma once

#include "layer/hooks/vulkan.h"
#include "layer/util/settings.h"

/* As settings_load(), with the program's settings from the chain of its VkInstanceCreateInfo. */
void layer_settings_load(struct settings *settings, const void *chain);
