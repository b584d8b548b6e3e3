/* The ways to create an instance and a device. */
#include "tests/apps/scenes/scenes.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Far above any extension's number, so that no header and no layer knows it. */
#define UNKNOWN_STRUCTURE ((VkStructureType)1000999000)

struct create_infos {
    VkApplicationInfo application;
    VkInstanceCreateInfo instance;
    float priority;
    VkDeviceQueueCreateInfo queue;
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDeviceVulkan12Features features12;
    VkPhysicalDeviceHostQueryResetFeatures host_reset;
    VkBaseInStructure unknown;
    VkDeviceGroupDeviceCreateInfo group;
    VkPhysicalDevice physical;
    VkDeviceCreateInfo device;
};

/* Puts a struct at the head of the device's chain. */
static void chain(struct create_infos *infos, void *node, VkStructureType type)
{
    VkBaseInStructure head = {type, infos->device.pNext};
    memcpy(node, &head, sizeof(head));
    infos->device.pNext = node;
}

static void describe_device(struct create_infos *infos, const char *form)
{
    infos->queue = (VkDeviceQueueCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &infos->priority,
    };
    infos->device = (VkDeviceCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &infos->queue,
        .pEnabledFeatures = strstr(form, "plain") ? &infos->features.features : NULL,
    };
    if (strstr(form, "features2"))
        chain(infos, &infos->features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    if (strstr(form, "vulkan12"))
        chain(infos, &infos->features12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (strstr(form, "host_reset"))
        chain(infos, &infos->host_reset,
              VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    if (strstr(form, "group")) {
        infos->group.physicalDeviceCount = 1;
        infos->group.pPhysicalDevices = &infos->physical;
        chain(infos, &infos->group, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    }
    if (strstr(form, "unknown"))
        chain(infos, &infos->unknown, UNKNOWN_STRUCTURE);
}

/* MINOR FORM: the plain frame in Vulkan 1.MINOR, with create infos in memory that cannot be
 * written. FORM names the structs of the device's chain, none of which enables a feature. */
static void read_only(void)
{
    const char *form = kit_argument(1, "");
    struct create_infos *infos =
        mmap(NULL, sizeof(*infos), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    KIT_EXPECT(infos != MAP_FAILED);
    infos->application = (VkApplicationInfo){
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_MAKE_API_VERSION(0, 1, kit_number(0, 0), 0),
    };
    infos->instance = (VkInstanceCreateInfo){
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = strstr(form, "anonymous") ? NULL : &infos->application,
    };
    describe_device(infos, form);
    struct kit_options options = {
        .api_version = infos->application.apiVersion,
        .instance_info = &infos->instance,
        .device_info = &infos->device,
    };

    KIT_EXPECT(mprotect(infos, sizeof(*infos), PROT_READ) == 0);
    struct kit *kit = kit_create_instance(&options);
    KIT_EXPECT(mprotect(infos, sizeof(*infos), PROT_READ | PROT_WRITE) == 0);
    infos->physical = kit->physical;
    /* The loader itself swaps the struct of a device group in place. */
    if (!strstr(form, "group"))
        KIT_EXPECT(mprotect(infos, sizeof(*infos), PROT_READ) == 0);
    kit_create_device(kit, &options);
    /* Nothing may point into the infos after the calls. */
    munmap(infos, sizeof(*infos));

    scene_run_plain_frame(kit);
    kit_destroy(kit);
}

/* MINOR: prints those of the commands named on standard input that the device offers. */
static void offered_commands(void)
{
    uint32_t version = VK_MAKE_API_VERSION(0, 1, kit_number(0, 0), 0);
    struct kit *kit = kit_create(&(struct kit_options){.api_version = version});
    char name[256];
    while (scanf("%255s", name) == 1) {
        if (vkGetDeviceProcAddr(kit->device, name))
            puts(name);
    }
    kit_destroy(kit);
}

struct allocator_use {
    atomic_long live, worker_calls;
};

/* Each block is preceded by this, so that it can be moved and freed. */
struct block {
    void *start;
    size_t size;
};

static void note_call(struct allocator_use *use, long change)
{
    use->live += change;
    char thread[16];
    KIT_EXPECT(pthread_getname_np(pthread_self(), thread, sizeof(thread)) == 0);
    use->worker_calls += strstr(thread, "vktally") != NULL;
}

static VKAPI_ATTR void *VKAPI_CALL allocate_block(void *use, size_t size, size_t alignment,
                                                  VkSystemAllocationScope scope)
{
    (void)scope;
    size_t lead = alignment > sizeof(struct block) ? alignment : sizeof(struct block);
    void *start;
    KIT_EXPECT(posix_memalign(&start, lead, lead + size) == 0);
    struct block *memory = (struct block *)((char *)start + lead);
    memory[-1] = (struct block){start, size};
    note_call(use, 1);
    return memory;
}

static VKAPI_ATTR void VKAPI_CALL free_block(void *use, void *memory)
{
    if (!memory)
        return;
    note_call(use, -1);
    free(((struct block *)memory)[-1].start);
}

static VKAPI_ATTR void *VKAPI_CALL move_block(void *use, void *old, size_t size, size_t alignment,
                                              VkSystemAllocationScope scope)
{
    void *memory = size ? allocate_block(use, size, alignment, scope) : NULL;
    if (old && memory) {
        size_t old_size = ((struct block *)old)[-1].size;
        memcpy(memory, old, old_size < size ? old_size : size);
    }
    free_block(use, old);
    return memory;
}

/* Three plain frames with the program's own allocator. Prints how that was used. */
static void own_allocator(void)
{
    struct allocator_use use = {0};
    VkAllocationCallbacks allocator = {&use, allocate_block, move_block, free_block, NULL, NULL};
    struct kit *kit = kit_create(&(struct kit_options){.allocator = &allocator});
    for (int frame = 0; frame < 3; frame++)
        scene_run_plain_frame(kit);
    kit_destroy(kit);
    printf("blocks left: %ld\n", (long)use.live);
    printf("calls from the layer's thread: %ld\n", (long)use.worker_calls);
}

const struct kit_scene creation_scenes[] = {
    {"read_only", read_only},
    {"offered_commands", offered_commands},
    {"own_allocator", own_allocator},
    {0},
};
