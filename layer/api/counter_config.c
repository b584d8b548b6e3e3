#include "layer/api/counter_config.h"

#include "common/counters/counter_list.h"
#include "common/counters/shipped.h"

#define SESSION_OR_COLLECTOR (HANDLE_SESSION | HANDLE_COLLECTOR)

bool counter_config_init(struct counter_config *config, struct handle handle)
{
    *config = (struct counter_config){
        .handle = handle,
        .selection = selection_create(handle.api->catalog),
    };
    return config->selection != NULL;
}

void counter_config_finish(struct counter_config *config)
{
    schedule_release(config->schedule);
    selection_destroy(config->selection);
}

struct schedule *counter_config_hold_schedule(struct counter_config *config)
{
    struct api_device *api = config->handle.api;
    os_mutex_lock(&api->lock);
    if (!config->schedule)
        config->schedule = schedule_create(config->selection, config->strategy);
    struct schedule *schedule = config->schedule ? schedule_hold(config->schedule) : NULL;
    os_mutex_unlock(&api->lock);
    return schedule;
}

/* The config's own reference keeps the result until the counters change. */
static const struct schedule *get_schedule(struct counter_config *config)
{
    struct schedule *schedule = counter_config_hold_schedule(config);
    schedule_release(schedule);
    return schedule;
}

static void invalidate_schedule(struct counter_config *config)
{
    schedule_release(config->schedule);
    config->schedule = NULL;
}

bool counter_config_copy(struct counter_config *config, struct counter_config *source)
{
    const struct schedule *schedule = get_schedule(source);
    if (!schedule)
        return false;
    for (uint32_t i = 0; i < schedule->plan->entry_count; i++)
        selection_set(config->selection, schedule->plan->entries[i].counter, true, NULL);
    config->strategy = source->strategy;
    config->schedule = schedule_hold(source->schedule);
    return true;
}

vktally_status counter_config_check_mutable(const struct counter_config *config)
{
    if (config->frozen_status == VKTALLY_OK)
        return VKTALLY_OK;
    return api_fail(config->handle.api, config->frozen_status, "call %s first",
                    config->handle.kind == HANDLE_SESSION ? "vktally_session_reset()"
                                                          : "vktally_frame_end()");
}

vktally_status counter_config_require_schedule(struct counter_config *config)
{
    const struct schedule *schedule = get_schedule(config);
    if (!schedule)
        return api_fail_memory(config->handle.api);
    if (schedule->pass_count == 0) {
        return api_fail(config->handle.api, VKTALLY_ERROR_NO_COUNTERS,
                        "enable at least one counter first, for example \"time,statistics\"");
    }
    return VKTALLY_OK;
}

/* A session has no frames, so it cannot enable a counter that only frames have. */
static bool is_allowed(const struct counter_config *config, const struct counter *counter)
{
    return config->handle.kind == HANDLE_COLLECTOR ||
           !(counter->definition.flags & COUNTER_FRAMES_ONLY);
}

static vktally_status check_allowed(const struct counter_config *config,
                                    const struct counter *counter)
{
    if (is_allowed(config, counter))
        return VKTALLY_OK;
    return api_fail(config->handle.api, VKTALLY_ERROR_FRAMES_ONLY,
                    "leave '%s' out of a session, or use a collector", counter->definition.name);
}

static void set_enabled(struct counter_config *config, uint32_t index, bool enabled)
{
    os_mutex_lock(&config->handle.api->lock);
    if (selection_is_enabled(config->selection, index) != enabled) {
        selection_set(config->selection, index, enabled, NULL);
        invalidate_schedule(config);
    }
    os_mutex_unlock(&config->handle.api->lock);
}

/* Adds the counters that one item of a list stands for. */
static vktally_status add_item(const struct counter_config *config,
                               const struct counter_list_item *item, bool enables,
                               struct selection *named)
{
    const struct api_device *api = config->handle.api;
    if (item->groups == 1U << GROUP_SHADER && enables && !api->device->features.counters.shaders)
        return api_fail(api, VKTALLY_ERROR_COUNTER_NOT_OFFERED, "%s",
                        api_device_shader_advice(api));
    if (item->groups == 1U << GROUP_HARDWARE && !api->device->features.counters.hardware)
        log_warn_once("no hardware counters: they need VKTALLY_COUNTERS=hardware, and a driver "
                      "that has some");
    for (uint32_t number = 0; item->groups && number < api->counter_count; number++) {
        const struct counter *counter = api_device_counter(api, number);
        /* Programs may count on `commands` being the same two counters on every device. */
        bool is_later_command =
            item->groups == 1U << GROUP_COMMANDS && shipped_is_added(counter->index);
        /* `all` does not enable shader counters, but it disables them. */
        bool is_named = counter_list_item_has_group(item, counter->definition.group) ||
                        (item->is_all && !enables);
        if (is_named && !is_later_command && is_allowed(config, counter))
            selection_set(named, counter->index, true, NULL);
    }
    if (item->groups)
        return VKTALLY_OK;

    const struct counter *counter;
    vktally_status status = api_device_find_counter(api, item->text, &counter);
    if (status != VKTALLY_OK)
        return status;
    selection_set(named, counter->index, true, NULL);
    return check_allowed(config, counter);
}

vktally_status api_choose_names(uint64_t id, const char *names, VkBool32 enabled)
{
    struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!names)
        return api_fail_null(config->handle.api, "`names`");
    struct selection *named = selection_create(selection_catalog(config->selection));
    vktally_status status =
        named ? counter_config_check_mutable(config) : api_fail_memory(config->handle.api);
    struct counter_list list = {.catalog = selection_catalog(config->selection), .rest = names};
    struct counter_list_item item;
    os_rwlock_read(&config->handle.api->names_lock);
    while (status == VKTALLY_OK && counter_list_next(&list, &item))
        status = add_item(config, &item, enabled, named);
    os_rwlock_unlock(&config->handle.api->names_lock);
    if (status == VKTALLY_OK) {
        for (uint32_t index = 0; (index = selection_next(named, index)) != COUNTER_NONE; index++)
            set_enabled(config, index, enabled);
    }
    selection_destroy(named);
    return status;
}

vktally_status api_choose_counter(uint64_t id, uint32_t number, VkBool32 enabled)
{
    struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    const struct counter *counter = api_device_counter(config->handle.api, number);
    if (!counter)
        return VKTALLY_ERROR_UNKNOWN_COUNTER;
    vktally_status status = counter_config_check_mutable(config);
    if (status == VKTALLY_OK && enabled)
        status = check_allowed(config, counter);
    if (status == VKTALLY_OK)
        set_enabled(config, counter->index, enabled);
    return status;
}

static const enum plan_strategy strategies[] = {
    [VKTALLY_PASSES_FEWEST] = PLAN_FEWEST,
    [VKTALLY_PASSES_TIME_APART] = PLAN_TIME_APART,
    [VKTALLY_PASSES_ONE_EACH] = PLAN_ONE_EACH,
};

vktally_status api_choose_strategy(uint64_t id, vktally_strategy strategy)
{
    struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if ((unsigned)strategy >= ARRAY_LENGTH(strategies)) {
        return api_fail(config->handle.api, VKTALLY_ERROR_INVALID_ARGUMENT,
                        "use one of VKTALLY_PASSES_*");
    }
    vktally_status status = counter_config_check_mutable(config);
    if (status == VKTALLY_OK && config->strategy != strategies[strategy]) {
        os_mutex_lock(&config->handle.api->lock);
        config->strategy = strategies[strategy];
        invalidate_schedule(config);
        os_mutex_unlock(&config->handle.api->lock);
    }
    return status;
}

vktally_status api_get_strategy(uint64_t id, vktally_strategy *strategy)
{
    const struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!strategy)
        return api_fail_null(config->handle.api, "`strategy`");
    for (unsigned i = 0; i < ARRAY_LENGTH(strategies); i++) {
        if (strategies[i] == config->strategy)
            *strategy = (vktally_strategy)i;
    }
    return VKTALLY_OK;
}

vktally_status api_list_counters(uint64_t id, uint32_t *numbers, uint32_t capacity, uint32_t *count)
{
    const struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    const struct api_device *api = config->handle.api;
    struct list_output list = {numbers, capacity, 0};
    for (uint32_t number = 0; number < api->counter_count; number++) {
        if (selection_is_enabled(config->selection, api->index_of_number[number]))
            list_output_add(&list, number);
    }
    return list_output_finish(&list, api, count);
}

vktally_status api_count_passes(uint64_t id, uint32_t *count)
{
    struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!count)
        return api_fail_null(config->handle.api, "`count`");
    const struct schedule *schedule = get_schedule(config);
    if (!schedule)
        return api_fail_memory(config->handle.api);
    *count = schedule->pass_count;
    if (*count == 0 && config->handle.kind == HANDLE_COLLECTOR)
        *count = 1; /* as tag_collector_pass_count() */
    return VKTALLY_OK;
}

vktally_status api_list_pass_counters(uint64_t id, uint32_t pass, uint32_t *numbers,
                                      uint32_t capacity, uint32_t *count)
{
    struct counter_config *config = handle_find(id, SESSION_OR_COLLECTOR);
    if (!config)
        return VKTALLY_ERROR_INVALID_HANDLE;
    const struct api_device *api = config->handle.api;
    const struct schedule *schedule = get_schedule(config);
    if (!schedule)
        return api_fail_memory(api);
    vktally_status status = counter_config_check_pass(config, pass);
    if (status != VKTALLY_OK)
        return status;
    struct list_output list = {numbers, capacity, 0};
    for (uint32_t i = 0; i < schedule->plan->entry_count; i++) {
        const struct plan_entry *entry = schedule->entries[i];
        if (schedule_pass_of(entry) == pass)
            list_output_add(&list, api->number_of_index[entry->counter]);
    }
    return list_output_finish(&list, api, count);
}

vktally_status counter_config_check_pass(const struct counter_config *config, uint32_t pass)
{
    if (pass < config->schedule->pass_count)
        return VKTALLY_OK;
    return api_fail(config->handle.api, VKTALLY_ERROR_UNKNOWN_PASS,
                    "use a pass index below %u, not %u", config->schedule->pass_count, pass);
}
