#include "common/counters/counter.h"

#include <stdio.h>
#include <string.h>

double counter_value_as_double(enum counter_type type, uint64_t bits)
{
    if (type == TYPE_UINT64)
        return (double)bits;
    if (type == TYPE_INT64)
        return (double)(int64_t)bits;
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

const char *counter_group_name(enum counter_group group)
{
    static const char *const names[GROUP_COUNT] = {
        [GROUP_COMMANDS] = "commands",     [GROUP_TIME] = "time",
        [GROUP_STATISTICS] = "statistics", [GROUP_OCCLUSION] = "occlusion",
        [GROUP_DERIVED] = "derived",       [GROUP_HARDWARE] = "hardware",
        [GROUP_SHADER] = "shader",
    };
    return names[group];
}

const char *counter_unit_name(enum counter_unit unit)
{
    static const char *const names[UNIT_COUNT] = {
        [UNIT_ITEMS] = "items",
        [UNIT_NANOSECONDS] = "ns",
        [UNIT_CYCLES] = "cycles",
        [UNIT_BYTES] = "bytes",
        [UNIT_PERCENT] = "percent",
        [UNIT_RATIO] = "ratio",
        [UNIT_ITEMS_PER_SECOND] = "items_per_second",
        [UNIT_BYTES_PER_SECOND] = "bytes_per_second",
        [UNIT_KELVIN] = "kelvin",
        [UNIT_WATTS] = "watts",
        [UNIT_VOLTS] = "volts",
        [UNIT_AMPS] = "amps",
        [UNIT_HERTZ] = "hertz",
        [UNIT_GENERIC] = "generic",
    };
    return names[unit];
}

const char *counter_type_name(enum counter_type type)
{
    static const char *const names[TYPE_COUNT] = {
        [TYPE_UINT64] = "uint64", [TYPE_INT64] = "int64", [TYPE_FLOAT64] = "float64"};
    return names[type];
}

const char *counter_merge_name(enum counter_merge merge)
{
    static const char *const names[MERGE_COUNT] = {
        [MERGE_SUM] = "sum", [MERGE_UNION] = "union", [MERGE_NONE] = "none"};
    return names[merge];
}

void counter_make_uuid(struct counter_definition *definition)
{
    uint64_t half = counter_name_hash(0, "vktally");
    if (definition->flags & COUNTER_USER_DEFINED)
        half = counter_name_hash(half, definition->formula);
    for (unsigned i = 0; i < VK_UUID_SIZE; i++) {
        if (i % 8 == 0)
            half = counter_name_hash(half, definition->name);
        definition->uuid[i] = (uint8_t)(half >> (i % 8 * 8));
    }
    /* Set the variant and version 8, which leaves all other bits to whoever makes the UUID. */
    definition->uuid[6] = (definition->uuid[6] & 0x0f) | 0x80;
    definition->uuid[8] = (definition->uuid[8] & 0x3f) | 0x80;
}

void counter_uuid_text(const uint8_t uuid[VK_UUID_SIZE], char text[COUNTER_UUID_TEXT_SIZE])
{
    for (unsigned i = 0; i < VK_UUID_SIZE; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text += snprintf(text, 3, "%02x", uuid[i]);
    }
}
