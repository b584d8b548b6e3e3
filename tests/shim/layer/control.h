/* The commands by which a scene talks to the shim. vkGetDeviceProcAddr gives them. */
#pragma once

#include <vulkan/vulkan.h>

/*
 * "vkSpareSHIM". While it is on, SHIM_FAIL neither counts nor fails a call. Fences and command
 * pools made meanwhile stay spared. What is left to fail is the profiler's.
 */
typedef void(VKAPI_PTR *shim_spare_function)(VkDevice device, VkBool32 sparing);

/* "vkCountQueriesSHIM": the timestamps and queries in the command buffer's recording. */
typedef uint32_t(VKAPI_PTR *shim_count_queries_function)(VkCommandBuffer commands);

/*
 * "vkCmdDrawNovelSHIM", with the trait `novel-commands`: a draw that no vk.xml knows. Like a mesh
 * draw, it allows no vertex statistics. It draws the sum of its arguments in vertices, and has
 * enough of them to fill the registers of both kinds and reach the stack.
 */
typedef void(VKAPI_PTR *shim_novel_draw_function)(VkCommandBuffer commands, uint32_t a, uint32_t b,
                                                  uint32_t c, uint32_t d, uint32_t e, uint64_t f,
                                                  uint32_t g, float h, double i);

/* "vkCmdSetNovelStateSHIM", with the same trait: its name shows that it does no work. */
typedef void(VKAPI_PTR *shim_novel_state_function)(VkCommandBuffer commands);
