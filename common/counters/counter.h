/*
 * One counter: its definition, and the words that users see for the parts of it. Nothing here needs
 * a catalog, so the tables of sources and of shipped counters can build on it.
 */
#pragma once

#include <vulkan/vulkan_core.h>

#include "common/counters/formula.h"
#include "common/counters/name.h"
#include "common/model/builtin.h"

#define COUNTER_NONE UINT32_MAX

/* Catalog indices that code refers to by name. Those of `enum builtin_counter` come before them. */
enum fixed_counter {
    COUNTER_DRAWS = BUILTIN_COUNT,
    COUNTER_DISPATCHES,
    COUNTER_GPU_TIME_NS,
    COUNTER_CPU_TIME_NS,      /* frames only */
    COUNTER_GPU_BUSY_PERCENT, /* frames only */
    COUNTER_FIXED_COUNT,
};

/* Captures store the numbers of the enums below, so add constants at the end only. */
enum counter_group {
    GROUP_COMMANDS, /* always collected */
    GROUP_TIME,
    GROUP_STATISTICS,
    GROUP_OCCLUSION,
    GROUP_DERIVED,
    GROUP_HARDWARE,
    GROUP_SHADER, /* no part of `all`, because it rewrites the program's shaders */
    GROUP_COUNT,
};

enum counter_source {
    SOURCE_HOST, /* the CPU knows it without a query, so every counter pass has it */
    SOURCE_TIMESTAMPS,
    SOURCE_STATISTICS,
    SOURCE_OCCLUSION,
    SOURCE_HARDWARE,
    SOURCE_FORMULA,
    SOURCE_SHADER, /* rewritten shaders count it themselves */
    SOURCE_CALLS,  /* the reader works it out from a capture's calls, so no device offers it */
    SOURCE_COUNT,
};

enum counter_unit {
    UNIT_ITEMS,
    UNIT_NANOSECONDS,
    UNIT_CYCLES,
    UNIT_BYTES,
    UNIT_PERCENT,
    UNIT_RATIO,
    UNIT_ITEMS_PER_SECOND,
    UNIT_BYTES_PER_SECOND,
    UNIT_KELVIN,
    UNIT_WATTS,
    UNIT_VOLTS,
    UNIT_AMPS,
    UNIT_HERTZ,
    UNIT_GENERIC,
    UNIT_COUNT,
};

/* What the 64 bits of a value hold. */
enum counter_type {
    TYPE_UINT64,
    TYPE_INT64,
    TYPE_FLOAT64,
    TYPE_COUNT,
};

/* How a scope's value follows from the values of its parts. */
enum counter_merge {
    MERGE_SUM,
    MERGE_UNION, /* the union of their time intervals */
    MERGE_NONE,  /* it does not; a formula is evaluated again on its merged inputs */
    MERGE_COUNT,
};

enum counter_flag {
    COUNTER_FRAMES_ONLY = 1 << 0,
    COUNTER_RENDER_PASS_SCOPE = 1 << 1, /* its query must begin and end outside render passes */
    COUNTER_SLOWS_WORK = 1 << 2,        /* the driver says that counting it slows the GPU */
    COUNTER_SEES_OTHER_WORK = 1 << 3,   /* the driver says that concurrent work affects it */
    COUNTER_USER_DEFINED = 1 << 4,
};

/* Everything that a capture stores about a counter. None of the strings is NULL. */
struct counter_definition {
    const char *name;        /* letters, digits and _, no digit first; unique in any letter case */
    const char *driver_name; /* a hardware counter's name as the driver gives it; else empty */
    const char *category;
    const char *description;
    const char *formula; /* empty unless derived */
    enum counter_group group;
    enum counter_source source;
    enum counter_unit unit;
    enum counter_type type;
    enum counter_merge merge;
    uint32_t flags;
    uint32_t families; /* bit N: queue family N can count it */
    uint8_t uuid[VK_UUID_SIZE];
};

struct counter {
    struct counter_definition definition;
    uint32_t index;          /* in its catalog */
    uint32_t sum_slot;       /* its place in `segment_sum.counts`, or COUNTER_NONE */
    struct formula *formula; /* NULL unless derived */
    bool is_shadowed;        /* its name now finds a user's formula; see catalog_restore() */
    /* For a hardware counter of a live device: the driver's index for it in each queue family, or
     * COUNTER_NONE where the family cannot sample it. NULL for every other counter. */
    uint32_t *family_indices;
    VkPerformanceCounterStorageKHR storage; /* of a hardware counter */
};

/* Whether any queue family of the device can count it. */
static inline bool counter_is_offered(const struct counter *counter)
{
    return counter->definition.families != 0;
}

static inline bool counter_is_from_calls(const struct counter *counter)
{
    return counter->definition.source == SOURCE_CALLS;
}

/* Converts the 64 bits of a value to the double that a formula takes as its input. */
double counter_value_as_double(enum counter_type type, uint64_t bits);

/* The words that users see, such as "statistics", "ns", "uint64" and "sum". */
const char *counter_group_name(enum counter_group group);
const char *counter_unit_name(enum counter_unit unit);
const char *counter_type_name(enum counter_type type);
const char *counter_merge_name(enum counter_merge merge);

/* Sets the UUID from the name. For a user-defined counter it also depends on the formula. */
void counter_make_uuid(struct counter_definition *definition);

#define COUNTER_UUID_TEXT_SIZE 37
void counter_uuid_text(const uint8_t uuid[VK_UUID_SIZE], char text[COUNTER_UUID_TEXT_SIZE]);
