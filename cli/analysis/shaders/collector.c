#include "cli/analysis/shaders/collector.h"

#include "common/counters/driver.h"
bool shader_collector_init(struct shader_collector *collector, struct shader_table *table,
                           const struct scope_stream *stream)
{
    *collector = (struct shader_collector){
        .table = table,
        .counter_column = SCOPE_COLUMN_NONE,
    };
    table->renders_in_tiles = driver_renders_in_tiles(scope_stream_info(stream)->driver_id);
    table->has_draw_times =
        scope_stream_info(stream)->detail == DETAIL_DRAW && !table->renders_in_tiles;
    const struct scope_column *columns = scope_stream_columns(stream);
    for (uint32_t i = 0; i < scope_stream_column_count(stream); i++) {
        bool is_shaders = columns[i].counter->definition.source == SOURCE_SHADER;
        table->asked_for_counts |= is_shaders;
        table->can_count |= is_shaders && columns[i].collected;
        if (is_shaders && columns[i].collected)
            collector->counter_column = i;
    }
    return shader_inventory_init(&collector->inventory, table, scope_stream_objects(stream)) &&
           (collector->latest_frames = memory_alloc(table->shaders.count + 1, sizeof(uint64_t)));
}

void shader_collector_finish(struct shader_collector *collector)
{
    shader_inventory_finish(&collector->inventory);
    memory_free(collector->latest_frames);
}

static void add_counts(struct shader_collector *collector, const struct shader_counts *counts)
{
    struct listed_stage *stage = shader_inventory_find(&collector->inventory, counts->stage_object);
    if (!stage) {
        collector->table->is_cut = true;
        return;
    }
    for (int amount = SHADER_ALU; amount <= SHADER_MEMORY; amount++)
        stage->instructions += counts->amounts[amount];
    struct shader *shader = &collector->table->shaders.items[stage->shader];
    uint64_t *latest = &collector->latest_frames[stage->shader];
    shader->frames += *latest != collector->table->frames;
    *latest = collector->table->frames;
    shader->flags |= counts->flags & SCOPE_FLAGS_ALL;
    for (int amount = 0; amount < SHADER_AMOUNT_COUNT; amount++)
        shader->amounts[amount] += counts->amounts[amount];
    uint64_t *executions = (uint64_t *)shader->executions; /* the table is not finished yet */
    for (uint32_t i = 0; i < counts->execution_count && i < shader->execution_count; i++)
        executions[i] += counts->executions[i];
}

void shader_collector_add(struct shader_collector *collector, const struct scope_frame *frame)
{
    struct shader_table *table = collector->table;
    if (frame->first_part) {
        table->frames++;
        collector->frame_has_counts = false;
    }
    uint32_t flags = frame->frame->flags;
    bool has_total = collector->counter_column != SCOPE_COLUMN_NONE &&
                     scope_has(frame->frame, collector->counter_column);
    /* A frame also has no total if one of its shaders has no counts. The others' are still whole.
     */
    bool is_whole = has_total || !(flags & SCOPE_OTHER_PASS) ||
                    (flags & (SCOPE_UNCOUNTED_SHADER | SCOPE_SHARED_SHADER));
    for (const struct scope_call *call = frame->calls; call < frame->calls + frame->call_count;
         call++) {
        collector->frame_has_counts |= call->shader_count > 0;
        for (size_t i = 0; is_whole && i < call->shader_count; i++)
            add_counts(collector, &call->shaders[i]);
    }
    if (!frame->last_part)
        return;
    table->counted_frames += has_total || (is_whole && collector->frame_has_counts);
    table->partly_counted_frames += !is_whole && collector->frame_has_counts;
}

void shader_collector_close(struct shader_collector *collector)
{
    const struct shader_inventory *inventory = &collector->inventory;
    for (size_t i = 0; i < inventory->link_list.count; i++) {
        struct stage_link link = inventory->link_list.items[i];
        const struct listed_stage *stage = &inventory->stage_list.items[link.stage];
        collector->table->shaders.items[stage->shader].uses.items[link.use].instructions +=
            stage->instructions;
    }
}
