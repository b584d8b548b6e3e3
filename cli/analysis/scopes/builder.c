#include "cli/analysis/scopes/builder.h"

#include <string.h>

/* Times are clamped to this distance from the start, so that subtracting two cannot overflow. */
#define TIME_RANGE (INT64_C(1) << 61)
/* For the functions that run once for each scope: it inlines their helpers. */
#define HOT_PATH __attribute__((flatten))
#define UNUSABLE_TIME ((uint32_t)(SCOPE_WRAPPED | SCOPE_REVERSED))

bool builder_init(struct builder *builder, const struct capture_info *info,
                  const struct columns *columns, struct paths *paths, size_t part_limit)
{
    *builder = (struct builder){.info = info, .paths = paths, .next_id = 1};
    builder->sum_words = (segment_sum_size(&columns->layout) + 7) / 8;
    builder->queues = memory_alloc(info->queue_count, sizeof(*builder->queues));
    builder->frame_sum = memory_alloc(builder->sum_words, sizeof(uint64_t));
    builder->scratch = memory_alloc(builder->sum_words, sizeof(uint64_t));
    return part_init(&builder->part, columns, part_limit) && builder->queues &&
           builder->frame_sum && builder->scratch;
}

void builder_finish(struct builder *builder)
{
    for (uint32_t i = 0; builder->queues && i < builder->info->queue_count; i++) {
        array_finish(&builder->queues[i].open);
        array_finish(&builder->queues[i].sums);
    }
    memory_free(builder->queues);
    memory_free(builder->frame_sum);
    memory_free(builder->scratch);
    span_union_finish(&builder->frame_time);
    array_finish(&builder->final_rows);
    array_finish(&builder->final_cells);
    part_finish(&builder->part);
}

static bool require_memory(struct builder *builder, bool got)
{
    if (!got) {
        builder->fault = "out of memory";
        builder->out_of_memory = true;
    }
    return got;
}

int64_t builder_relative_time(const struct builder *builder, uint64_t ns)
{
    int64_t relative = (int64_t)(ns - builder->info->start_ns);
    if (ns == EVENT_TIME_ABSENT)
        return SCOPE_TIME_ABSENT;
    return relative < -TIME_RANGE ? -TIME_RANGE : relative > TIME_RANGE ? TIME_RANGE : relative;
}

static const struct sum_layout *layout_of(const struct builder *builder)
{
    return &builder->part.columns->layout;
}

static struct segment_sum *sum_at(const struct builder *builder, const struct queue_state *queue,
                                  size_t index)
{
    return (struct segment_sum *)(queue->sums.items + index * builder->sum_words);
}

/* Returns the sum to which a segment is added when `depth` scopes are open around it. */
static struct segment_sum *sum_at_depth(const struct builder *builder,
                                        const struct queue_state *queue, size_t depth)
{
    return depth > 0 ? sum_at(builder, queue, depth - 1) : builder->frame_sum;
}

static void clear_sum(const struct builder *builder, struct segment_sum *sum)
{
    memset(sum, 0, builder->sum_words * sizeof(uint64_t));
}

static inline struct scope_name find_name(struct builder *builder, const char *text)
{
    if (!*text)
        return (struct scope_name){.text = ""};
    if (!builder->paths)
        return (struct scope_name){.text = "", .length = (uint32_t)strlen(text)};
    __auto_type recent = &builder->recent[(uintptr_t)text / 2 % BUILDER_RECENT_NAMES];
    if (recent->text != text || recent->generation != builder->generation) {
        recent->text = text;
        recent->generation = builder->generation;
        recent->name = paths_name(builder->paths, text);
    }
    return recent->name;
}

/* Starts a new scope in a row whose names are already set. */
static void start_row(struct builder *builder, size_t row, uint32_t queue, uint8_t kind,
                      struct target_facts facts)
{
    struct scope *scope = &builder->part.scopes[row];
    scope->id = builder->next_id++;
    scope->parent = scope->merged.parent = NULL;
    scope->queue = queue;
    scope->kind = kind;
    scope->depth = 0;
    scope->path = 0;
    scope->ordinal = 1;
    scope->facts = facts;
    builder->part.extents[row] = (struct row_extent){.begin = builder->next_edge++, .open = true};
}

static void keep_final_row(struct builder *builder, size_t row)
{
    const struct scope *scope = &builder->part.scopes[row];
    const struct row_extent *extent = &builder->part.extents[row];
    struct final_row final = {
        .id = scope->id,
        .end = extent->end,
        .work = extent->work,
        .shader_balance = scope->shader_balance,
        .start_ns = scope->start_ns,
        .end_ns = scope->end_ns,
        .flags = scope->flags,
        .crossed = extent->crossed,
        .cells = builder->final_cells.count,
    };
    size_t count = part_cell_count(&builder->part);
    if (!require_memory(builder, array_push(&builder->final_rows, final) &&
                                     array_reserve(&builder->final_cells, count)))
        return;
    memcpy(builder->final_cells.items + final.cells, scope->values, count * sizeof(uint64_t));
    builder->final_cells.count += count;
}

/* `cpu_time` is NULL for all but frames. */
static void complete_row(struct builder *builder, const struct open_scope *open,
                         const struct segment_sum *sum, const struct span *cpu_time)
{
    struct frame_part *part = &builder->part;
    uint64_t end = builder->next_edge++;
    /*
     * A row that was delivered while it was open already has its values, from the lookahead. The
     * lookahead computes only such rows.
     */
    bool is_lookahead = !builder->paths, was_delivered = open->row < part->first_new;
    if (builder->skipping || is_lookahead != was_delivered)
        return;

    struct scope *scope = &part->scopes[open->row];
    part->extents[open->row].end = end;
    part->extents[open->row].work = segment_sum_work(sum);
    part->extents[open->row].crossed = open->crossed;
    scope->start_ns = builder_relative_time(builder, open->time.start_ns);
    scope->end_ns = builder_relative_time(builder, open->time.end_ns);
    scope->flags = open->flags;
    columns_fill(part->columns, scope, sum, &open->time);
    if (cpu_time)
        columns_fill_cpu(part->columns, scope, cpu_time);
    if (is_lookahead)
        keep_final_row(builder, open->row);
}

static struct moment moment_of(const struct queue_state *queue, const struct event *event)
{
    if (event->edge.time_ns == EVENT_TIME_OF_CONTENTS)
        return queue->latest;
    bool usable = !(event->flags & UNUSABLE_TIME);
    return (struct moment){usable ? event->edge.time_ns : EVENT_TIME_ABSENT, event->flags};
}

static void resume_queue(struct queue_state *queue, struct moment now)
{
    queue->work = (struct span){0};
    span_resume(&queue->work, now);
    for (size_t i = 0; i < queue->open.count; i++) {
        if (!queue->open.items[i].time.running)
            span_resume(&queue->open.items[i].time, now);
    }
}

static void pause_queue(struct builder *builder, struct queue_state *queue, struct moment now)
{
    if (!queue->work.running)
        return;
    span_pause(&queue->work, now);
    if (queue->work.flags & SCOPE_NO_TIMESTAMPS)
        builder->has_untimed_queue = true;
    else
        require_memory(builder, span_union_add(&builder->frame_time, &queue->work));
    for (size_t i = 0; i < queue->open.count; i++) {
        if (queue->open.items[i].time.running)
            span_pause(&queue->open.items[i].time, now);
    }
}

static void invalidate_innermost(struct builder *builder, struct queue_state *queue, uint32_t flags)
{
    segment_sum_add_unknown(sum_at_depth(builder, queue, queue->open.count), flags);
    span_invalidate(&queue->open.items[queue->open.count - 1].time, flags);
}

static bool label_stack_is_full(const struct queue_state *queue, uint64_t stack)
{
    size_t depth = 0;
    for (size_t i = 0; queue->open.count >= SCOPE_LABEL_DEPTH_MAX && i < queue->open.count; i++)
        depth += queue->open.items[i].kind == SCOPE_LABEL && queue->open.items[i].key == stack;
    return depth >= SCOPE_LABEL_DEPTH_MAX;
}

HOT_PATH void builder_begin(struct builder *builder, uint32_t queue_index,
                            const struct event *event, bool ends_frame)
{
    struct queue_state *queue = &builder->queues[queue_index];
    if (builder->open_count == PART_OPEN_MAX) {
        builder->fault = "the capture has more than 4096 scopes open at once";
        return;
    }
    struct scope_name name = find_name(builder, event->edge.name);
    struct scope_name pipeline = find_name(builder, event->edge.pipeline);
    if (!require_memory(builder, array_reserve(&queue->open, 1) &&
                                     array_reserve(&queue->sums, builder->sum_words) &&
                                     part_add(&builder->part, name, pipeline)))
        return;
    builder->part.scopes[builder->part.count - 1].grid = event->edge.grid;
    if (event->edge.object && builder->objects) {
        builder->part.scopes[builder->part.count - 1].object =
            scope_objects_find(builder->objects, event);
        require_memory(builder, !builder->objects->out_of_memory);
    }

    struct moment now = queue->latest = moment_of(queue, event);
    if (event->kind == SCOPE_COMMAND_BUFFER && !queue->work.running)
        resume_queue(queue, now);

    struct target_facts facts = event->edge.facts ? *event->edge.facts : (struct target_facts){0};
    builder->open_count++;
    queue->sums.count += builder->sum_words;
    clear_sum(builder, sum_at(builder, queue, queue->open.count));
    struct open_scope *open = &queue->open.items[queue->open.count++];
    *open = (struct open_scope){
        .row = (uint32_t)builder->part.count - 1,
        .kind = event->kind,
        .ends_frame = ends_frame,
        .flags = event->flags | builder->record_flags,
        .key = event->edge.key,
        .facts = facts,
    };
    start_row(builder, open->row, queue_index, event->kind, facts);
    if (queue->work.running)
        span_resume(&open->time, now);
    if ((event->flags & SCOPE_CONTINUED) && builder->incomplete_flags)
        invalidate_innermost(builder, queue, builder->incomplete_flags);
    if (event->kind == SCOPE_LABEL && !builder->reached_label_limit)
        builder->reached_label_limit = label_stack_is_full(queue, event->edge.key);
}

/* Of two scopes that overlap, the one that says more about the program stays a merged level. */
static int precedence_of(uint8_t kind)
{
    if (kind == SCOPE_COMMAND_BUFFER || kind == SCOPE_SECONDARY)
        return 0;
    return kind == SCOPE_SAMPLE ? 1 : kind == SCOPE_LABEL ? 3 : 2;
}

static void mark_crossed(struct open_scope *earlier, struct open_scope *later)
{
    (precedence_of(earlier->kind) < precedence_of(later->kind) ? earlier : later)->crossed = true;
}

static void close_scope(struct builder *builder, struct queue_state *queue, size_t index)
{
    struct open_scope *open = &queue->open.items[index];
    struct segment_sum *own = sum_at(builder, queue, index);
    size_t above = queue->open.count - 1 - index;
    size_t sum_size = builder->sum_words * sizeof(uint64_t);
    const struct segment_sum *total = own;
    if (above > 0) {
        total = memcpy(builder->scratch, own, sum_size);
        for (size_t i = index + 1; i < queue->open.count; i++) {
            segment_sum_merge(builder->scratch, layout_of(builder), sum_at(builder, queue, i));
            mark_crossed(open, &queue->open.items[i]);
        }
    }
    complete_row(builder, open, total, NULL);
    builder->part.extents[open->row].open = false;

    segment_sum_merge(sum_at_depth(builder, queue, index), layout_of(builder), own);
    if (above > 0) {
        memmove(open, open + 1, above * sizeof(*open));
        memmove(own, sum_at(builder, queue, index + 1), above * sum_size);
    }
    queue->open.count--;
    queue->sums.count -= builder->sum_words;
    builder->open_count--;
}

HOT_PATH bool builder_end(struct builder *builder, uint32_t queue_index, const struct event *event)
{
    struct queue_state *queue = &builder->queues[queue_index];
    size_t index = queue->open.count;
    while (index > 0 && (queue->open.items[index - 1].kind != event->kind ||
                         queue->open.items[index - 1].key != event->edge.key))
        index--;
    if (index == 0)
        return false;

    struct open_scope *open = &queue->open.items[index - 1];
    struct moment now = queue->latest = moment_of(queue, event);
    bool ends_frame = open->ends_frame;
    open->flags |= event->flags;
    if (open->time.running)
        span_pause(&open->time, now);
    close_scope(builder, queue, index - 1);
    /* A suspended render pass allows no timestamp here, and resumes in the next command buffer. */
    bool is_suspended = now.ns == EVENT_TIME_ABSENT && (now.flags & SCOPE_SUSPENDED);
    if (event->kind == SCOPE_COMMAND_BUFFER && !is_suspended)
        pause_queue(builder, queue, now);
    return ends_frame;
}

void builder_segment(struct builder *builder, uint32_t queue_index, const struct event *event)
{
    struct queue_state *queue = &builder->queues[queue_index];
    segment_sum_add(sum_at_depth(builder, queue, queue->open.count), layout_of(builder), event);
    if (segment_has_work(&event->segment))
        queue->latest = (struct moment){EVENT_TIME_ABSENT, 0};
}

void builder_offer_time(struct builder *builder, uint32_t queue_index, const struct event *event)
{
    struct queue_state *queue = &builder->queues[queue_index];
    if (queue->latest.ns == EVENT_TIME_ABSENT)
        queue->latest = moment_of(queue, event);
}

void builder_enter_record(struct builder *builder, const struct record *record)
{
    struct queue_state *queue = &builder->queues[record->queue];
    builder->record_flags = record->flags;
    builder->frame_flags |= record->flags;
    for (size_t i = 0; record->flags && i < queue->open.count; i++)
        queue->open.items[i].flags |= record->flags;
}

void builder_leave_record(struct builder *builder, uint32_t queue_index)
{
    struct queue_state *queue = &builder->queues[queue_index];
    pause_queue(builder, queue, (struct moment){EVENT_TIME_ABSENT, queue->latest.flags});
    builder->record_flags = 0;
}

void builder_mark_incomplete(struct builder *builder, uint32_t flags)
{
    builder->incomplete_flags |= flags;
    segment_sum_add_unknown(builder->frame_sum, flags);
    span_invalidate(&builder->frame_time.total, flags);
    for (uint32_t index = 0; index < builder->info->queue_count; index++) {
        struct queue_state *queue = &builder->queues[index];
        if (queue->open.count > 0)
            invalidate_innermost(builder, queue, flags);
        for (size_t i = 0; i < queue->open.count; i++)
            span_invalidate(&queue->open.items[i].time, flags);
    }
}

void builder_close_open_scopes(struct builder *builder, uint32_t queue_index, bool only_labels)
{
    struct queue_state *queue = &builder->queues[queue_index];
    for (size_t i = queue->open.count; i-- > 0;) {
        if (!only_labels || queue->open.items[i].kind == SCOPE_LABEL) {
            queue->open.items[i].flags |= SCOPE_CONTINUES;
            close_scope(builder, queue, i);
        }
    }
}

/* The frame has work on a queue without timestamps. It keeps the time of the others, if any. */
static void mark_untimed_queue(const struct builder *builder, struct open_scope *frame)
{
    if (frame->time.absent)
        return;
    if (!frame->time.started)
        span_invalidate(&frame->time, SCOPE_NO_TIMESTAMPS);
    else if (builder->part.columns->items[COLUMN_GPU_TIME_NS].collected)
        frame->flags |= SCOPE_PARTIAL;
}

void builder_end_frame(struct builder *builder, const struct span *cpu_time)
{
    for (uint32_t index = 0; index < builder->info->queue_count; index++) {
        struct queue_state *queue = &builder->queues[index];
        bool was_running = queue->work.running;
        pause_queue(builder, queue, queue->latest);
        queue->work.running = was_running;
        for (size_t i = queue->open.count; i-- > 0;) {
            struct segment_sum *sum = sum_at(builder, queue, i);
            queue->open.items[i].flags |= SCOPE_CONTINUES;
            complete_row(builder, &queue->open.items[i], sum, NULL);
            segment_sum_merge(sum_at_depth(builder, queue, i), layout_of(builder), sum);
        }
    }
    struct open_scope frame = {
        .flags = builder->frame_flags,
        .time = span_union_take(&builder->frame_time),
    };
    if (builder->has_untimed_queue)
        mark_untimed_queue(builder, &frame);
    builder->has_untimed_queue = false;
    if (frame.time.absent)
        frame.time.start_ns = frame.time.end_ns = EVENT_TIME_ABSENT;
    complete_row(builder, &frame, builder->frame_sum, cpu_time);
}

void builder_next_part(struct builder *builder)
{
    if (builder->open_count == 0)
        builder->part.count = 1;
    part_plan_move(&builder->part);
    for (uint32_t index = 0; index < builder->info->queue_count; index++) {
        struct queue_state *queue = &builder->queues[index];
        for (size_t i = 0; i < queue->open.count; i++)
            queue->open.items[i].row = builder->part.extents[queue->open.items[i].row].moves_to;
    }
    part_move(&builder->part);
}

/* Resets the sums and times of the open scopes for their rows in the new frame. */
static void continue_queue(struct builder *builder, struct queue_state *queue)
{
    for (size_t i = 0; i < queue->open.count; i++) {
        struct open_scope *open = &queue->open.items[i];
        open->flags = (open->flags & SCOPE_CONDITIONAL) | SCOPE_CONTINUED;
        open->time = (struct span){0};
        open->crossed = false;
        builder->part.scopes[open->row].facts = open->facts;
        clear_sum(builder, sum_at(builder, queue, i));
    }
    if (queue->work.running)
        resume_queue(queue, queue->latest);
}

void builder_begin_frame(struct builder *builder)
{
    struct frame_part *part = &builder->part;
    if (part->count == 0) {
        struct scope_name name = find_name(builder, scope_kind_name(SCOPE_FRAME));
        if (!require_memory(builder, part_add(part, name, find_name(builder, ""))))
            return;
        start_row(builder, 0, 0, SCOPE_FRAME, (struct target_facts){0});
        builder->next_id = 1;
    }
    builder_next_part(builder);
    part->first_new = 0;
    for (uint32_t index = 0; index < builder->info->queue_count; index++)
        continue_queue(builder, &builder->queues[index]);
    for (size_t row = 0; row < part->count; row++) {
        const struct scope *scope = &part->scopes[row];
        start_row(builder, row, scope->queue, scope->kind, scope->facts);
    }
    clear_sum(builder, builder->frame_sum);
    builder->frame_flags = builder->incomplete_flags = 0;
    builder->final_rows.count = builder->final_cells.count = 0;
}
