#include "tests/apps/kit/objects.h"

#include <stdlib.h>
#include <string.h>

struct kit_object {
    struct kit_object *next;
    VkObjectType type;
    union {
        uint64_t handle;
        VkBuffer buffer;
        VkCommandPool command_pool;
        VkDescriptorPool descriptor_pool;
        VkDescriptorSetLayout set_layout;
        VkDeviceMemory memory;
        VkEvent event;
        VkFence fence;
        VkFramebuffer framebuffer;
        VkImage image;
        VkImageView view;
        VkPipeline pipeline;
        VkPipelineLayout layout;
        VkQueryPool query_pool;
        VkRenderPass render_pass;
        VkSampler sampler;
        VkSemaphore semaphore;
        VkShaderModule shader;
    };
};

void kit_own(struct kit *kit, VkObjectType type, uint64_t handle)
{
    struct kit_object *object = kit_allocate(1, sizeof(*object));
    object->type = type;
    object->handle = handle;
    pthread_mutex_lock(&kit->lock);
    object->next = kit->objects;
    kit->objects = object;
    pthread_mutex_unlock(&kit->lock);
}

static void destroy_object(VkDevice device, const struct kit_object *object)
{
#define DESTROY(kind, function, member)         \
    case VK_OBJECT_TYPE_##kind:                 \
        function(device, object->member, NULL); \
        break

    switch (object->type) {
        DESTROY(BUFFER, vkDestroyBuffer, buffer);
        DESTROY(COMMAND_POOL, vkDestroyCommandPool, command_pool);
        DESTROY(DESCRIPTOR_POOL, vkDestroyDescriptorPool, descriptor_pool);
        DESTROY(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout, set_layout);
        DESTROY(DEVICE_MEMORY, vkFreeMemory, memory);
        DESTROY(EVENT, vkDestroyEvent, event);
        DESTROY(FENCE, vkDestroyFence, fence);
        DESTROY(FRAMEBUFFER, vkDestroyFramebuffer, framebuffer);
        DESTROY(IMAGE, vkDestroyImage, image);
        DESTROY(IMAGE_VIEW, vkDestroyImageView, view);
        DESTROY(PIPELINE, vkDestroyPipeline, pipeline);
        DESTROY(PIPELINE_LAYOUT, vkDestroyPipelineLayout, layout);
        DESTROY(QUERY_POOL, vkDestroyQueryPool, query_pool);
        DESTROY(RENDER_PASS, vkDestroyRenderPass, render_pass);
        DESTROY(SAMPLER, vkDestroySampler, sampler);
        DESTROY(SEMAPHORE, vkDestroySemaphore, semaphore);
        DESTROY(SHADER_MODULE, vkDestroyShaderModule, shader);
    default:
        kit_fail("the kit cannot destroy objects of type %d", object->type);
    }
#undef DESTROY
}

void kit_destroy_objects(struct kit *kit)
{
    while (kit->objects) {
        struct kit_object *object = kit->objects;
        kit->objects = object->next;
        destroy_object(kit->device, object);
        free(object);
    }
}

void kit_name(const struct kit *kit, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    KIT_CHECK(KIT_PROC(kit, vkSetDebugUtilsObjectNameEXT)(kit->device, &info));
}

static VkDeviceMemory allocate_memory(struct kit *kit, const VkMemoryRequirements *requirements,
                                      VkMemoryPropertyFlags wanted, const void *next)
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(kit->physical, &offered);
    for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
        if (!(requirements->memoryTypeBits & (1U << type)) ||
            (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
            continue;
        VkMemoryAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .pNext = next,
            .allocationSize = requirements->size,
            .memoryTypeIndex = type,
        };
        VkDeviceMemory memory;
        KIT_CHECK(vkAllocateMemory(kit->device, &info, NULL, &memory));
        kit_own(kit, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)memory);
        return memory;
    }
    kit_fail("no memory type has the properties %#x", wanted);
}

static struct kit_buffer create_buffer(struct kit *kit, const VkBufferCreateInfo *info,
                                       bool addressed, uint32_t memory_types,
                                       VkMemoryPropertyFlags properties)
{
    struct kit_buffer buffer = {0};
    KIT_CHECK(vkCreateBuffer(kit->device, info, NULL, &buffer.handle));

    VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(kit->device, buffer.handle, &requirements);
    requirements.memoryTypeBits &= memory_types;
    VkDeviceMemory memory =
        allocate_memory(kit, &requirements, properties, addressed ? &flags : NULL);
    kit_own(kit, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer.handle);
    KIT_CHECK(vkBindBufferMemory(kit->device, buffer.handle, memory, 0));

    if (properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
        KIT_CHECK(vkMapMemory(kit->device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
        memset(buffer.data, 0, info->size);
    }
    if (addressed) {
        VkBufferDeviceAddressInfo which = {
            .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
            .buffer = buffer.handle,
        };
        buffer.address = vkGetBufferDeviceAddress(kit->device, &which);
    }
    return buffer;
}

struct kit_buffer kit_buffer(struct kit *kit, VkDeviceSize size, VkBufferUsageFlags usage)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    return create_buffer(kit, &info, usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, UINT32_MAX,
                         VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
}

VkDeviceAddress kit_device_buffer(struct kit *kit, VkDeviceSize size, const void *next,
                                  uint32_t memory_types)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = next, .size = size};
    return create_buffer(kit, &info, true, memory_types, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
        .address;
}

VkImage kit_image(struct kit *kit, const VkImageCreateInfo *info)
{
    VkImage image;
    KIT_CHECK(vkCreateImage(kit->device, info, NULL, &image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(kit->device, image, &requirements);
    VkDeviceMemory memory =
        allocate_memory(kit, &requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL);
    kit_own(kit, VK_OBJECT_TYPE_IMAGE, (uint64_t)image);
    KIT_CHECK(vkBindImageMemory(kit->device, image, memory, 0));
    return image;
}

VkCommandPool kit_pool(struct kit *kit, uint32_t family, VkCommandPoolCreateFlags flags)
{
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = flags,
        .queueFamilyIndex = family,
    };
    VkCommandPool pool;
    KIT_CHECK(vkCreateCommandPool(kit->device, &info, NULL, &pool));
    kit_own(kit, VK_OBJECT_TYPE_COMMAND_POOL, (uint64_t)pool);
    return pool;
}

VkFence kit_fence(struct kit *kit)
{
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    KIT_CHECK(vkCreateFence(kit->device, &info, NULL, &fence));
    kit_own(kit, VK_OBJECT_TYPE_FENCE, (uint64_t)fence);
    return fence;
}

VkSemaphore kit_timeline(struct kit *kit)
{
    VkSemaphoreTypeCreateInfo type = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore semaphore;
    KIT_CHECK(vkCreateSemaphore(kit->device, &info, NULL, &semaphore));
    kit_own(kit, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore);
    return semaphore;
}

VkQueryPool kit_query_pool(struct kit *kit, VkQueryType type, uint32_t count,
                           VkQueryPipelineStatisticFlags statistics)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = type,
        .queryCount = count,
        .pipelineStatistics = statistics,
    };
    VkQueryPool pool;
    KIT_CHECK(vkCreateQueryPool(kit->device, &info, NULL, &pool));
    kit_own(kit, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool);
    return pool;
}

VkShaderModule kit_shader(struct kit *kit, const uint32_t *code, size_t bytes)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = bytes,
        .pCode = code,
    };
    VkShaderModule shader;
    KIT_CHECK(vkCreateShaderModule(kit->device, &info, NULL, &shader));
    kit_own(kit, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)shader);
    return shader;
}
