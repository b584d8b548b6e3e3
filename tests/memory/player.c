/*
 * memory-player [NEED...]: does with memory, buffers and images what each line of its standard
 * input says. A line is a word of `commands`, its numbers, and for `name` a text. Objects are known
 * by the numbers of their slots. What it learns from the driver it prints as a word and numbers.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/apps/kit/kit.h"

#define SLOTS_MAX 4096
#define NUMBERS_MAX 8
#define THREADS_MAX 16
#define HOST_ALIGNMENT 65536
#define HOST_POINTER VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
#define OPAQUE_FD VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

struct slot {
    VkObjectType type; /* unknown while it is empty */
    union {
        VkDeviceMemory memory;
        VkBuffer buffer;
        VkImage image;
        uint64_t handle;
    };
    VkDeviceSize size; /* of memory */
    void *host;        /* that it imports */
};

static struct kit *kit;
static VkPhysicalDeviceMemoryProperties offered;
static VkCommandBuffer frame_commands[2];
static struct slot slots[SLOTS_MAX];
static uint64_t numbers[NUMBERS_MAX];
static const char *line_text;

static struct slot *slot_at(size_t index)
{
    KIT_EXPECT(numbers[index] < SLOTS_MAX);
    return &slots[numbers[index]];
}

static void empty_slot(struct slot *slot)
{
    if (slot->type == VK_OBJECT_TYPE_DEVICE_MEMORY)
        vkFreeMemory(kit->device, slot->memory, NULL);
    else if (slot->type == VK_OBJECT_TYPE_BUFFER)
        vkDestroyBuffer(kit->device, slot->buffer, NULL);
    else if (slot->type == VK_OBJECT_TYPE_IMAGE)
        vkDestroyImage(kit->device, slot->image, NULL);
    free(slot->host);
    *slot = (struct slot){0};
}

static void empty_all(void)
{
    for (size_t i = SLOTS_MAX; i-- > 0;)
        empty_slot(&slots[i]);
}

_Noreturn static void skip(const char *what)
{
    empty_all();
    kit_skip(kit, what);
}

/* The first type with these properties that has none of `without`. */
static uint32_t find_type(uint32_t types, VkMemoryPropertyFlags with, VkMemoryPropertyFlags without)
{
    for (uint32_t i = 0; i < offered.memoryTypeCount; i++) {
        if (types >> i & 1 && (offered.memoryTypes[i].propertyFlags & (with | without)) == with)
            return i;
    }
    skip("such a memory type");
}

static uint32_t device_type(void)
{
    return find_type(UINT32_MAX, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
}

static void allocate_in(struct slot *slot, VkDeviceSize size, uint32_t type, const void *next)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, size, type};
    KIT_CHECK(vkAllocateMemory(kit->device, &info, NULL, &slot->memory));
    slot->type = VK_OBJECT_TYPE_DEVICE_MEMORY;
    slot->size = size;
}

static void create_buffer(struct slot *slot, VkDeviceSize size, VkFlags usage, VkFlags flags,
                          const void *next)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = next,
                               .flags = flags,
                               .size = size,
                               .usage = usage};
    KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &slot->buffer));
    slot->type = VK_OBJECT_TYPE_BUFFER;
    /* Old validation wants this asked before a binding. */
    vkGetBufferMemoryRequirements(kit->device, slot->buffer, &(VkMemoryRequirements){0});
}

/* SLOT BYTES IN_HOST_MEMORY */
static void allocate(void)
{
    uint32_t type = numbers[2] ? find_type(UINT32_MAX, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                                           VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
                               : device_type();
    allocate_in(slot_at(0), numbers[1], type, NULL);
}

/* SLOT BYTES */
static void import_host(void)
{
    struct slot *slot = slot_at(0);
    slot->host = aligned_alloc(HOST_ALIGNMENT, numbers[1]);
    VkMemoryHostPointerPropertiesEXT types = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    KIT_CHECK(KIT_PROC(kit, vkGetMemoryHostPointerPropertiesEXT)(kit->device, HOST_POINTER,
                                                                 slot->host, &types));
    VkImportMemoryHostPointerInfoEXT import = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL, HOST_POINTER, slot->host};
    allocate_in(slot, numbers[1], find_type(types.memoryTypeBits, 0, 0), &import);
}

/* SLOT SLOT BYTES: allocates the first, and imports it as the second. */
static void share(void)
{
    VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                         OPAQUE_FD};
    allocate_in(slot_at(0), numbers[2], device_type(), &export);
    VkMemoryGetFdInfoKHR get = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, slot_at(0)->memory,
                                OPAQUE_FD};
    VkImportMemoryFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, OPAQUE_FD,
                                      -1};
    KIT_CHECK(KIT_PROC(kit, vkGetMemoryFdKHR)(kit->device, &get, &import.fd));
    allocate_in(slot_at(1), numbers[2], device_type(), &import);
}

/* SLOT BYTES USAGE FLAGS FOR_HOST_POINTER */
static void buffer(void)
{
    VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, HOST_POINTER};
    create_buffer(slot_at(0), numbers[1], (VkFlags)numbers[2], (VkFlags)numbers[3],
                  numbers[4] ? &external : NULL);
}

/* SLOT WIDTH HEIGHT FORMAT LEVELS LAYERS USAGE FLAGS */
static void image(void)
{
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = (VkFlags)numbers[7],
        .imageType = VK_IMAGE_TYPE_2D,
        .format = (VkFormat)numbers[3],
        .extent = {(uint32_t)numbers[1], (uint32_t)numbers[2], 1},
        .mipLevels = (uint32_t)numbers[4],
        .arrayLayers = (uint32_t)numbers[5],
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = (VkFlags)numbers[6],
    };
    VkFormatProperties features;
    vkGetPhysicalDeviceFormatProperties(kit->physical, info.format, &features);
    if (info.flags & VK_IMAGE_CREATE_DISJOINT_BIT &&
        !(features.optimalTilingFeatures & VK_FORMAT_FEATURE_DISJOINT_BIT))
        skip("disjoint images");
    KIT_CHECK(vkCreateImage(kit->device, &info, NULL, &slot_at(0)->image));
    slot_at(0)->type = VK_OBJECT_TYPE_IMAGE;
}

/* BUFFER MEMORY OFFSET BY_VERSION_2 */
static void bind_buffer(void)
{
    VkBindBufferMemoryInfo info = {VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, NULL,
                                   slot_at(0)->buffer, slot_at(1)->memory, numbers[2]};
    KIT_CHECK(numbers[3] ? vkBindBufferMemory2(kit->device, 1, &info)
                         : vkBindBufferMemory(kit->device, info.buffer, info.memory, numbers[2]));
}

static void print_needs(VkImage image, const VkImagePlaneMemoryRequirementsInfo *plane)
{
    VkImageMemoryRequirementsInfo2 info = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                           plane, image};
    VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    vkGetImageMemoryRequirements2(kit->device, &info, &needs);
    printf("needs %" PRIu64 "\n", needs.memoryRequirements.size);
}

/* IMAGE MEMORY OFFSET: prints the bytes that the driver needs for it. */
static void bind_image(void)
{
    print_needs(slot_at(0)->image, NULL);
    KIT_CHECK(vkBindImageMemory(kit->device, slot_at(0)->image, slot_at(1)->memory, numbers[2]));
}

/* IMAGE MEMORY MEMORY: the same for each of two planes. */
static void bind_planes(void)
{
    VkBindImagePlaneMemoryInfo planes[2];
    VkBindImageMemoryInfo infos[2];
    for (size_t i = 0; i < KIT_COUNT(infos); i++) {
        VkImageAspectFlagBits aspect =
            i ? VK_IMAGE_ASPECT_PLANE_1_BIT : VK_IMAGE_ASPECT_PLANE_0_BIT;
        print_needs(slot_at(0)->image,
                    &(VkImagePlaneMemoryRequirementsInfo){
                        VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, NULL, aspect});
        planes[i] = (VkBindImagePlaneMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO,
                                                 NULL, aspect};
        infos[i] = (VkBindImageMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &planes[i],
                                           slot_at(0)->image, slot_at(1 + i)->memory, 0};
    }
    KIT_CHECK(vkBindImageMemory2(kit->device, KIT_COUNT(infos), infos));
}

/* BUFFER MEMORY OFFSET: all of the memory backs the buffer from that offset. */
static void bind_sparse(void)
{
    if (!(kit->queues[0].properties.queueFlags & VK_QUEUE_SPARSE_BINDING_BIT))
        skip("sparse binding on its first queue");
    VkSparseMemoryBind range = {numbers[2], slot_at(1)->size, slot_at(1)->memory, 0, 0};
    VkSparseBufferMemoryBindInfo bind = {slot_at(0)->buffer, 1, &range};
    VkBindSparseInfo info = {
        .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &bind};
    KIT_CHECK(vkQueueBindSparse(kit->queue, 1, &info, VK_NULL_HANDLE));
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
}

/* SLOT TEXT */
static void name(void)
{
    kit_name(kit, slot_at(0)->type, slot_at(0)->handle, line_text);
}

/* SLOT */
static void destroy(void)
{
    empty_slot(slot_at(0));
}

/* IS_HEAVY: submits once, and waits. A heavy frame has more work. */
static void frame(void)
{
    kit_run(kit, frame_commands[numbers[0] != 0]);
}

static void *churn_on_thread(void *unused)
{
    for (uint64_t i = 0; i < numbers[1]; i++) {
        struct slot memory = {0}, resource = {0};
        allocate_in(&memory, numbers[2], device_type(), NULL);
        create_buffer(&resource, numbers[2], VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 0, NULL);
        KIT_CHECK(vkBindBufferMemory(kit->device, resource.buffer, memory.memory, 0));
        kit_name(kit, resource.type, resource.handle, "churn");
        empty_slot(&resource);
        empty_slot(&memory);
    }
    return unused;
}

/* THREADS COUNT BYTES: each thread makes and destroys COUNT buffers, each with its own memory. */
static void churn(void)
{
    pthread_t threads[THREADS_MAX];
    KIT_EXPECT(numbers[0] <= THREADS_MAX);
    for (uint64_t i = 0; i < numbers[0]; i++)
        KIT_EXPECT(pthread_create(&threads[i], NULL, churn_on_thread, NULL) == 0);
    for (uint64_t i = 0; i < numbers[0]; i++)
        KIT_EXPECT(pthread_join(threads[i], NULL) == 0);
}

/* Prints the driver's usage of each heap. */
static void usage(void)
{
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 all = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budget};
    vkGetPhysicalDeviceMemoryProperties2(kit->physical, &all);
    printf("usage");
    for (uint32_t i = 0; i < offered.memoryHeapCount; i++)
        printf(" %" PRIu64, budget.heapUsage[i]);
    printf("\n");
}

/* Ends the program without destroying anything. */
static void quit(void)
{
    exit(0);
}

static const struct kit_scene commands[] = {
    {"allocate", allocate},
    {"import_host", import_host},
    {"share", share},
    {"buffer", buffer},
    {"image", image},
    {"bind_buffer", bind_buffer},
    {"bind_image", bind_image},
    {"bind_planes", bind_planes},
    {"bind_sparse", bind_sparse},
    {"name", name},
    {"destroy", destroy},
    {"frame", frame},
    {"churn", churn},
    {"usage", usage},
    {"quit", quit},
};

static void run_line(char *line)
{
    line[strcspn(line, "\n")] = '\0';
    size_t length = strcspn(line, " ");
    char *rest = line + length;
    for (size_t i = 0; i < NUMBERS_MAX; i++)
        numbers[i] = strtoull(rest, &rest, 10);
    line_text = rest + (*rest == ' ');
    line[length] = '\0';
    for (size_t i = 0; i < KIT_COUNT(commands); i++) {
        if (strcmp(commands[i].name, line) == 0) {
            commands[i].run();
            return;
        }
    }
    kit_fail("no command '%s'", line);
}

/* A need is `sparse` or the name of an extension. */
int main(int argc, char **argv)
{
    const char **extensions = (const char **)kit_allocate((size_t)argc, sizeof(*extensions));
    struct kit_options options = {.api_version = VK_API_VERSION_1_1, .extensions = extensions};
    for (int i = 1, count = 0; i < argc; i++) {
        if (strcmp(argv[i], "sparse") == 0)
            options.features.sparseBinding = VK_TRUE;
        else
            extensions[count++] = argv[i];
    }
    kit = kit_create(&options);
    free((void *)extensions);
    vkGetPhysicalDeviceMemoryProperties(kit->physical, &offered);
    VkPipeline pipeline = kit_compute_pipeline(kit, NULL);
    for (size_t i = 0; i < KIT_COUNT(frame_commands); i++) {
        frame_commands[i] = kit_primary(kit, 0);
        for (size_t dispatch = 0; dispatch <= 4 * i; dispatch++)
            kit_dispatch(frame_commands[i], pipeline, 1);
        kit_end(frame_commands[i]);
    }

    for (char line[256]; fgets(line, sizeof(line), stdin);)
        run_line(line);
    empty_all();
    kit_destroy(kit);
    return 0;
}
