#include "cli/analysis/summary/call_table.h"

#include <string.h>

#include "cli/analysis/summary/series.h"
#include "common/util/hash_index.h"

#define ROW_BYTES_MAX ((size_t)16 << 20)
#define SERIES_BUDGET ((size_t)16 << 20)
/* A batch of more calls than this weighs only this much in a distribution. */
#define BATCH_WEIGHT_MAX 64

/* The latest call on a queue, whose time is not final: a label may go on in the next frame. */
struct open_call {
    uint32_t queue;
    double time; /* NaN if there is none to add to the distribution */
};

/* Until the table is closed, each `mean` of `result` is a sum. */
struct call_row {
    struct summary_group result;
    struct series times;
    bool has_shared_times; /* some times were divided among several calls */
    uint64_t shader_balance;
    ARRAY(struct open_call) open_calls;
};

struct call_table {
    struct summary *summary;
    ARRAY(struct call_row) rows;
    struct hash_index index;
    struct series_pool pool;
    size_t bytes_left;
};

struct call_table *call_table_create(struct summary *summary)
{
    struct call_table *table = memory_alloc(1, sizeof(*table));
    if (!table)
        return NULL;
    table->summary = summary;
    table->bytes_left = ROW_BYTES_MAX;
    series_pool_init(&table->pool, SERIES_BUDGET);
    return table;
}

void call_table_destroy(struct call_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->rows.count; i++) {
        series_finish(&table->rows.items[i].times);
        array_finish(&table->rows.items[i].open_calls);
    }
    array_finish(&table->rows);
    hash_index_finish(&table->index);
    memory_free(table);
}

static uint32_t look_up(const struct call_table *table, const char *name, uint32_t hash)
{
    for (uint32_t probe = 0, row;
         (row = hash_index_next(&table->index, hash, &probe)) != HASH_INDEX_NONE;) {
        if (strcmp(table->rows.items[row].result.name, name) == 0)
            return row;
    }
    return SUMMARY_NONE;
}

bool call_table_find(struct call_table *table, const char *name, uint32_t code_hash,
                     uint32_t *found)
{
    struct summary *summary = table->summary;
    uint32_t hash = hash_name(0, name);
    *found = look_up(table, name, hash);
    if (*found != SUMMARY_NONE)
        return true;
    size_t cost = strlen(name) + sizeof(struct call_row) +
                  summary->columns.count * sizeof(struct column_stats);
    if (table->bytes_left < cost)
        return true;
    table->bytes_left -= cost;
    struct call_row row = {.result = {.name = summary_keep(summary, name), .code_hash = code_hash}};
    if (!row.result.name || !summary_init_stats(summary, &row.result.stats))
        return false;
    for (uint32_t i = 0; i < summary->measured_count; i++)
        row.result.stats.by_column[i].mean = 0;
    *found = (uint32_t)table->rows.count;
    return array_push(&table->rows, row) && hash_index_add(&table->index, hash, *found);
}

static struct open_call *find_open_call(const struct call_row *row, uint32_t queue)
{
    for (size_t i = 0; i < row->open_calls.count; i++) {
        if (row->open_calls.items[i].queue == queue)
            return &row->open_calls.items[i];
    }
    return NULL;
}

void call_table_add(struct call_table *table, uint32_t row, const struct scope *scope,
                    const struct scope_amounts *amounts)
{
    if (row == SUMMARY_NONE) {
        table->summary->uncounted_calls += (uint64_t)amounts->calls;
        return;
    }
    const struct summary *summary = table->summary;
    struct stats *stats = &table->rows.items[row].result.stats;
    uint64_t calls = (uint64_t)amounts->calls;
    /* A label that began before the first frame is a call too. */
    calls += calls == 0 && !find_open_call(&table->rows.items[row], scope->queue);
    stats->frames += calls;
    stats->flags |= amounts->flags;
    table->rows.items[row].shader_balance += amounts->shader_balance;
    stats->is_estimate |= summary->draw_share < 1 && scope_kind_is_single_command(scope->kind);
    for (uint32_t i = 0; i < summary->measured_count; i++) {
        if (!isnan(amounts->values[i])) {
            stats->by_column[i].mean += amounts->values[i];
            stats->by_column[i].frames += calls;
        }
    }
}

static bool end_open_call(struct call_table *table, struct call_row *row, struct open_call call)
{
    return isnan(call.time) || series_add(&row->times, &table->pool, call.time);
}

bool call_table_add_time(struct call_table *table, uint32_t index, const struct scope *scope,
                         const struct scope_amounts *amounts)
{
    if (index == SUMMARY_NONE)
        return true;
    struct call_row *row = &table->rows.items[index];
    double time = amounts->values[table->summary->time_column], calls = amounts->calls;
    row->result.stats.short_excess_ns += amounts->short_excess_ns;
    struct open_call *open = find_open_call(row, scope->queue);
    if (open && calls == 0) {
        open->time += time;
        return true;
    }
    struct open_call next = {scope->queue, calls > 1 ? SUMMARY_ABSENT : time};
    if (!(open ? end_open_call(table, row, *open) : array_push(&row->open_calls, next)))
        return false;
    if (open)
        *open = next;
    row->has_shared_times |= calls > 1 && !isnan(time);
    for (unsigned i = 0; calls > 1 && !isnan(time) && i < calls && i < BATCH_WEIGHT_MAX; i++) {
        if (!series_add(&row->times, &table->pool, round(time / calls)))
            return false;
    }
    while (series_pool_tighten(&table->pool)) {
        for (size_t i = 0; i < table->rows.count; i++)
            series_fit(&table->rows.items[i].times, &table->pool);
    }
    return true;
}

static void weigh_samples(struct call_table *table, const struct summary_group *per_frame,
                          uint64_t frames)
{
    uint32_t row = look_up(table, per_frame->name, hash_name(0, per_frame->name));
    struct stats *stats = row == SUMMARY_NONE ? NULL : &table->rows.items[row].result.stats;
    if (!stats || !stats->is_estimate)
        return;
    double calls = round(per_frame->stats.calls * stats_rate(&per_frame->stats) * (double)frames);
    stats->calls = fmax(calls / (double)stats->frames, 1);
    /* Unlike the plain mean, the share allows for sampled frames that were slower than the rest. */
    double total = per_frame->stats.share * table->summary->run_time;
    if (!isnan(total))
        stats->by_column[table->summary->time_column].mean = total / stats->calls;
}

bool call_table_close(struct call_table *table, const struct summary_groups *per_frame,
                      uint64_t frames)
{
    struct summary *summary = table->summary;
    for (size_t i = 0; i < per_frame->list.count; i++)
        weigh_samples(table, &per_frame->list.items[i], frames);
    for (size_t index = 0; index < table->rows.count; index++) {
        struct call_row *row = &table->rows.items[index];
        struct stats *stats = &row->result.stats;
        const struct column_stats *time = &stats->by_column[summary->time_column];
        stats->calls = stats->is_estimate ? stats->calls : 1;
        if (time->frames == stats->frames && summary->run_time > 0)
            stats->share = time->mean * stats->calls / summary->run_time;
        stats->sampled_frames = (double)stats->frames;
        for (size_t i = 0; row->shader_balance && i < summary->shader_columns.count; i++) {
            stats->by_column[summary->shader_columns.items[i]].frames = 0;
            stats->flags |= SCOPE_SHARED_SHADER;
        }
        for (uint32_t i = 0; i < summary->measured_count; i++) {
            struct column_stats *column = &stats->by_column[i];
            column->mean = column->frames ? column->mean / (double)column->frames : SUMMARY_ABSENT;
        }
        for (size_t i = 0; i < row->open_calls.count; i++) {
            if (!end_open_call(table, row, row->open_calls.items[i]))
                return false;
        }
        if (!series_close(&row->times, &table->pool, &stats->time))
            return false;
        stats->time.is_divided = row->has_shared_times;
        if (!array_push(&summary->calls.list, row->result))
            return false;
    }
    return true;
}
