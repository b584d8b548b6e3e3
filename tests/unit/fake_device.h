/*
 * A simulated device for tests of the catalog and the scheduler. Queue family 0 has every counter.
 * Family 1 is compute only and has the even hardware counters, in reverse order. Family 2 only
 * copies, without timestamps.
 *
 * Hardware counter N is named "Counter N" and lives in block N % `blocks`. One counter pass can
 * collect at most `room` counters from each block.
 */
#pragma once

#include <stdio.h>
#include <string.h>

#include "common/counters/selection.h"

#define FAKE_COUNTERS_MAX 2000
#define FAKE_BLOCKS_MAX 64

struct fake_device {
    uint32_t count, blocks;
    uint32_t room[2]; /* in each family */
    struct family_description families[3];
    VkPerformanceCounterKHR hardware[2][FAKE_COUNTERS_MAX];
    VkPerformanceCounterDescriptionKHR texts[2][FAKE_COUNTERS_MAX];
    uint8_t block_of[2][FAKE_COUNTERS_MAX];
};

/* The N of the counter that has this index in a family. */
static inline uint32_t fake_number(const struct fake_device *device, uint32_t family,
                                   uint32_t index)
{
    return family == 0 ? index : 2 * (device->families[1].hardware_count - 1 - index);
}

static inline bool fake_fits(void *context, uint32_t family, const uint32_t *indices,
                             uint32_t count)
{
    const struct fake_device *device = context;
    uint32_t used[FAKE_BLOCKS_MAX] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (++used[device->block_of[family][indices[i]]] > device->room[family])
            return false;
    }
    return true;
}

/* Returns a static device, which each call overwrites. */
static inline struct fake_device *fake_device(uint32_t count, uint32_t blocks, uint32_t room)
{
    static struct fake_device device;
    device.count = count;
    device.blocks = blocks;
    device.room[0] = device.room[1] = room;
    for (uint32_t family = 0; family < 2; family++) {
        device.families[family] = (struct family_description){
            .flags = family ? VK_QUEUE_COMPUTE_BIT : VK_QUEUE_GRAPHICS_BIT,
            .timestamps = true,
            .builtins = family ? BUILTIN_COMPUTE : BUILTIN_ALL,
            .shaders = true,
            .hardware_count = family ? (count + 1) / 2 : count,
            .hardware = device.hardware[family],
            .hardware_descriptions = device.texts[family],
        };
    }
    device.families[2] = (struct family_description){.flags = VK_QUEUE_TRANSFER_BIT};

    for (uint32_t family = 0; family < 2; family++) {
        for (uint32_t index = 0; index < device.families[family].hardware_count; index++) {
            uint32_t number = fake_number(&device, family, index);
            device.hardware[family][index] = (VkPerformanceCounterKHR){
                .scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR,
                .storage = VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR,
                .uuid = {(uint8_t)number, (uint8_t)(number >> 8)},
            };
            device.texts[family][index] = (VkPerformanceCounterDescriptionKHR){.category = "fake"};
            snprintf(device.texts[family][index].name, VK_MAX_DESCRIPTION_SIZE, "Counter %u",
                     number);
            device.block_of[family][index] = (uint8_t)(number % blocks);
        }
    }
    return &device;
}

static inline struct catalog *fake_catalog(struct fake_device *device)
{
    return catalog_create(&(struct device_description){3, device->families, fake_fits, device});
}

/* Enables or disables every counter. The selection refuses those that the device lacks. */
static inline void fake_select_all(struct selection *selection, bool enabled)
{
    for (uint32_t index = 0; index < catalog_count(selection_catalog(selection)); index++)
        selection_set(selection, index, enabled, NULL);
}
