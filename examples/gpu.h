/* A headless device with one compute pipeline, for the examples. Nothing here is about vktally. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include <vulkan/vulkan.h>

struct gpu {
    VkInstance instance;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

/* SPIR-V for: layout(local_size_x = 64) in; void main() {} */
/* clang-format off */
static const uint32_t shader[] = {
    0x07230203, 0x00010000, 0, 5, 0,    /* the header; ids are below 5 */
    0x00020011, 1,                      /* OpCapability Shader */
    0x0003000e, 0, 1,                   /* OpMemoryModel Logical GLSL450 */
    0x0005000f, 5, 1, 0x6e69616d, 0,    /* OpEntryPoint GLCompute %1 "main" */
    0x00060010, 1, 17, 64, 1, 1,        /* OpExecutionMode %1 LocalSize 64 1 1 */
    0x00020013, 2,                      /* %2 = OpTypeVoid */
    0x00030021, 3, 2,                   /* %3 = OpTypeFunction %2 */
    0x00050036, 2, 1, 0, 3,             /* %1 = OpFunction %2 None %3 */
    0x000200f8, 4,                      /* %4 = OpLabel */
    0x000100fd, 0x00010038,             /* OpReturn, OpFunctionEnd */
};
/* clang-format on */

static inline void check(VkResult result)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "a Vulkan call failed with %d\n", result);
        exit(1);
    }
}

static inline uint32_t open_device(struct gpu *gpu)
{
    VkPhysicalDevice physical;
    uint32_t count = 1, family = 0;
    check(vkEnumeratePhysicalDevices(gpu->instance, &count, &physical));
    check(count ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER);
    VkQueueFamilyProperties families[8];
    count = 8;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    check(vkCreateDevice(physical, &device, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, family, 0, &gpu->queue);
    return family;
}

/* gpu_close() destroys the instance too. */
static inline void gpu_open(struct gpu *gpu, VkInstance instance)
{
    gpu->instance = instance;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = open_device(gpu)};
    check(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    check(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = "main",
        .layout = gpu->layout,
    };
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = sizeof(shader),
                                       .pCode = shader};
    check(vkCreateShaderModule(gpu->device, &module, NULL, &pipeline.stage.module));
    check(
        vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &gpu->pipeline));
    vkDestroyShaderModule(gpu->device, pipeline.stage.module, NULL);
}

static inline VkCommandBuffer gpu_begin(const struct gpu *gpu)
{
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = gpu->pool,
                                       .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    check(vkAllocateCommandBuffers(gpu->device, &one, &commands));
    check(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline);
    return commands;
}

static inline void gpu_submit(const struct gpu *gpu, VkCommandBuffer commands)
{
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    check(vkEndCommandBuffer(commands));
    check(vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE));
}

static inline void gpu_close(const struct gpu *gpu)
{
    check(vkDeviceWaitIdle(gpu->device));
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyPipeline(gpu->device, gpu->pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}
