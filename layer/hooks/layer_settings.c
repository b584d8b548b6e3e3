#include "layer/hooks/layer_settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/util/decimal.h"
#include "common/util/memory.h"
#include "layer/device/chain.h"

typedef ARRAY(struct setting_pair) pair_list;

static const char *value_text(const VkLayerSettingEXT *setting, uint32_t i, struct arena *arena)
{
    const void *values = setting->pValues;
    char text[DECIMAL_TEXT_SIZE] = "";
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return ((const char *const *)values)[i];
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        return ((const VkBool32 *)values)[i] ? "true" : "false";
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        snprintf(text, sizeof(text), "%" PRId32, ((const int32_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        snprintf(text, sizeof(text), "%" PRId64, ((const int64_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        snprintf(text, sizeof(text), "%" PRIu32, ((const uint32_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        snprintf(text, sizeof(text), "%" PRIu64, ((const uint64_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_FLOAT32_EXT:
        decimal_format(text, ((const float *)values)[i], 6);
        break;
    case VK_LAYER_SETTING_TYPE_FLOAT64_EXT:
        decimal_format(text, ((const double *)values)[i], 6);
        break;
    default:
        break;
    }
    return arena_copy_text(arena, text, sizeof(text));
}

static bool is_ours(const VkLayerSettingEXT *setting)
{
    /* The 32-bit layer's name has a suffix. */
    return setting->pLayerName && (strcmp(setting->pLayerName, SETTINGS_LAYER_NAME) == 0 ||
                                   strcmp(setting->pLayerName, SETTINGS_LAYER_NAME "_32") == 0);
}

static void add_pairs(pair_list *pairs, const VkLayerSettingEXT *setting, struct arena *arena)
{
    if (!is_ours(setting) || !setting->pSettingName || !setting->pValues)
        return;
    for (uint32_t i = 0; i < setting->valueCount; i++) {
        const char *value = value_text(setting, i, arena);
        if (!value ||
            !array_push(pairs, (struct setting_pair){setting->pSettingName, value, i > 0}))
            log_warn_once("the program's value of the setting '%s' is lost", setting->pSettingName);
    }
}

void layer_settings_load(struct settings *settings, const void *chain)
{
    pair_list pairs = {0};
    struct arena arena = {0};
    const VkStructureType type = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT;
    for (const VkLayerSettingsCreateInfoEXT *given = chain_find(chain, type); given;
         given = chain_find(given->pNext, type)) {
        for (uint32_t i = 0; i < given->settingCount; i++)
            add_pairs(&pairs, &given->pSettings[i], &arena);
    }
    settings_load(settings, pairs.items, pairs.count);
    array_finish(&pairs);
    arena_finish(&arena);
}

const void *layer_settings_skip(const void *chain)
{
    const VkLayerSettingsCreateInfoEXT *given = chain;
    if (!given || given->sType != VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT)
        return chain;
    for (uint32_t i = 0; i < given->settingCount; i++) {
        if (!is_ours(&given->pSettings[i]))
            return chain;
    }
    return given->pNext;
}
