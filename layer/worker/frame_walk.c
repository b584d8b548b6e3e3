#include "layer/worker/frame_walk.h"

#include <string.h>

/* A label or a pass that has begun. */
struct walked_scope {
    struct row_key key;
    uint64_t stack;
    bool is_level;   /* it has a row of its own */
    bool ends_frame; /* it is a label that `frame_end` names */
    const struct target_facts *facts;
    struct frame_row *row; /* of the innermost level so far. NULL while there is no tree */
    struct span time;
};

struct walk {
    struct frame_walker *walker;
    const struct record *record;
    const struct frame_place *place;

    bool is_in_frame;
    struct frame_id frame;   /* that the open scopes count for, */
    struct frame_tree *tree; /* and its tree or NULL */
    uint64_t work_frame;     /* the number of the frame that new work belongs to */

    struct span work;     /* runs inside a command buffer or a suspended render pass */
    struct moment latest; /* the time of the last edge; absent once work has followed it */
    uint64_t edges;
    bool has_pending;
};

static bool is_pass(uint8_t kind)
{
    return kind == SCOPE_RENDER_PASS || kind == SCOPE_SUBPASS || kind == SCOPE_BATCH;
}

/* At `draw` detail, single commands stand where batches would. */
static bool is_followed(const struct walk *walk, uint8_t kind)
{
    if (!scope_kind_is_single_command(kind))
        return kind == SCOPE_LABEL || is_pass(kind);
    for (size_t i = walk->walker->open.count; kind != SCOPE_DRAW && i-- > 0;) {
        if (is_pass(walk->walker->open.items[i].key.kind))
            return false;
    }
    return kind != SCOPE_DRAW;
}

static struct moment moment_of(const struct walk *walk, const struct event *event)
{
    return event->edge.time_ns == EVENT_TIME_OF_CONTENTS
               ? walk->latest
               : (struct moment){event->edge.time_ns, event->flags};
}

/* Gives the segments since the last change to the frame and to each open scope. */
static void flush_segments(struct walk *walk)
{
    struct frame_walker *walker = walk->walker;
    if (!walk->has_pending)
        return;
    const struct sum_layout *layout = walk->tree->layout;
    segment_sum_merge(walk->tree->rows.items[0]->sum, layout, walker->pending);
    for (size_t i = 0; i < walker->open.count; i++) {
        const struct walked_scope *scope = &walker->open.items[i];
        if (scope->is_level && scope->row)
            segment_sum_merge(scope->row->sum, layout, walker->pending);
    }
    memset(walker->pending, 0, segment_sum_size(layout));
    walk->has_pending = false;
}

/* Finds the rows of the open scopes from `first` on, and starts their times. */
static void enter_rows(struct walk *walk, size_t first, bool are_new_calls)
{
    struct frame_tree *tree = walk->tree;
    for (size_t i = first; i < walk->walker->open.count; i++) {
        struct walked_scope *scope = &walk->walker->open.items[i];
        scope->row = !tree ? NULL : i > 0 ? scope[-1].row : tree->rows.items[0];
        if (scope->is_level && scope->row) {
            struct row_order order = {walk->record->sequence, ++walk->edges};
            scope->row = frame_tree_row(tree, scope->row, scope->key, order);
        }
        if (scope->is_level && scope->row)
            scope->row->calls += are_new_calls || !scope->row->calls;
        scope->time = (struct span){0};
        if (walk->work.running)
            span_resume(&scope->time, walk->latest);
    }
}

/* Gives their rows the times of the open scopes from `first` on. */
static void leave_rows(struct walk *walk, size_t first)
{
    flush_segments(walk);
    for (size_t i = first; i < walk->walker->open.count; i++) {
        struct walked_scope *scope = &walk->walker->open.items[i];
        struct frame_row *row = scope->row;
        if (!scope->is_level || !row)
            continue;
        if (scope->time.running)
            span_pause(&scope->time, walk->latest);
        row->time.busy_ns += scope->time.busy_ns;
        if (scope->time.absent)
            span_invalidate(&row->time, scope->time.flags);
        struct formula_facts facts = formula_facts_of(scope->facts);
        if (row->has_facts)
            formula_facts_merge(&row->facts, &facts);
        else
            row->facts = facts;
        row->has_facts = true;
    }
}

static void resume_queue(struct walk *walk)
{
    walk->work = (struct span){0};
    span_resume(&walk->work, walk->latest);
    for (size_t i = 0; i < walk->walker->open.count; i++)
        span_resume(&walk->walker->open.items[i].time, walk->latest);
}

static void pause_queue(struct walk *walk)
{
    if (!walk->work.running)
        return;
    span_pause(&walk->work, walk->latest);
    if (walk->tree)
        walk->tree->is_lost |= !span_union_add(&walk->tree->busy, &walk->work);
    for (size_t i = 0; i < walk->walker->open.count; i++)
        span_pause(&walk->walker->open.items[i].time, walk->latest);
}

static void leave_frame(struct walk *walk)
{
    const struct walked_scope *open = walk->walker->open.items;
    pause_queue(walk);
    if (!walk->tree)
        return;
    leave_rows(walk, 0);
    struct queue_in_frame *queue = &walk->tree->queues[walk->record->queue];
    *queue = (struct queue_in_frame){.has_calls = true};
    while (queue->timed_open < walk->walker->open.count && open[queue->timed_open].time.end_ns)
        queue->end_ns = open[queue->timed_open++].time.end_ns;
}

/* Makes the open scopes count for the frame that new work belongs to. */
static void enter_frame(struct walk *walk)
{
    struct frame_walker *walker = walk->walker;
    if (walk->is_in_frame && walk->frame.number == walk->work_frame)
        return;
    bool was_running = walk->work.running;
    leave_frame(walk);
    walk->is_in_frame = true;
    walk->frame.number = walk->work_frame;
    walk->tree = walker->find_tree(walker->context, walk->frame);
    struct queue_in_frame queue = {0};
    if (walk->tree && !walk->record->restates_labels)
        queue = walk->tree->queues[walk->record->queue];
    enter_rows(walk, 0, !queue.has_calls);
    for (size_t i = 0; i < queue.timed_open && i < walker->open.count; i++)
        walker->open.items[i].time.end_ns = queue.end_ns;
    if (was_running)
        resume_queue(walk);
}

static bool names_frame_end(const struct walk *walk, const char *name)
{
    struct frame_count rule = walk->place->rule;
    if (rule.frame_end != FRAME_END_LABEL)
        return false;
    return rule.by_pattern ? frames_matches_label_pattern(walk->walker->frames, name)
                           : frames_is_end_label(walk->walker->frames, name);
}

/* Of the labels that match a pattern, only the outermost on a queue ends a frame. */
static bool is_inside_match(const struct walk *walk)
{
    for (size_t i = 0; walk->place->rule.by_pattern && i < walk->walker->open.count; i++) {
        if (walk->walker->open.items[i].ends_frame)
            return true;
    }
    return false;
}

/* Whether a label begins inside the pass and ends outside it, or the other way round. */
static bool crosses_label(const struct record *record, const struct event *begin)
{
    int64_t depths[LABEL_STACK_COUNT] = {0};
    for (const struct event *event = begin + 1; event < record->events + record->event_count;
         event++) {
        if (event->type == EVENT_END && event->kind == begin->kind)
            break;
        if (event->type == EVENT_BEGIN && event->kind == SCOPE_LABEL)
            depths[event->edge.key]++;
        if (event->type == EVENT_END && event->kind == SCOPE_LABEL && --depths[event->edge.key] < 0)
            return true;
    }
    return depths[LABEL_STACK_COMMANDS] || depths[LABEL_STACK_MARKERS];
}

static bool push_scope(struct walk *walk, const struct event *event)
{
    __auto_type open = &walk->walker->open;
    const struct event_edge *edge = &event->edge;
    bool is_label = event->kind == SCOPE_LABEL;
    const char *name = edge->pipeline && edge->pipeline[0] ? edge->pipeline : edge->name;
    struct walked_scope scope = {
        .key = {event->kind, name, edge->pipeline ? edge->object : 0},
        .stack = edge->key,
        .is_level = name[0] && (is_label || !crosses_label(walk->record, event)),
        .ends_frame = is_label && names_frame_end(walk, name),
        .facts = edge->facts || !open->count ? edge->facts : open->items[open->count - 1].facts,
    };
    return array_push(open, scope);
}

static bool begin_scope(struct walk *walk, const struct event *event)
{
    if (walk->latest.ns == EVENT_TIME_ABSENT)
        walk->latest = moment_of(walk, event);
    enter_frame(walk);
    walk->latest = moment_of(walk, event);
    if (event->kind == SCOPE_COMMAND_BUFFER && !walk->work.running)
        resume_queue(walk);
    if (!is_followed(walk, event->kind))
        return true;
    flush_segments(walk);
    if (!push_scope(walk, event))
        return false;
    enter_rows(walk, walk->walker->open.count - 1, true);
    return true;
}

static void close_scope(struct walk *walk, size_t index)
{
    __auto_type open = &walk->walker->open;
    struct walked_scope scope = open->items[index];
    /* Labels on different stacks need not nest. The rest of the later one gets another row. */
    bool moves_later = false;
    for (size_t i = index + 1; i < open->count; i++) {
        moves_later |= scope.is_level && open->items[i].is_level;
        if (is_pass(scope.key.kind))
            open->items[i].facts = index > 0 ? open->items[index - 1].facts : NULL;
    }
    size_t count = open->count;
    flush_segments(walk);
    open->count = moves_later ? count : index + 1;
    leave_rows(walk, index);
    open->count = count - 1;
    memmove(&open->items[index], &open->items[index + 1], (open->count - index) * sizeof(scope));
    if (moves_later)
        enter_rows(walk, index, true);
    for (size_t i = index; walk->tree && i < open->count && !open->items[i].is_level; i++)
        open->items[i].row = i > 0 ? open->items[i - 1].row : walk->tree->rows.items[0];
    walk->work_frame += scope.ends_frame && !is_inside_match(walk);
}

static void end_scope(struct walk *walk, const struct event *event)
{
    const struct walked_scope *open = walk->walker->open.items;
    size_t end = walk->walker->open.count;
    while (end > 0 &&
           (open[end - 1].key.kind != event->kind || open[end - 1].stack != event->edge.key))
        end--;
    walk->latest = moment_of(walk, event);
    if (end > 0)
        close_scope(walk, end - 1);
    /* A suspended render pass allows no timestamp here, and resumes in the next command buffer. */
    bool is_suspended = walk->latest.ns == EVENT_TIME_ABSENT && (event->flags & SCOPE_SUSPENDED);
    if (event->kind == SCOPE_COMMAND_BUFFER && !is_suspended)
        pause_queue(walk);
}

/* Returns false if it stands for work whose labels are not known. */
static bool add_segment(struct walk *walk, const struct event *event)
{
    if (segment_has_work(&event->segment)) {
        enter_frame(walk);
        walk->latest = (struct moment){EVENT_TIME_ABSENT, 0};
    }
    if (walk->tree)
        segment_sum_add(walk->walker->pending, walk->tree->layout, event);
    walk->has_pending = walk->tree != NULL;
    return !(event->flags & SCOPE_INCOMPLETE);
}

static void add_mark(struct walk *walk, const struct event *event)
{
    if (walk->latest.ns == EVENT_TIME_ABSENT)
        walk->latest = moment_of(walk, event);
    if (event->edge.key == MARK_FRAME_BOUNDARY
            ? walk->place->rule.frame_end == FRAME_END_BOUNDARY
            : names_frame_end(walk, event->edge.name) && !is_inside_match(walk)) {
        enter_frame(walk);
        walk->work_frame++;
    }
}

bool frame_walk(struct frame_walker *walker, const struct record *record,
                const struct frame_place *place, const struct open_labels *labels)
{
    struct walk walk = {.walker = walker,
                        .record = record,
                        .place = place,
                        .frame = place->first.id,
                        .work_frame = place->first.id.number};
    bool is_whole = true;
    walker->open.count = 0;
    for (size_t i = 0; !record->restates_labels && i < labels->begins.count; i++)
        is_whole &= push_scope(&walk, &labels->begins.items[i]);
    /* The end of a queue label begins nothing in a frame, but the frame must know of it. */
    if (record->event_count > 0 && record->events[0].type == EVENT_END) {
        const struct frame_tree *tree = walker->find_tree(walker->context, walk.frame);
        if (tree && tree->queues[record->queue].has_calls)
            enter_frame(&walk);
    }

    for (size_t i = 0; is_whole && i < record->event_count; i++) {
        const struct event *event = &record->events[i];
        if (event->type == EVENT_BEGIN)
            is_whole = begin_scope(&walk, event);
        else if (event->type == EVENT_END)
            end_scope(&walk, event);
        else if (event->type == EVENT_SEGMENT)
            is_whole = add_segment(&walk, event);
        else
            add_mark(&walk, event);
    }
    walk.latest.ns = EVENT_TIME_ABSENT;
    leave_frame(&walk);
    return is_whole && (record->type != RECORD_SUBMIT || walk.work_frame == place->last);
}
