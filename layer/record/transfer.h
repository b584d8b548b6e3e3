/*
 * The bytes that copies, fills and updates write, and whether they cross between host and device
 * memory. All of it follows from a command's arguments and from what is known about its resources.
 */
#pragma once

#include "layer/record/recorder.h"

struct transfer {
    uint64_t bytes;
    bool has_unknown_size;
    enum memory_place from, to;
};

/* For a copy between device addresses, or one whose regions lie in a buffer. */
#define TRANSFER_UNKNOWN ((struct transfer){.has_unknown_size = true})

/* The regions of either version of a copy command. `first` points to the members that both have. */
struct regions {
    const void *first;
    size_t stride;
    uint32_t count;
};

/* `member` is the first one of the version without sType and pNext. */
#define REGIONS(array, count, member) \
    ((struct regions){(count) ? &(array)->member : NULL, sizeof(*(array)), (count)})

/* `extent` is in the texels of `image`, which may be NULL. */
void transfer_add_image_region(struct transfer *transfer, const struct object *image,
                               const VkImageSubresourceLayers *subresource, VkExtent3D extent);

struct transfer transfer_of_fill(struct recorder *r, VkBuffer buffer, VkDeviceSize offset,
                                 VkDeviceSize size);
struct transfer transfer_of_update(struct recorder *r, VkBuffer buffer, VkDeviceSize size);
struct transfer transfer_between_buffers(struct recorder *r, VkBuffer from, VkBuffer to,
                                         struct regions regions);
struct transfer transfer_between_images(struct recorder *r, VkImage from, VkImage to,
                                        struct regions regions);
struct transfer transfer_to_image(struct recorder *r, VkBuffer from, VkImage to,
                                  struct regions regions);
struct transfer transfer_from_image(struct recorder *r, VkImage from, VkBuffer to,
                                    struct regions regions);

/* Takes the place of work_begin(). */
bool transfer_begin(struct recorder *r, const char *name, struct transfer transfer);
