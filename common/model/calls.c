#include "common/model/calls.h"

#include "common/util/memory.h"

#define CALL_ROW(enumerator, name, class) {name, class},

static const struct {
    const char *name;
    enum call_class class;
} types[] = {CALL_TYPES(CALL_ROW)};

const char *call_type_name(enum call_type type)
{
    return types[type].name;
}

enum call_class call_type_class(enum call_type type)
{
    return types[type].class;
}

const char *call_class_name(enum call_class class)
{
    static const char *const names[CALL_CLASS_COUNT] = {
        [CALL_CLASS_WAIT_GPU] = "wait_gpu",   [CALL_CLASS_WAIT_DISPLAY] = "wait_display",
        [CALL_CLASS_SUBMIT] = "submit",       [CALL_CLASS_COMPILE] = "compile",
        [CALL_CLASS_MEMORY] = "memory",       [CALL_CLASS_HOST_COPY] = "host_copy",
        [CALL_CLASS_SWAPCHAIN] = "swapchain",
    };
    return names[class];
}

const char *present_mode_name(uint64_t mode)
{
    static const struct {
        uint32_t mode;
        const char *name;
    } modes[] = {
        {0, "immediate"},
        {1, "mailbox"},
        {2, "fifo"},
        {3, "fifo_relaxed"},
        {1000111000, "shared_demand_refresh"},
        {1000111001, "shared_continuous_refresh"},
        {1000361000, "fifo_latest_ready"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(modes); i++) {
        if (modes[i].mode == mode)
            return modes[i].name;
    }
    return "unknown";
}
