/* The commands by which a scene talks to the shim. vkGetDeviceProcAddr gives them. */
#pragma once

#include <vulkan/vulkan.h>

/*
 * "vkExemptFromFaultsSHIM". While `exempting` is true, SHIM_FAIL neither counts nor fails a call.
 * Fences and command pools that are created in that time stay exempt. A scene uses this so that
 * only the profiler's calls can fail.
 */
typedef void(VKAPI_PTR *shim_exempt_function)(VkDevice device, VkBool32 exempting);

/*
 * "vkStallNextCallSHIM": the next vkCreateComputePipelines, vkAllocateMemory or vkQueueSubmit takes
 * this much longer.
 */
typedef void(VKAPI_PTR *shim_stall_function)(VkDevice device, uint64_t duration_ns);

/* "vkCountQueriesSHIM": returns the number of timestamps and queries in the command buffer. */
typedef uint32_t(VKAPI_PTR *shim_count_queries_function)(VkCommandBuffer commands);

/*
 * "vkCmdDrawNovelSHIM", with the trait `novel-commands`: a made-up draw that no vk.xml has. Like a
 * mesh draw, it allows no vertex statistics. Its vertex count is the sum of its arguments. They use
 * integer registers, floating-point registers and the stack, so a layer that forwards the call must
 * preserve all three.
 */
typedef void(VKAPI_PTR *shim_novel_draw_function)(VkCommandBuffer commands, uint32_t a, uint32_t b,
                                                  uint32_t c, uint32_t d, uint32_t e, uint64_t f,
                                                  uint32_t g, float h, double i);

/*
 * "vkCmdSetNovelStateSHIM", with the same trait: the profiler can tell from the vkCmdSet prefix
 * that it does no work.
 */
typedef void(VKAPI_PTR *shim_novel_state_function)(VkCommandBuffer commands);
