#include "layer/api/totals.h"

#include "common/counters/values.h"

struct pass_total {
    vktally_status status;
    struct segment_sum *sum;
    struct span_union times;
    struct span time; /* computed from `times` when the first value is read */
    struct formula_facts facts;
    bool has_facts;
};

struct totals {
    const struct api_device *api;
    const struct result_set *result_set;
    bool is_frame, has_times;
    struct pass_total passes[];
};

struct total_inputs {
    const struct totals *totals;
    const struct plan_entry *entry;
};

static size_t aligned_size(const struct sum_layout *layout)
{
    return (segment_sum_size(layout) + 7) / 8 * 8;
}

struct totals *totals_create(const struct api_device *api, const struct result_set *set,
                             bool is_frame)
{
    const struct schedule *schedule = set->schedule;
    size_t head = sizeof(struct totals) + schedule->pass_count * sizeof(struct pass_total);
    size_t size = head;
    for (uint32_t pass = 0; pass < schedule->pass_count; pass++)
        size += aligned_size(&schedule->layouts[pass]);
    struct totals *totals = memory_alloc(1, size);
    if (!totals)
        return NULL;
    totals->api = api;
    totals->result_set = set;
    totals->is_frame = is_frame;
    char *next = (char *)totals + head;
    for (uint32_t pass = 0; pass < schedule->pass_count; pass++) {
        totals->passes[pass].sum = (struct segment_sum *)next;
        next += aligned_size(&schedule->layouts[pass]);
    }
    return totals;
}

void totals_destroy(struct totals *totals)
{
    for (uint32_t pass = 0; totals && pass < totals->result_set->schedule->pass_count; pass++)
        span_union_finish(&totals->passes[pass].times);
    memory_free(totals);
}

void totals_add(struct totals *totals, uint32_t pass, const struct sample_result *result)
{
    struct pass_total *total = &totals->passes[pass];
    segment_sum_merge(total->sum, &totals->result_set->schedule->layouts[pass],
                      (const struct segment_sum *)result->sum);
    if (result->has_facts)
        sample_result_merge_facts(&total->facts, &total->has_facts, &result->facts);
    if (!span_union_add(&total->times, &result->time))
        total->status = VKTALLY_ERROR_OUT_OF_MEMORY;
    if (result->was_left_open)
        total->status = VKTALLY_ERROR_STILL_OPEN;
}

void totals_fail(struct totals *totals, uint32_t pass, vktally_status status)
{
    totals->passes[pass].status = status;
}

/* Of several reasons for an absent value, the status names the one that the caller can act on. */
static struct counter_reading reading_of(struct counter_value value)
{
    if (value.reasons & SCOPE_DEVICE_LOST)
        return (struct counter_reading){VKTALLY_ERROR_DEVICE_LOST, SCOPE_DEVICE_LOST, 0};
    if (value.reasons & SCOPE_SIMULTANEOUS_USE)
        return (struct counter_reading){VKTALLY_ERROR_SIMULTANEOUS_USE, SCOPE_SIMULTANEOUS_USE, 0};
    return (struct counter_reading){value.reasons ? VKTALLY_NOT_MEASURED : VKTALLY_OK,
                                    value.reasons, value.bits};
}

static struct counter_reading read_input(const void *context, uint32_t position,
                                         const struct counter *counter)
{
    const struct total_inputs *inputs = context;
    const struct totals *totals = inputs->totals;
    uint32_t pass = inputs->entry->inputs[position].pass;
    if (pass == PLAN_ANY)
        pass = schedule_pass_of(inputs->entry);
    const struct pass_total *total = &totals->passes[pass];
    if (total->status != VKTALLY_OK)
        return (struct counter_reading){.status = total->status};
    if ((counter->definition.flags & COUNTER_FRAMES_ONLY) && !totals->is_frame)
        return (struct counter_reading){.status = VKTALLY_ERROR_FRAMES_ONLY};
    const struct scope_sums sums = {
        .layout = &totals->result_set->schedule->layouts[pass],
        .counts = total->sum,
        .gpu_time = &total->time,
        .cpu_time = &(struct span){.busy_ns = totals->result_set->cpu_time_ns},
    };
    return reading_of(values_read(&sums, counter));
}

static struct counter_reading read_formula(const struct catalog *catalog,
                                           const struct formula *formula,
                                           const struct formula_facts *facts, input_reader *read,
                                           const void *context)
{
    double inputs[FORMULA_INPUTS_MAX];
    for (uint32_t i = 0; i < formula->input_count; i++) {
        const struct counter *counter = catalog_at(catalog, formula->inputs[i]);
        struct counter_reading reading = read(context, i, counter);
        if (reading.status != VKTALLY_OK)
            return reading;
        inputs[i] = counter_value_as_double(counter->definition.type, reading.bits);
    }
    double number = formula_evaluate(formula, inputs, facts);
    if (isnan(number))
        return (struct counter_reading){.status = VKTALLY_UNDEFINED};
    struct counter_reading reading = {.status = VKTALLY_OK};
    memcpy(&reading.bits, &number, sizeof(number));
    return reading;
}

vktally_value totals_evaluate(const struct api_device *api, const struct counter *counter,
                              const struct formula_facts *facts, input_reader *read,
                              const void *context)
{
    struct counter_reading reading =
        counter->formula ? read_formula(api->catalog, counter->formula, facts, read, context)
                         : read(context, 0, counter);
    return (vktally_value){
        .counter = api->number_of_index[counter->index],
        .type = api_type_of(counter),
        .status = reading.status,
        .is_present = reading.status == VKTALLY_OK,
        .exact.u64 = reading.bits,
        .number = counter_value_as_double(counter->definition.type, reading.bits),
        .reason = reading.flags ? scope_flag_name((unsigned)__builtin_ctz(reading.flags)) : NULL,
    };
}

vktally_value totals_value(struct totals *totals, const struct plan_entry *entry)
{
    for (uint32_t pass = 0; !totals->has_times && pass < totals->result_set->schedule->pass_count;
         pass++)
        totals->passes[pass].time = span_union_take(&totals->passes[pass].times);
    totals->has_times = true;

    const struct pass_total *total = &totals->passes[schedule_pass_of(entry)];
    return totals_evaluate(totals->api, catalog_at(totals->api->catalog, entry->counter),
                           total->has_facts ? &total->facts : NULL, read_input,
                           &(struct total_inputs){totals, entry});
}

static const char *advice_for(vktally_status status)
{
    switch (status) {
    case VKTALLY_ERROR_DEVICE_LOST:
        return "create a new device and measure again";
    case VKTALLY_ERROR_SIMULTANEOUS_USE:
        return "record without simultaneous use; or attach the secondary, run it on one queue at a "
               "time, and read its first execution in a render pass";
    case VKTALLY_ERROR_FRAMES_ONLY:
        return "read it with vktally_frame_value()";
    case VKTALLY_ERROR_STILL_OPEN:
        return "end each tag in the command buffer that began it";
    case VKTALLY_ERROR_PASS_MISMATCH:
        return "record the same tags in every pass; vktally_frame_check() tells where they differ";
    case VKTALLY_ERROR_NOT_SUBMITTED:
        return "attach and submit a command buffer in every pass";
    default:
        return "free some memory and try again";
    }
}

vktally_status totals_read(struct totals *totals, uint32_t number, vktally_value *value)
{
    const struct api_device *api = totals->api;
    const struct counter *counter = api_device_counter(api, number);
    if (!counter)
        return VKTALLY_ERROR_UNKNOWN_COUNTER;
    const char *name = counter->definition.name;
    const struct plan_entry *entry = plan_find(totals->result_set->schedule->plan, counter->index);
    if (!entry) {
        return api_fail(api, VKTALLY_ERROR_COUNTER_NOT_ENABLED,
                        "enable '%s' before the session or frame begins", name);
    }
    *value = totals_value(totals, entry);
    if (value->status < 0)
        handle_log(api, value->status, "'%s' has no value; %s", name, advice_for(value->status));
    return value->status;
}
