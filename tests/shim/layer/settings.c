/* Reads the SHIM_* variables. They are read anew for each instance and device. */
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNIVERSAL (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)

static const struct {
    const char *name;
    VkQueueFlags flags;
} family_kinds[] = {
    {"graphics", UNIVERSAL},
    {"protected", UNIVERSAL | VK_QUEUE_PROTECTED_BIT},
    {"compute", VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT},
    {"transfer", VK_QUEUE_TRANSFER_BIT},
    {"video", QUEUE_VIDEO_DECODE | VK_QUEUE_TRANSFER_BIT},
};

static const char *text_of(const char *variable, const char *fallback)
{
    const char *text = getenv(variable);
    return text && *text ? text : fallback;
}

static uint64_t number_of(const char *variable, const char *fallback)
{
    return strtoull(text_of(variable, fallback), NULL, 10);
}

/* Reads ":NUMBER" if it stands at the cursor. */
static uint64_t take_field(const char **cursor, uint64_t fallback)
{
    if (**cursor != ':')
        return fallback;
    char *end = NULL;
    uint64_t value = strtoull(*cursor + 1, &end, 10);
    *cursor = end;
    return value;
}

static VkQueueFlags take_family_kind(const char **cursor)
{
    for (size_t i = 0; i < COUNT_OF(family_kinds); i++) {
        size_t length = strlen(family_kinds[i].name);
        if (strncmp(*cursor, family_kinds[i].name, length) == 0) {
            *cursor += length;
            return family_kinds[i].flags;
        }
    }
    fprintf(stderr, "shim: SHIM_FAMILIES: no kind of family at '%s'\n", *cursor);
    abort();
}

static void read_families(struct settings *settings)
{
    const char *cursor = text_of("SHIM_FAMILIES", "");
    while (*cursor && settings->family_count < FAMILIES_MAX) {
        VkQueueFamilyProperties *family = &settings->families[settings->family_count++];
        family->queueFlags = take_family_kind(&cursor);
        family->queueCount = (uint32_t)take_field(&cursor, 1);
        family->timestampValidBits = (uint32_t)take_field(&cursor, 64);
        family->minImageTransferGranularity = (VkExtent3D){1, 1, 1};
        cursor += *cursor == ',';
    }
    settings->simulated = settings->family_count > 0;
}

static void read_failure(struct settings *settings)
{
    const char *cursor = text_of("SHIM_FAIL", "");
    size_t length = strcspn(cursor, ":");
    snprintf(settings->fail_name, sizeof settings->fail_name, "%.*s", (int)length, cursor);
    cursor += length;
    settings->fail_first = take_field(&cursor, 1);
    settings->fail_count = take_field(&cursor, 1);
}

void settings_read(struct settings *settings)
{
    *settings = (struct settings){
        /* In picoseconds, so that no locale is involved. */
        .period = (float)(strtod(text_of("SHIM_PERIOD_PS", "1000"), NULL) / 1000),
        .ticks_per_unit = number_of("SHIM_TICKS_PER_UNIT", "100"),
        .wrap_after_ms = number_of("SHIM_WRAP_AFTER_MS", "0"),
        .wrap_in_submit = number_of("SHIM_WRAP_IN_SUBMIT", "0"),
        .reversed_units = number_of("SHIM_REVERSED_UNITS", "0"),
        .counters_per_pass = number_of("SHIM_COUNTERS_PER_PASS", "2"),
        .lose_at_submit = number_of("SHIM_LOSE_AT_SUBMIT", "0"),
        .driver_id = (uint32_t)number_of("SHIM_DRIVER_ID", "0"),
        .refresh_ns = number_of("SHIM_REFRESH_MS", "0") * 1000000,
    };
    snprintf(settings->traits, sizeof settings->traits, ",%s,", text_of("SHIM_TRAITS", ""));
    read_families(settings);
    read_failure(settings);
}

bool settings_have(const struct settings *settings, const char *trait)
{
    char word[64];
    snprintf(word, sizeof word, ",%s,", trait);
    return settings->simulated && strstr(settings->traits, word);
}
