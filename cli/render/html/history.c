#include "cli/render/html/history.h"

#include "cli/analysis/summary/shown_path.h"

/* docs/html-report.md lists these limits. The first two are powers of two. */
#define SLOTS_MAX 256
#define ALL_SLOTS_MAX (1 << 18)
#define ROWS_MAX 32768

#define EMPTY_SLOT ((struct history_slot){.value = SUMMARY_ABSENT})

void html_history_finish(struct html_history *history)
{
    for (size_t i = 0; i < history->rows.count; i++)
        memory_free(history->rows.items[i].slots);
    array_finish(&history->rows);
    array_finish(&history->rows_in_frame);
    array_finish(&history->paths.rows);
    array_finish(&history->pipelines.rows);
    hash_index_finish(&history->pipelines_by_name);
    arena_finish(&history->arena);
}

static struct history_slot costlier(struct history_slot first, struct history_slot second)
{
    return isnan(first.value) || second.value > first.value ? second : first;
}

/* Afterwards the frames so far take half as many slots. */
static void merge_slots(struct html_history *history)
{
    size_t half = history->slot_count / 2;
    history->shift++;
    for (size_t row = 0; row < history->rows.count; row++) {
        struct history_slot *slots = history->rows.items[row].slots;
        for (size_t i = 0; i < history->slot_count; i++)
            slots[i] = i < half ? costlier(slots[2 * i], slots[2 * i + 1]) : EMPTY_SLOT;
    }
}

static void halve_slot_count(struct html_history *history)
{
    if (history->frames >> history->shift >= history->slot_count / 2)
        merge_slots(history);
    history->slot_count /= 2;
    for (size_t i = 0; i < history->rows.count; i++) {
        struct history_row *row = &history->rows.items[i];
        struct history_slot *fewer =
            memory_resize(row->slots, history->slot_count * sizeof(*fewer));
        row->slots = fewer ? fewer : row->slots;
    }
}

/* Leaves `index` at SUMMARY_NONE if there is no room. Returns false when memory runs out. */
static bool add_row(struct html_history *history, const char *pipeline, uint32_t *index)
{
    if (history->rows.count == ROWS_MAX)
        return true;
    if (history->rows.count * history->slot_count == ALL_SLOTS_MAX)
        halve_slot_count(history);
    struct history_row row = {.pipeline = pipeline,
                              .slots = memory_alloc(history->slot_count, sizeof(*row.slots))};
    if (!row.slots || !array_push(&history->rows, row)) {
        memory_free(row.slots);
        return false;
    }
    for (size_t i = 0; i < history->slot_count; i++)
        row.slots[i] = EMPTY_SLOT;
    *index = (uint32_t)history->rows.count - 1;
    return true;
}

/* Returns NULL when memory runs out. */
static uint32_t *row_of_id(struct row_ids *ids, uint32_t id)
{
    while (ids->rows.count <= id) {
        if (!array_push(&ids->rows, SUMMARY_NONE))
            return NULL;
    }
    return &ids->rows.items[id];
}

static bool add_to_row(struct html_history *history, uint32_t index, const struct scope *scope)
{
    if (index == SUMMARY_NONE)
        return true;
    struct history_row *row = &history->rows.items[index];
    bool is_first = !row->is_in_frame;
    row->is_in_frame = true;
    row->sum = (is_first ? 0 : row->sum) + scope_unsigned_value(scope, history->column);
    return !is_first || array_push(&history->rows_in_frame, index);
}

static bool add_to_path(struct html_history *history, enum path_names names,
                        const struct scope *scope)
{
    struct merged_place place = shown_place(names, scope);
    if (!merged_has_path(&place) || place.path == SCOPE_UNLISTED)
        return true;
    uint32_t *row = row_of_id(&history->paths, place.path);
    return row && (*row != SUMMARY_NONE || add_row(history, NULL, row)) &&
           add_to_row(history, *row, scope);
}

/* --rename can give several pipelines one name. */
static bool find_pipeline(struct html_history *history, const char *name, uint32_t *row)
{
    uint32_t hash = hash_name(0, name), probe = 0, found;
    while ((found = hash_index_next(&history->pipelines_by_name, hash, &probe)) !=
           HASH_INDEX_NONE) {
        if (strcmp(history->rows.items[found].pipeline, name) == 0) {
            *row = found;
            return true;
        }
    }
    if (history->rows.count == ROWS_MAX)
        return true;
    const char *kept = arena_copy(&history->arena, name, strlen(name) + 1);
    return kept && add_row(history, kept, row) &&
           hash_index_add(&history->pipelines_by_name, hash, *row);
}

static bool add_to_pipeline(struct html_history *history, enum path_names names,
                            const struct scope *scope)
{
    if (!shown_is_pipeline_work(scope) ||
        (scope->parent->kind == SCOPE_BATCH && scope->parent->pipeline.length > 0))
        return true;
    uint32_t id = shown_pipeline(names, scope).id, unlisted = SUMMARY_NONE;
    uint32_t *row = id == SCOPE_UNLISTED ? &unlisted : row_of_id(&history->pipelines, id);
    return row &&
           (*row != SUMMARY_NONE || find_pipeline(history, shown_group_name(names, scope), row)) &&
           add_to_row(history, *row, scope);
}

static void end_frame(struct html_history *history, uint64_t number)
{
    size_t slot = history->frames++ >> history->shift;
    for (size_t i = 0; i < history->rows_in_frame.count; i++) {
        struct history_row *row = &history->rows.items[history->rows_in_frame.items[i]];
        row->slots[slot] = costlier(row->slots[slot], (struct history_slot){row->sum, number});
        row->is_in_frame = false;
    }
    history->rows_in_frame.count = 0;
}

bool html_history_add(struct html_history *history, const struct summary *summary,
                      const struct scope_stream *stream, const struct scope_frame *frame)
{
    if (!history->counter) {
        bool has_times = summary->columns.items[summary->time_column].collected;
        history->counter =
            has_times || !summary_counts_shaders(summary) ? "gpu_time_ns" : "alu_instructions";
        history->column = scope_stream_find_column(stream, history->counter);
        history->slot_count = SLOTS_MAX;
    }
    if (history->frames >> history->shift == history->slot_count)
        merge_slots(history);
    for (size_t i = 0; i < frame->scope_count && !frame->is_unsampled; i++) {
        if (!add_to_path(history, summary->names, &frame->scopes[i]) ||
            !add_to_pipeline(history, summary->names, &frame->scopes[i]))
            return false;
    }
    if (frame->last_part)
        end_frame(history, frame->number);
    return true;
}

uint32_t html_history_of_path(const struct html_history *history, uint32_t stream_id)
{
    return stream_id < history->paths.rows.count ? history->paths.rows.items[stream_id]
                                                 : SUMMARY_NONE;
}

void html_history_put_index(const struct html_history *history, struct json_writer *json)
{
    json_begin_object(json, "history");
    json_put_string(json, "counter", history->counter);
    json_put_unsigned(json, "framesPerSlot", UINT64_C(1) << history->shift);
    json_put_unsigned(json, "slots",
                      history->frames ? ((history->frames - 1) >> history->shift) + 1 : 0);
    json_put_bool(json, "isFull", history->rows.count == ROWS_MAX);
    json_begin_array(json, "pipelines");
    for (size_t i = 0; i < history->rows.count; i++) {
        if (!history->rows.items[i].pipeline)
            continue;
        json_begin_array(json, NULL);
        json_put_string(json, NULL, history->rows.items[i].pipeline);
        json_put_unsigned(json, NULL, i);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void html_history_write_lines(const struct html_history *history, struct text *out)
{
    struct json_writer json = {.out = out};
    for (size_t row = 0; row < history->rows.count; row++) {
        const struct history_slot *slots = history->rows.items[row].slots;
        json_begin_array(&json, NULL);
        for (size_t i = 0; i < history->slot_count; i++) {
            if (isnan(slots[i].value))
                continue;
            json_put_unsigned(&json, NULL, i);
            json_put_unsigned(&json, NULL, slots[i].frame);
            json_put_double(&json, NULL, slots[i].value);
        }
        json_end(&json);
        text_char(out, '\n');
    }
}
