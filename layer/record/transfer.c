#include "layer/record/transfer.h"

#include "layer/device/formats.h"
#include "layer/record/work.h"

#define DIRECTION_COUNTERS (1U << CPU_UPLOAD_BYTES | 1U << CPU_DOWNLOAD_BYTES)

static const struct object *find_buffer(struct recorder *r, VkBuffer handle)
{
    return object_find(&r->device->objects, OBJECT_BUFFER, HANDLE_KEY(handle));
}

static const struct object *find_image(struct recorder *r, VkImage handle)
{
    return object_find(&r->device->objects, OBJECT_IMAGE, HANDLE_KEY(handle));
}

static enum memory_place place_of(const struct object *resource)
{
    return resource ? resource->place : MEMORY_UNKNOWN;
}

static const void *region_at(struct regions regions, uint32_t index)
{
    return (const char *)regions.first + index * regions.stride;
}

static uint64_t count_blocks(uint64_t texels, uint32_t block_texels)
{
    return (texels + block_texels - 1) / block_texels;
}

static uint32_t bytes_in_aspects(struct format_block block, VkImageAspectFlags aspects)
{
    uint32_t bytes = (aspects & VK_IMAGE_ASPECT_COLOR_BIT ? block.color_bytes : 0) +
                     (aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? block.depth_bytes : 0) +
                     (aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? block.stencil_bytes : 0);
    for (uint32_t plane = 0; plane < ARRAY_LENGTH(block.plane_bytes); plane++)
        bytes += aspects & VK_IMAGE_ASPECT_PLANE_0_BIT << plane ? block.plane_bytes[plane] : 0;
    return bytes;
}

void transfer_add_image_region(struct transfer *transfer, const struct object *image,
                               const VkImageSubresourceLayers *subresource, VkExtent3D extent)
{
    struct format_block block = format_block_of(image ? image->format : VK_FORMAT_UNDEFINED);
    uint32_t block_bytes = bytes_in_aspects(block, subresource->aspectMask);
    if (!image || !block_bytes) {
        transfer->has_unknown_size = true;
        return;
    }
    uint32_t layers = subresource->layerCount == VK_REMAINING_ARRAY_LAYERS
                          ? image->layers - subresource->baseArrayLayer
                          : subresource->layerCount;
    /* A copy from an array to a 3D image gives the same number as its layers and as its depth. */
    uint64_t slices = layers > 1 ? layers : count_blocks(extent.depth, block.depth);
    transfer->bytes += count_blocks(extent.width, block.width) *
                       count_blocks(extent.height, block.height) * slices * block_bytes *
                       image->samples;
}

struct transfer transfer_of_fill(struct recorder *r, VkBuffer buffer, VkDeviceSize offset,
                                 VkDeviceSize size)
{
    /* Nothing is read, so nothing crosses between the two kinds of memory. */
    struct transfer transfer = {.bytes = size, .from = MEMORY_DEVICE, .to = MEMORY_DEVICE};
    if (size == VK_WHOLE_SIZE) {
        const struct object *filled = find_buffer(r, buffer);
        transfer.has_unknown_size = !filled;
        transfer.bytes = filled ? (filled->size - offset) / 4 * 4 : 0;
    }
    return transfer;
}

struct transfer transfer_of_update(struct recorder *r, VkBuffer buffer, VkDeviceSize size)
{
    return (struct transfer){
        .bytes = size, .from = MEMORY_HOST, .to = place_of(find_buffer(r, buffer))};
}

struct transfer transfer_between_buffers(struct recorder *r, VkBuffer from, VkBuffer to,
                                         struct regions regions)
{
    struct transfer transfer = {.from = place_of(find_buffer(r, from)),
                                .to = place_of(find_buffer(r, to))};
    for (uint32_t i = 0; i < regions.count; i++)
        transfer.bytes += ((const VkBufferCopy *)region_at(regions, i))->size;
    return transfer;
}

struct transfer transfer_between_images(struct recorder *r, VkImage from, VkImage to,
                                        struct regions regions)
{
    const struct object *source = find_image(r, from);
    struct transfer transfer = {.from = place_of(source), .to = place_of(find_image(r, to))};
    for (uint32_t i = 0; i < regions.count; i++) {
        const VkImageCopy *region = region_at(regions, i);
        transfer_add_image_region(&transfer, source, &region->srcSubresource, region->extent);
    }
    return transfer;
}

struct transfer transfer_to_image(struct recorder *r, VkBuffer from, VkImage to,
                                  struct regions regions)
{
    const struct object *image = find_image(r, to);
    struct transfer transfer = {.from = place_of(find_buffer(r, from)), .to = place_of(image)};
    for (uint32_t i = 0; i < regions.count; i++) {
        const VkBufferImageCopy *region = region_at(regions, i);
        transfer_add_image_region(&transfer, image, &region->imageSubresource, region->imageExtent);
    }
    return transfer;
}

struct transfer transfer_from_image(struct recorder *r, VkImage from, VkBuffer to,
                                    struct regions regions)
{
    struct transfer reverse = transfer_to_image(r, to, from, regions);
    return (struct transfer){reverse.bytes, reverse.has_unknown_size, reverse.to, reverse.from};
}

bool transfer_begin(struct recorder *r, const char *name, struct transfer transfer)
{
    /* The next command of the same name may move other bytes. */
    repeat_stop(r);
    work_begin(r, WORK_TRANSFER, name);

    struct segment *segment = &r->state.segment;
    segment->cpu_counts[CPU_TRANSFER_BYTES] += transfer.bytes;
    if (transfer.has_unknown_size)
        segment->missing_cpu_counters |= 1U << CPU_TRANSFER_BYTES;
    if (transfer.from == MEMORY_UNKNOWN || transfer.to == MEMORY_UNKNOWN) {
        segment->missing_cpu_counters |= DIRECTION_COUNTERS;
    } else if (transfer.from != transfer.to) {
        enum cpu_counter direction =
            transfer.to == MEMORY_DEVICE ? CPU_UPLOAD_BYTES : CPU_DOWNLOAD_BYTES;
        segment->cpu_counts[direction] += transfer.bytes;
        segment->missing_cpu_counters |= (uint32_t)transfer.has_unknown_size << direction;
    }
    return false;
}
