/* The tables of hooks: the functions that the program calls in place of the next layer's. */
#pragma once

#include <stddef.h>

#include "layer/device/vulkan.h"

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

#define HOOK(name, function)               \
    {                                      \
        name, (PFN_vkVoidFunction)function \
    }

/* Each ends with a NULL name. */
extern const struct hook instance_hooks[], device_hooks[], command_buffer_hooks[], object_hooks[],
    memory_hooks[], pipeline_hooks[], queue_hooks[], resource_hooks[], wait_hooks[],
    host_copy_hooks[];

/* Every device-level command that this build knows, sorted by name. Generated from vk.xml. */
struct known_command {
    const char *name;
    /* the generated hook; NULL if there is none, or it is in a table above */
    PFN_vkVoidFunction hook;
    size_t offset; /* in `struct device_dispatch` */
};

extern const struct known_command known_commands[];
extern const size_t known_command_count;

VKAPI_ATTR VkResult VKAPI_CALL hook_create_instance(const VkInstanceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkInstance *handle);
VKAPI_ATTR VkResult VKAPI_CALL hook_create_device(VkPhysicalDevice physical_device,
                                                  const VkDeviceCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkDevice *handle);

/* Defines a hook that forgets an object and then destroys it. */
#define DESTROY_HOOK(function, Handle, Destroy, type)                                  \
    static VKAPI_ATTR void VKAPI_CALL function(VkDevice handle, Handle object,         \
                                               const VkAllocationCallbacks *allocator) \
    {                                                                                  \
        struct device *device = device_find(handle);                                   \
        object_forget(&device->objects, type, HANDLE_KEY(object));                     \
        device->vk.Destroy(handle, object, allocator);                                 \
    }
