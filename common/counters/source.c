#include "common/counters/source.h"

static bool host_offers(const struct family_description *family, uint32_t counter)
{
    (void)family;
    (void)counter;
    return true;
}

static bool timestamps_offer(const struct family_description *family, uint32_t counter)
{
    (void)counter;
    return family->timestamps;
}

static void timestamps_request(const struct counter *counter, uint32_t family,
                               struct pass_queries *queries)
{
    (void)counter;
    (void)family;
    queries->time = true;
}

static bool builtin_offers(const struct family_description *family, uint32_t counter)
{
    return family->builtins & BUILTIN_BIT(counter);
}

static void builtin_request(const struct counter *counter, uint32_t family,
                            struct pass_queries *queries)
{
    (void)family;
    if (counter->index < BUILTIN_COUNT)
        queries->builtins |= BUILTIN_BIT(counter->index);
}

static void hardware_request(const struct counter *counter, uint32_t family,
                             struct pass_queries *queries)
{
    if (!counter->family_indices)
        return;
    queries->hardware[queries->hardware_count] = counter->index;
    queries->hardware_indices[queries->hardware_count++] = counter->family_indices[family];
    if (counter->definition.flags & COUNTER_RENDER_PASS_SCOPE)
        queries->render_pass_scope = true;
}

static bool shaders_offer(const struct family_description *family, uint32_t counter)
{
    (void)counter;
    return family->shaders;
}

static void shaders_request(const struct counter *counter, uint32_t family,
                            struct pass_queries *queries)
{
    (void)counter;
    (void)family;
    queries->shaders = true;
}

const struct source_operations counter_sources[SOURCE_COUNT] = {
    [SOURCE_HOST] = {"host", host_offers, NULL, false},
    [SOURCE_TIMESTAMPS] = {"timestamps", timestamps_offer, timestamps_request, false},
    [SOURCE_STATISTICS] = {"statistics", builtin_offers, builtin_request, false},
    [SOURCE_OCCLUSION] = {"occlusion", builtin_offers, builtin_request, false},
    [SOURCE_HARDWARE] = {"hardware", NULL, hardware_request, true},
    [SOURCE_FORMULA] = {"formula", NULL, NULL, false},
    [SOURCE_SHADER] = {"shader", shaders_offer, shaders_request, false},
    [SOURCE_CALLS] = {"calls", NULL, NULL, false},
};

const char *counter_source_name(enum counter_source source)
{
    return counter_sources[source].name;
}
