#include "layer/shaders/statistics.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/util/decimal.h"
#include "common/util/log.h"
#include "layer/device/chain.h"
#include "layer/shaders/create_info.h"

enum {
    EXECUTABLES_MAX = 16,
    STATISTICS_MAX = 64,
    VALUE_SIZE = DECIMAL_TEXT_SIZE,
};

void statistics_request(struct arena *arena, const void **chain, VkPipelineCreateFlags *flags)
{
    uint64_t given = create_info_flags(*chain, *flags);
    if ((given & (VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                  PIPELINE_CREATE_2_CAPTURE_DATA)) ||
        create_info_has_binaries(*chain))
        return;
    if (chain_hides(*chain, STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2)) {
        log_warn_once("a pipeline has none of the driver's statistics, because its create info has "
                      "a struct that is newer than this build");
        return;
    }
    create_info_set_flags(arena, chain, flags,
                          given | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
}

static void format_value(const VkPipelineExecutableStatisticKHR *statistic, char text[VALUE_SIZE])
{
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        snprintf(text, VALUE_SIZE, "%s", statistic->value.b32 ? "true" : "false");
        break;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        snprintf(text, VALUE_SIZE, "%" PRId64, statistic->value.i64);
        break;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
        snprintf(text, VALUE_SIZE, "%" PRIu64, statistic->value.u64);
        break;
    default:
        decimal_format(text, statistic->value.f64, 3);
    }
}

static void add_statistic(struct pipeline_shaders *pipeline,
                          const VkPipelineExecutablePropertiesKHR *executable,
                          const VkPipelineExecutableStatisticKHR *statistic)
{
    char value[VALUE_SIZE], texts[2 * VK_MAX_DESCRIPTION_SIZE + 2 * VALUE_SIZE];
    format_value(statistic, value);
    size_t size =
        1 + (size_t)snprintf(texts, sizeof(texts), "%" PRIu32 "%c%.255s%c%.255s%c%s",
                             executable->stages, 0, executable->name, 0, statistic->name, 0, value);
    if (array_reserve(&pipeline->statistics, size)) {
        memcpy(pipeline->statistics.items + pipeline->statistics.count, texts, size);
        pipeline->statistics.count += size;
    }
}

void statistics_read(struct pipeline_shaders *pipeline, VkPipeline handle, uint64_t flags)
{
    const struct device *device = pipeline->device;
    if (!device->features.executable_statistics || (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) ||
        !(flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR))
        return;
    struct {
        VkPipelineExecutablePropertiesKHR executables[EXECUTABLES_MAX];
        VkPipelineExecutableStatisticKHR statistics[STATISTICS_MAX];
    } *lists = memory_alloc(1, sizeof(*lists));
    if (!lists)
        return;
    for (size_t i = 0; i < EXECUTABLES_MAX; i++)
        lists->executables[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
    for (size_t i = 0; i < STATISTICS_MAX; i++)
        lists->statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;

    const VkPipelineInfoKHR whole = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, handle};
    uint32_t executable_count = EXECUTABLES_MAX;
    if (device->vk.GetPipelineExecutablePropertiesKHR(device->handle, &whole, &executable_count,
                                                      lists->executables) < VK_SUCCESS)
        executable_count = 0;
    for (uint32_t index = 0; index < executable_count; index++) {
        const VkPipelineExecutableInfoKHR one = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                 NULL, handle, index};
        uint32_t count = STATISTICS_MAX;
        if (device->vk.GetPipelineExecutableStatisticsKHR(device->handle, &one, &count,
                                                          lists->statistics) < VK_SUCCESS)
            count = 0;
        for (uint32_t i = 0; i < count; i++)
            add_statistic(pipeline, &lists->executables[index], &lists->statistics[i]);
    }
    memory_free(lists);
}
