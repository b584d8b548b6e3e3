#include "cli/analysis/scopes/columns.h"

#include "common/counters/shipped.h"

/* What the stream does with a counter of the catalog. */
enum column_use {
    USE_COLUMN = 1 << 0,    /* it has a column */
    USE_SHOWN = 1 << 1,     /* it was asked for */
    USE_NEEDED = 1 << 2,    /* it is shown, or is an input of a counter that is */
    USE_COLLECTED = 1 << 3, /* the capture has values for it */
};

static const uint32_t fixed_counters[COLUMN_FIXED_COUNT] = {
    [COLUMN_DRAWS] = COUNTER_DRAWS,
    [COLUMN_DISPATCHES] = COUNTER_DISPATCHES,
    [COLUMN_GPU_TIME_NS] = COUNTER_GPU_TIME_NS,
    [COLUMN_CPU_TIME_NS] = COUNTER_CPU_TIME_NS,
    [COLUMN_GPU_BUSY_PERCENT] = COUNTER_GPU_BUSY_PERCENT,
};

/* Marks a counter and the counters that it is computed from. */
static void mark_with_inputs(uint8_t *uses, const struct counter *counter, uint8_t use)
{
    uses[counter->index] |= use;
    for (uint32_t i = 0; counter->formula && i < counter->formula->input_count; i++)
        uses[counter->formula->inputs[i]] |= use;
    uses[COUNTER_GPU_TIME_NS] |= uses[COUNTER_GPU_BUSY_PERCENT] & use;
    uses[COUNTER_CPU_TIME_NS] |= uses[COUNTER_GPU_BUSY_PERCENT] & use;
}

static void mark_shown(uint8_t *uses, const struct counter *counter)
{
    mark_with_inputs(uses, counter, USE_COLUMN | (counter_is_offered(counter) ? USE_NEEDED : 0));
    uses[counter->index] |= USE_SHOWN | USE_NEEDED;
}

static bool has_inputs(const uint8_t *uses, const struct formula *formula)
{
    for (uint32_t i = 0; i < formula->input_count; i++) {
        if (!(uses[formula->inputs[i]] & USE_COLLECTED))
            return false;
    }
    return true;
}

static bool is_missing_cpu_counter(const struct capture_info *info, const struct counter *counter)
{
    return counter->definition.group == GROUP_COMMANDS && counter->sum_slot != COUNTER_NONE &&
           (info->undeclared_cpu_counters >> (counter->sum_slot - SUM_CPU_SLOT(0)) & 1);
}

/*
 * `draws` and `dispatches` are always shown. Any other counter, including a CPU counter that was
 * added later, is shown only if the capture lists it, so an old capture exports as it always did.
 */
static void mark_uses(uint8_t *uses, const struct capture_info *info, uint32_t first_defined)
{
    for (uint32_t i = 0; i < COLUMN_FIXED_COUNT; i++)
        uses[fixed_counters[i]] = USE_COLUMN;
    uses[COUNTER_DRAWS] = uses[COUNTER_DISPATCHES] =
        USE_COLUMN | USE_SHOWN | USE_NEEDED | USE_COLLECTED;
    uses[COUNTER_CPU_TIME_NS] |= USE_COLLECTED;
    for (uint32_t i = 0; i < info->column_count; i++) {
        const struct counter *counter = catalog_at(info->catalog, info->columns[i]);
        mark_shown(uses, counter);
        if (counter_is_offered(counter))
            mark_with_inputs(uses, counter, USE_COLLECTED);
    }
    uses[COUNTER_GPU_BUSY_PERCENT] |= uses[COUNTER_GPU_TIME_NS] & USE_COLLECTED;
    for (uint32_t index = COUNTER_WAIT_GPU_NS; info->keeps_calls && index < shipped_count();
         index++)
        uses[index] = USE_COLUMN | USE_SHOWN | USE_NEEDED | USE_COLLECTED;

    for (uint32_t index = 0; index < catalog_count(info->catalog); index++) {
        const struct counter *counter = catalog_at(info->catalog, index);
        if (is_missing_cpu_counter(info, counter))
            uses[index] &= ~USE_COLLECTED;
        if (counter->is_shadowed)
            uses[index] &= ~USE_SHOWN;
        if (index >= first_defined)
            mark_shown(uses, counter);
        if (counter->formula && has_inputs(uses, counter->formula))
            mark_with_inputs(uses, counter, USE_COLLECTED);
    }
}

static bool add_column(struct columns *columns, const struct counter *counter, uint8_t use)
{
    uint32_t column = columns->count++;
    bool collected = use & USE_COLLECTED;
    columns->column_of[counter->index] = column;
    columns->items[column] = (struct scope_column){counter, use & USE_SHOWN, collected, NULL};
    columns->needed[column] = use & USE_NEEDED;
    if (!collected) {
        if (use & USE_NEEDED)
            columns->constant_flags |=
                counter_is_offered(counter) || counter->definition.source == SOURCE_HOST
                    ? SCOPE_NOT_SAMPLED
                    : SCOPE_UNSUPPORTED;
        return true;
    }
    if (counter->sum_slot != COUNTER_NONE) {
        uint32_t bit = SUM_SLOT_BIT(counter->sum_slot);
        *(column < 64 ? &columns->first_word_slots : &columns->later_word_slots) |= bit;
        columns->needed_slots |= use & USE_NEEDED ? bit : 0;
        columns->column_of_slot[counter->sum_slot] = column;
        return true;
    }
    if (counter->formula)
        return array_push(&columns->derived, column);
    return column < COLUMN_FIXED_COUNT || counter_is_from_calls(counter) ||
           array_push(&columns->hardware, hardware_slot_of(counter));
}

static bool link_inputs(struct columns *columns)
{
    size_t total = 1;
    for (uint32_t column = 0; column < columns->count; column++) {
        const struct formula *formula = columns->items[column].counter->formula;
        total += formula ? formula->input_count : 0;
    }
    if (!array_reserve(&columns->inputs, total))
        return false;
    uint32_t *next = columns->inputs.items;
    for (uint32_t column = 0; column < columns->count; column++) {
        const struct formula *formula = columns->items[column].counter->formula;
        columns->items[column].inputs = formula ? next : NULL;
        for (uint32_t i = 0; formula && i < formula->input_count; i++)
            *next++ = columns->column_of[formula->inputs[i]];
    }
    return true;
}

static bool add_columns(struct columns *columns, const struct catalog *catalog, const uint8_t *uses)
{
    uint32_t count = catalog_count(catalog);
    bool added = true;
    for (uint32_t index = 0; index < count; index++)
        columns->column_of[index] = SCOPE_COLUMN_NONE;
    for (uint32_t i = 0; i < COLUMN_FIXED_COUNT; i++)
        added &=
            add_column(columns, catalog_at(catalog, fixed_counters[i]), uses[fixed_counters[i]]);
    for (uint32_t position = 0; position < count; position++) {
        const struct counter *counter = catalog_in_public_order(catalog, position);
        uint32_t index = counter->index;
        if ((uses[index] & USE_COLUMN) && columns->column_of[index] == SCOPE_COLUMN_NONE)
            added &= add_column(columns, counter, uses[index]);
    }
    columns->words = (columns->count + 63) / 64;
    columns->layout.builtins = columns->needed_slots & BUILTIN_ALL;
    columns->layout.hardware = columns->hardware.items;
    columns->layout.hardware_count = (uint32_t)columns->hardware.count;
    return added && link_inputs(columns);
}

bool columns_init(struct columns *columns, struct capture_file *file,
                  const struct scope_options *options, struct capture_error *error)
{
    *columns = (struct columns){0};
    uint32_t first_defined = catalog_count(file->catalog);
    struct counter_error fault;
    if (options->definitions && *options->definitions &&
        !catalog_define(file->catalog, options->definitions, &fault))
        return capture_fail(error, CAPTURE_FAULT_OPTION, "%s", fault.message);

    uint32_t count = catalog_count(file->catalog);
    uint8_t *uses = memory_alloc(count, sizeof(*uses));
    columns->items = memory_alloc(count, sizeof(*columns->items));
    columns->column_of = memory_alloc(count, sizeof(*columns->column_of));
    columns->needed = memory_alloc(count, sizeof(*columns->needed));
    bool ready = uses && columns->items && columns->column_of && columns->needed;
    if (ready) {
        mark_uses(uses, &file->info, first_defined);
        ready = add_columns(columns, file->catalog, uses);
    }
    memory_free(uses);
    if (options->without_derived)
        columns->derived.count = 0;
    if (!ready)
        return capture_fail_memory(error);
    return columns->count <= COLUMNS_MAX ||
           capture_fail(error, CAPTURE_FAULT_UNREADABLE, "the capture has more than %d counters",
                        COLUMNS_MAX);
}

void columns_finish(struct columns *columns)
{
    memory_free(columns->items);
    memory_free(columns->column_of);
    memory_free(columns->needed);
    array_finish(&columns->inputs);
    array_finish(&columns->hardware);
    array_finish(&columns->derived);
}

static void set_value(struct scope *scope, uint32_t column, union scope_value value)
{
    scope->values[column] = value;
    scope->present[column / 64] |= UINT64_C(1) << (column % 64);
}

/* Sets a value that is present. For an absent one, returns its reasons if the column is needed. */
static uint32_t store(const struct columns *columns, struct scope *scope, uint32_t column,
                      struct counter_value value)
{
    if (value.reasons)
        return columns->needed[column] ? value.reasons : 0;
    set_value(scope, column, (union scope_value){.u = value.bits});
    return 0;
}

/* Also initializes the `present` bits. Returns the reasons for needed counts that are absent. */
static uint32_t fill_counts(const struct columns *columns, struct scope *scope,
                            const struct scope_sums *sums)
{
    const uint64_t *counts = sums->counts->counts;
    uint32_t slots = values_present_counts(sums);
    union scope_value *values = scope->values;
    uint64_t present = 0;
    for (uint32_t left = columns->first_word_slots & slots; left; left &= left - 1) {
        size_t slot = (size_t)__builtin_ctz(left);
        uint32_t column = columns->column_of_slot[slot];
        values[column].u = counts[slot];
        present |= UINT64_C(1) << column;
    }
    scope->present[0] = present;
    for (uint32_t word = 1; word < columns->words; word++)
        scope->present[word] = 0;
    for (uint32_t left = columns->later_word_slots & slots; left; left &= left - 1) {
        int slot = __builtin_ctz(left);
        set_value(scope, columns->column_of_slot[slot], (union scope_value){.u = counts[slot]});
    }
    return columns->needed_slots & ~slots ? values_absent_count(sums).reasons : 0;
}

static uint32_t fill_hardware(const struct columns *columns, struct scope *scope,
                              const struct segment_sum *sum)
{
    const struct scope_sums sums = {
        .layout = &columns->layout, .counts = sum, .flags = scope->flags};
    uint32_t reasons = 0;
    scope->shader_balance = 0;
    for (uint32_t slot = 0; slot < columns->layout.hardware_count; slot++) {
        uint32_t column = columns->column_of[columns->layout.hardware[slot].counter];
        const struct counter *counter = columns->items[column].counter;
        reasons |= store(columns, scope, column, values_hardware(&sums, counter, slot));
        if (sum->shader_balance && values_has_shader_counts(sum, counter, slot)) {
            scope->values[column].u = sum->hardware[slot].bits;
            scope->shader_balance = sum->shader_balance;
        }
    }
    return reasons;
}

void columns_fill(const struct columns *columns, struct scope *scope, const struct segment_sum *sum,
                  const struct span *time)
{
    const struct scope_sums sums = {.counts = sum, .gpu_time = time, .flags = scope->flags};
    uint32_t reasons = columns->constant_flags | fill_counts(columns, scope, &sums);
    if (columns->items[COLUMN_GPU_TIME_NS].collected)
        reasons |= store(columns, scope, COLUMN_GPU_TIME_NS, values_gpu_time(&sums));
    if (columns->layout.hardware_count > 0)
        reasons |= fill_hardware(columns, scope, sum);
    scope->flags = ((scope->flags | sum->flags) & SCOPE_FLAGS_REMARKS) | reasons;
}

void columns_fill_cpu(const struct columns *columns, struct scope *frame, const struct span *cpu)
{
    struct scope_sums sums = {.cpu_time = cpu};
    frame->flags |= store(columns, frame, COLUMN_CPU_TIME_NS, values_cpu_time(&sums));
    if (!scope_has(frame, COLUMN_GPU_TIME_NS))
        return;
    const struct span gpu = {.busy_ns = frame->values[COLUMN_GPU_TIME_NS].u};
    sums.gpu_time = &gpu;
    frame->flags |= store(columns, frame, COLUMN_GPU_BUSY_PERCENT, values_gpu_busy(&sums));
}

void columns_fill_from_calls(const struct columns *columns, struct scope *frame, uint32_t counter,
                             bool is_known, uint64_t value)
{
    struct counter_value known = {.bits = value, .reasons = is_known ? 0 : SCOPE_NOT_SAMPLED};
    uint32_t reasons = store(columns, frame, columns->column_of[counter], known);
    if (!(frame->flags & SCOPE_INCOMPLETE))
        frame->flags |= reasons;
}

void columns_derive(const struct columns *columns, struct scope *scope)
{
    if (columns->derived.count == 0)
        return;
    struct formula_facts facts = formula_facts_of(scope->facts.views ? &scope->facts : NULL);
    for (size_t i = 0; i < columns->derived.count; i++) {
        const struct scope_column *column = &columns->items[columns->derived.items[i]];
        const struct formula *formula = column->counter->formula;
        if ((scope->flags & SCOPE_PARTIAL) && values_need_gpu_time(column->counter)) {
            scope->flags |= SCOPE_NO_TIMESTAMPS;
            continue;
        }
        double inputs[FORMULA_INPUTS_MAX];
        uint32_t known = 0;
        for (; known < formula->input_count && scope_has(scope, column->inputs[known]); known++) {
            uint32_t input = column->inputs[known];
            inputs[known] = counter_value_as_double(columns->items[input].counter->definition.type,
                                                    scope->values[input].u);
        }
        double value = known == formula->input_count ? formula_evaluate(formula, inputs, &facts)
                                                     : FORMULA_ABSENT;
        if (!isnan(value))
            set_value(scope, columns->derived.items[i], (union scope_value){.f = value});
    }
}
