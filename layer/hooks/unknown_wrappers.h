/*
 * Wrappers for commands whose arguments are not known, which C cannot forward.
 *
 * A wrapper saves the registers that can hold arguments, calls unknown_called() with its number,
 * restores them, and jumps to the function that it got. It leaves the stack as the program made it.
 */
#pragma once

#include "layer/device/vulkan.h"

#define UNKNOWN_WRAPPER_COUNT 128

/* NULL on a processor other than x86-64, i386, AArch64 and 32-bit Arm. */
PFN_vkVoidFunction unknown_wrapper(unsigned index);

/* Defined in unknown.c. Only the wrappers call it. */
__attribute__((used, visibility("hidden"))) PFN_vkVoidFunction
unknown_called(VkCommandBuffer cmdbuf, unsigned index);
