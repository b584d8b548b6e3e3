#include "layer/device/ring.h"

#include "common/util/memory.h"
#include "common/util/peak.h"
#include "layer/device/device.h"

enum {
    SMALLEST_CHUNK_BYTES = 256 << 10,
    RING_BYTES_MAX = 512 << 20,
};

struct ring_chunk {
    struct ring_chunk *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    VkDeviceAddress address;
    bool coherent;
    uint64_t size, used;
    atomic_uint regions;
};

void ring_init(struct ring *ring, struct device *device)
{
    *ring = (struct ring){.device = device, .lock = OS_MUTEX_INITIALIZER};
}

static void destroy_chunk(struct device *device, struct ring_chunk *chunk)
{
    if (chunk->buffer)
        device->vk.DestroyBuffer(device->handle, chunk->buffer, NULL);
    if (chunk->memory)
        device->vk.FreeMemory(device->handle, chunk->memory, NULL);
    memory_free(chunk);
}

static void destroy_chunks(struct device *device, struct ring_chunk *chunks)
{
    while (chunks) {
        struct ring_chunk *chunk = chunks;
        chunks = chunk->next;
        destroy_chunk(device, chunk);
    }
}

void ring_finish(struct ring *ring)
{
    destroy_chunks(ring->device, ring->chunks);
}

void ring_trim(struct ring *ring)
{
    struct ring_chunk *unused = NULL;
    os_mutex_lock(&ring->lock);
    for (struct ring_chunk **link = &ring->chunks, *chunk; (chunk = *link);) {
        if (chunk->regions > 0) {
            link = &chunk->next;
            continue;
        }
        *link = chunk->next;
        chunk->next = unused;
        unused = chunk;
        ring->bytes -= chunk->size;
        ring->device->cost.ring_bytes -= chunk->size;
    }
    /* Small regions would otherwise go on filling a huge chunk. */
    ring->current = NULL;
    os_mutex_unlock(&ring->lock);
    destroy_chunks(ring->device, unused);
}

/* Prefers cached memory, because the worker reads every result and uncached reads are very slow. */
static int score_for_results(VkMemoryPropertyFlags flags)
{
    if (!(flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return -1;
    return (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT ? 4 : 0) +
           (flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT ? 2 : 0) +
           (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT ? 0 : 1);
}

static uint32_t choose_memory_type(const struct ring *ring, uint32_t allowed)
{
    const struct device *device = ring->device;
    const VkMemoryPropertyFlags plain =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    uint32_t best = UINT32_MAX;
    int best_score = -1;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = device->memory.memoryTypes[i].propertyFlags;
        int score = ring->for_shaders ? (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0
                                      : score_for_results(flags);
        if ((allowed >> i & 1) && !(flags & ~plain) && score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

static bool back_chunk(const struct ring *ring, struct ring_chunk *chunk)
{
    const struct device *device = ring->device;
    const struct device_dispatch *vk = &device->vk;
    VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = chunk->size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (ring->for_shaders ? VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
                                    : 0),
    };
    VkBuffer buffer;
    if (vk->CreateBuffer(device->handle, &buffer_info, NULL, &buffer) != VK_SUCCESS)
        return false;
    chunk->buffer = buffer;

    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    const VkMemoryAllocateFlagsInfo with_address = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = ring->for_shaders ? &with_address : NULL,
        .allocationSize = needs.size,
        .memoryTypeIndex = choose_memory_type(ring, needs.memoryTypeBits),
    };
    VkDeviceMemory memory;
    if (memory_info.memoryTypeIndex == UINT32_MAX ||
        vk->AllocateMemory(device->handle, &memory_info, NULL, &memory) != VK_SUCCESS)
        return false;
    chunk->memory = memory;
    chunk->coherent = device->memory.memoryTypes[memory_info.memoryTypeIndex].propertyFlags &
                      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    if (vk->BindBufferMemory(device->handle, buffer, memory, 0) != VK_SUCCESS)
        return false;
    if (!ring->for_shaders)
        return vk->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &chunk->mapped) ==
               VK_SUCCESS;
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                            buffer};
    chunk->address = device->features.get_buffer_address(device->handle, &info);
    return true;
}

static struct ring_chunk *add_chunk(struct ring *ring, uint64_t bytes)
{
    uint64_t size = SMALLEST_CHUNK_BYTES;
    while (size < bytes || size < ring->bytes / 4)
        size *= 2;
    struct ring_chunk *chunk =
        ring->bytes + size <= RING_BYTES_MAX ? memory_alloc(1, sizeof(*chunk)) : NULL;
    if (!chunk)
        return NULL;
    chunk->size = size;
    if (!back_chunk(ring, chunk)) {
        destroy_chunk(ring->device, chunk);
        return NULL;
    }
    chunk->next = ring->chunks;
    ring->chunks = chunk;
    ring->bytes += size;
    uint64_t all_rings = atomic_fetch_add(&ring->device->cost.ring_bytes, size) + size;
    peak_raise(&ring->device->cost.device_bytes, all_rings);
    return chunk;
}

static struct ring_chunk *chunk_with_room(struct ring *ring, uint64_t bytes)
{
    if (ring->current && ring->current->size - ring->current->used >= bytes)
        return ring->current;
    for (struct ring_chunk *chunk = ring->chunks; chunk; chunk = chunk->next) {
        if (chunk->regions == 0 && chunk->size >= bytes) {
            chunk->used = 0;
            return chunk;
        }
    }
    return add_chunk(ring, bytes);
}

bool ring_alloc(struct ring *ring, uint64_t result_count, struct ring_region *region)
{
    if (result_count > RING_BYTES_MAX / sizeof(uint64_t))
        return false;
    uint64_t bytes = result_count * sizeof(uint64_t);
    os_mutex_lock(&ring->lock);
    struct ring_chunk *chunk = chunk_with_room(ring, bytes);
    if (chunk) {
        *region = (struct ring_region){chunk, chunk->buffer, chunk->used, bytes};
        chunk->used += bytes;
        chunk->regions++;
        ring->current = chunk;
    }
    os_mutex_unlock(&ring->lock);
    return chunk != NULL;
}

VkDeviceAddress ring_address(const struct ring_region *region)
{
    return region->chunk->address + region->offset;
}

void ring_free(struct ring_region *region)
{
    if (region->chunk)
        region->chunk->regions--;
    *region = (struct ring_region){0};
}

const uint64_t *ring_read(struct ring *ring, const struct ring_region *region)
{
    const struct ring_chunk *chunk = region->chunk;
    /* VUID-VkMappedMemoryRange-offset-00687, -size-01390. The range may reach into other regions,
     * which is harmless because the host never writes to the ring. A chunk holds whole atoms. */
    VkDeviceSize atom = ring->device->properties.limits.nonCoherentAtomSize;
    VkDeviceSize first = region->offset / atom * atom;
    VkMappedMemoryRange range = {
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
        .memory = chunk->memory,
        .offset = first,
        .size = (region->offset + region->size - first + atom - 1) / atom * atom,
    };
    if (!chunk->coherent && ring->device->vk.InvalidateMappedMemoryRanges(ring->device->handle, 1,
                                                                          &range) != VK_SUCCESS)
        return NULL;
    return (const uint64_t *)chunk->mapped + region->offset / sizeof(uint64_t);
}
