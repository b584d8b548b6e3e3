#include "cli/analysis/scopes/framer.h"

#include "common/model/frame_label.h"

/*
 * Whether the records' positions give frame numbers. The layer counts submits, presents and frame
 * boundaries, but of labels only the one that its own `frame_end` names.
 */
static bool has_positions(const struct framer *framer)
{
    return framer->rule.count.frame_end != FRAME_END_LABEL || framer->rule.is_as_captured;
}

/* Takes account of the calls that came before a capture that begins in mid-run. */
static void begin_at_origin(struct framer *framer, const struct capture_origin *origin)
{
    framer->next_sequence = origin->sequence;
    framer->next_submit = origin->position.submits;
    const struct frame_position *position = &origin->position;
    if (!(origin->sequence | position->submits | position->presents | position->boundaries |
          position->labels | position->label_matches))
        return;

    /* Without positions the frames count from 0, and nothing says where the first one began. */
    bool lacks_work = position->submits > 0;
    framer->work_frame_from_ns = 0;
    if (has_positions(framer)) {
        struct frame_count count = framer->rule.count;
        framer->work_frame = frame_number(count, position);
        lacks_work &= frame_number(count, &origin->last_work) >= framer->work_frame;
        if (frame_number(count, &origin->last_call) < framer->work_frame)
            framer->work_frame_from_ns = origin->last_call_ns;
    }
    if (lacks_work) {
        framer->incomplete_before = framer->work_frame + 1;
        framer->incomplete_flags = SCOPE_INCOMPLETE | SCOPE_NOT_SAMPLED;
    }
}

bool framer_init(struct framer *framer, const struct capture_file *file, struct frame_rule rule,
                 const struct columns *columns, struct paths *paths,
                 const struct scope_options *options)
{
    *framer = (struct framer){.rule = rule, .work_frame_from_ns = file->info.start_ns};
    begin_at_origin(framer, &file->info.origin);
    framer->reader = capture_reader_create(file, options->follow);
    return builder_init(&framer->builder, &file->info, columns, paths, options->part_limit) &&
           framer->reader;
}

void framer_finish(struct framer *framer)
{
    capture_reader_destroy(framer->reader);
    record_shaders_finish(&framer->shaders);
    builder_finish(&framer->builder);
}

static bool is_in_sampled_range(const struct framer *framer, uint64_t number)
{
    return number >= framer->builder.info->first_frame &&
           number <= framer->builder.info->last_frame;
}

bool framer_frame_is_wanted(const struct framer *framer)
{
    const struct frame_state *frame = &framer->frame;
    return !framer->builder.skipping && frame->in_sampled_range &&
           ((frame->has_submit && !frame->is_unsampled) || frame->ended);
}

static void open_frame(struct framer *framer)
{
    const struct frame_rule *rule = &framer->rule;
    const struct capture_info *info = framer->builder.info;
    uint64_t number = framer->work_frame;
    framer->frame_open = true;
    framer->record_entered = false;
    framer->frame = (struct frame_state){
        .number = number,
        .in_sampled_range = rule->is_as_captured
                                ? is_in_sampled_range(framer, number)
                                : info->first_frame == 0 && info->last_frame == UINT64_MAX,
        .cpu_from_ns = framer->work_frame_from_ns,
    };
    if (number == 0 && framer->record.cpu_begin_ns < framer->frame.cpu_from_ns)
        framer->frame.cpu_from_ns = framer->record.cpu_begin_ns;
    builder_begin_frame(&framer->builder);
    framer->builder.skipping = number < rule->first || number > rule->last ||
                               (rule->is_as_captured && !framer->frame.in_sampled_range);
    if (number < framer->incomplete_before)
        builder_mark_incomplete(&framer->builder, framer->incomplete_flags);
}

static struct span cpu_time_of(const struct framer *framer)
{
    const struct frame_state *frame = &framer->frame;
    struct span time = {0};
    span_resume(&time, (struct moment){frame->cpu_from_ns, framer->builder.incomplete_flags});
    span_pause(&time, (struct moment){frame->cpu_to_ns, framer->builder.incomplete_flags});
    if (framer->builder.incomplete_flags && !frame->is_unsampled)
        time = (struct span){.absent = true, .flags = framer->builder.incomplete_flags};
    else if (!time.absent && time.busy_ns == 0)
        span_invalidate(&time, SCOPE_UNSUPPORTED); /* one call ended two frames */
    return time;
}

/* Updates the range of scopes of the latest call, if its record is still being applied. */
static void end_call(struct framer *framer)
{
    struct frame_part *part = &framer->builder.part;
    if (framer->record_entered && part->calls.count > 0 && framer->record.type == RECORD_SUBMIT)
        part->calls.items[part->calls.count - 1].end_id = framer->builder.next_id;
}

static enum framer_result close_frame(struct framer *framer)
{
    framer->frame.is_unsampled =
        framer->builder.info->budget_ppm > 0 &&
        framer->builder.incomplete_flags == (SCOPE_INCOMPLETE | SCOPE_NOT_SAMPLED);
    struct span cpu_time = cpu_time_of(framer);
    end_call(framer);
    builder_end_frame(&framer->builder, &cpu_time);
    framer->frame_open = false;
    return FRAMER_FRAME;
}

static void note_memory(struct frame_state *frame, const struct record *record)
{
    frame->has_memory |= record->has_memory;
    if (record->has_memory && record->device_memory_bytes > frame->device_memory_bytes)
        frame->device_memory_bytes = record->device_memory_bytes;
}

static void add_call(struct framer *framer, uint64_t first_id)
{
    struct builder *builder = &framer->builder;
    const struct record *record = &framer->record;
    struct scope_call call = {
        .type = record->type,
        .queue = record->queue,
        .thread = record->thread,
        .begin_ns = builder_relative_time(builder, record->cpu_begin_ns),
        .end_ns = builder_relative_time(builder, record->cpu_end_ns),
        .first_id = first_id,
        .end_id = builder->next_id,
        .repeated = framer->call_added,
        .shader_count = framer->call_added ? 0 : framer->shaders.list.count,
        .shaders = framer->shaders.list.items,
    };
    memcpy(call.queries, record->queries, sizeof(call.queries));
    framer->call_added = true;
    note_memory(&framer->frame, record);
    if (!part_add_call(&builder->part, call))
        capture_reader_stop(framer->reader, CAPTURE_FAILED, "out of memory");
}

static bool may_hold_work(const struct record *record)
{
    return record->type == RECORD_SUBMIT || record->has_unread_events;
}

static void enter_record(struct framer *framer, uint64_t first_id)
{
    const struct record *record = &framer->record;
    struct frame_state *frame = &framer->frame;
    framer->record_entered = true;
    builder_enter_record(&framer->builder, record);
    if (record->type != RECORD_NOTE)
        add_call(framer, first_id);
    else
        note_memory(frame, record);
    if (!frame->ended) {
        frame->cpu_to_ns = record->cpu_end_ns;
        frame->thread = record->thread;
    }
    frame->has_submit |= may_hold_work(record);
    if (!framer->rule.is_as_captured && may_hold_work(record))
        frame->in_sampled_range |=
            is_in_sampled_range(framer, frame_number(framer->rule.captured, &record->position));
}

static enum framer_result deliver_part(struct framer *framer)
{
    end_call(framer);
    framer->part_delivered = true;
    framer->record_entered = false;
    return FRAMER_PART;
}

/* Closes the open frame, since a later one has begun. */
static enum framer_result close_earlier_frame(struct framer *framer)
{
    if (!framer->frame.ended)
        framer->frame.cpu_to_ns = 0; /* the call that ended it has no record */
    framer->frame.ended = true;
    return close_frame(framer);
}

/*
 * Makes the record part of the frame that new work belongs to, with room for one more scope. If a
 * frame or a part must be delivered first, it returns that and must be called again.
 */
static enum framer_result prepare_for_work(struct framer *framer)
{
    if (framer->frame_open && framer->frame.number < framer->work_frame)
        return close_earlier_frame(framer);
    uint64_t first_id = framer->builder.next_id;
    if (!framer->frame_open)
        open_frame(framer);
    else if (part_is_full(&framer->builder.part))
        return deliver_part(framer);
    if (!framer->record_entered)
        enter_record(framer, first_id);
    return FRAMER_CONTINUE;
}

/* Notes that the record ends a frame, so that further work belongs to the next one. */
static void end_work_frame(struct framer *framer)
{
    struct frame_state *frame = &framer->frame;
    const struct record *record = &framer->record;
    if (!frame->ended) {
        /* If this is the first call of the capture, the frame lasts until the call returns. */
        bool is_first_call = frame->number == 0 && record->cpu_begin_ns <= frame->cpu_from_ns;
        frame->cpu_to_ns = is_first_call ? record->cpu_end_ns : record->cpu_begin_ns;
        frame->thread = record->thread;
    }
    frame->ended = true;
    framer->work_frame++;
    framer->work_frame_from_ns = record->cpu_begin_ns;
}

/* Notes that work is missing from the frames `first` to `last`. */
static void mark_frames_incomplete(struct framer *framer, uint64_t first, uint64_t last,
                                   uint32_t flags)
{
    flags |= SCOPE_INCOMPLETE;
    if (framer->frame_open && first <= framer->frame.number)
        builder_mark_incomplete(&framer->builder, flags);
    if (framer->incomplete_before <= framer->work_frame)
        framer->incomplete_flags = 0;
    framer->incomplete_flags |= flags;
    if (framer->incomplete_before <= last)
        framer->incomplete_before = last + 1;
}

/*
 * Sampling begins after the call that ends a frame for the layer. If that was a present of another
 * window, nothing says when the frame began for this one.
 */
static bool skipped_calls_end_with_frame(const struct framer *framer)
{
    struct frame_count count = framer->rule.count, of_layer = count;
    of_layer.window = framer->builder.info->frame_window;
    if (of_layer.window)
        return count.frame_end != FRAME_END_PRESENT || count.window == of_layer.window;
    const struct frame_position *position = &framer->record.position;
    return frame_number(count, position) == frame_number(of_layer, position);
}

static void mark_skipped_work(struct framer *framer)
{
    const struct skipped_calls *skipped = &framer->record.skipped;
    if (skipped->has_work)
        mark_frames_incomplete(framer, frame_number(framer->rule.count, &skipped->first),
                               frame_number(framer->rule.count, &skipped->last), skipped->flags);
}

/*
 * Takes account of the calls before this record that the layer skipped, or whose records are lost.
 */
static void handle_missing_calls(struct framer *framer, uint64_t number)
{
    const struct record *record = &framer->record;
    const struct skipped_calls *skipped = &record->skipped;
    enum frame_end frame_end = framer->rule.count.frame_end;
    bool has_lost_records = record->sequence != framer->next_sequence;
    if (has_lost_records && record->position.submits > framer->next_submit)
        mark_frames_incomplete(framer, framer->work_frame,
                               frame_end == FRAME_END_SUBMIT ? number - 1 : number, 0);
    if (has_positions(framer))
        mark_skipped_work(framer);
    else if (skipped->has_work)
        mark_frames_incomplete(framer, framer->work_frame, number, skipped->flags);
    /* The previous record's unread events may have ended frames, so every frame up to this record's
     * may lack work. */
    if (framer->follows_unread_events && number > framer->work_frame &&
        (frame_end == FRAME_END_LABEL || frame_end == FRAME_END_BOUNDARY))
        mark_frames_incomplete(framer, framer->work_frame, number, 0);
    if (skipped->has_work && (skipped->flags & SCOPE_DROPPED))
        capture_reader_status(framer->reader)->dropped_work = true;

    /* The lost records may have begun or ended any scope. */
    for (uint32_t queue = 0; has_lost_records && queue < framer->builder.info->queue_count; queue++)
        builder_close_open_scopes(&framer->builder, queue, false);
    if (number > framer->work_frame) {
        framer->work_frame = number;
        framer->work_frame_from_ns =
            has_lost_records || !skipped_calls_end_with_frame(framer) ? 0 : skipped->cpu_ns;
    }
}

static void begin_record(struct framer *framer)
{
    const struct record *record = &framer->record;
    uint64_t number = frame_number(framer->rule.count, &record->position);
    if (!has_positions(framer)) {
        /* The label may have ended in work that has no record, so start a new frame there. */
        bool lacks_work =
            record->position.submits > framer->next_submit || framer->follows_unread_events;
        number = framer->work_frame + (lacks_work && framer->frame_open && !framer->frame.ended);
    }
    handle_missing_calls(framer, number);
    if (record->has_unread_events) {
        mark_frames_incomplete(framer, framer->work_frame, framer->work_frame, 0);
        builder_close_open_scopes(&framer->builder, record->queue, false);
    } else if (record->restates_labels) {
        builder_close_open_scopes(&framer->builder, record->queue, true);
    }
    framer->follows_unread_events = record->has_unread_events;
    framer->next_sequence = record->sequence + 1;
    framer->next_submit = record->position.submits + (record->type == RECORD_SUBMIT);
    framer->record_entered = framer->call_added = false;
    framer->stage = STAGE_IN_RECORD;
}

static void take_record(struct framer *framer)
{
    const struct record *record = &framer->record;
    const struct frame_ends *ends = &record->skipped.ends;
    if (!record_shaders_read(&framer->shaders, framer->reader))
        capture_reader_stop(framer->reader, CAPTURE_FAILED, "out of memory");
    if (ends->count == 0 || !has_positions(framer) ||
        !frame_count_equal(ends->rule, framer->rule.count) ||
        record->sequence != framer->next_sequence || framer->follows_unread_events) {
        begin_record(framer);
        return;
    }
    mark_skipped_work(framer);
    framer->next_frame_end = 0;
    framer->stage = STAGE_IN_FRAME_ENDS;
}

/* Gives a frame that a budget left unsampled its row and its length. */
static enum framer_result apply_frame_end(struct framer *framer)
{
    const struct skipped_calls *skipped = &framer->record.skipped;
    if (framer->next_frame_end == skipped->ends.count) {
        begin_record(framer);
        return FRAMER_CONTINUE;
    }
    uint64_t number = skipped->ends.first_frame + framer->next_frame_end;
    if (number < framer->work_frame) {
        framer->next_frame_end++;
        return FRAMER_CONTINUE;
    }
    if (framer->frame_open && framer->frame.number < number)
        return close_earlier_frame(framer);
    if (number > framer->work_frame)
        framer->work_frame_from_ns = skipped->ends.from_ns;
    framer->work_frame = number;
    if (!framer->frame_open)
        open_frame(framer);
    framer->frame.in_sampled_range = true;
    if (!framer->builder.fault)
        builder_mark_incomplete(&framer->builder, skipped->flags | SCOPE_INCOMPLETE);
    framer->frame.ended = true;
    framer->frame.thread = 0;
    framer->frame.cpu_to_ns = framer->work_frame_from_ns =
        skipped->ends.cpu_ns[framer->next_frame_end++];
    framer->work_frame++;
    return FRAMER_CONTINUE;
}

static bool names_frame_end(const struct framer *framer, const struct event *event)
{
    if (event->type == EVENT_MARK && event->edge.key == MARK_FRAME_BOUNDARY)
        return framer->rule.count.frame_end == FRAME_END_BOUNDARY;
    return framer->rule.count.frame_end == FRAME_END_LABEL &&
           (event->type == EVENT_MARK || event->kind == SCOPE_LABEL) &&
           frame_label_matches(framer->rule.label, framer->rule.count.by_pattern, event->edge.name);
}

/* Of the labels that match a pattern, only the outermost on a queue ends a frame. */
static bool is_inside_match(const struct framer *framer)
{
    const struct queue_state *queue = &framer->builder.queues[framer->record.queue];
    for (size_t i = 0; framer->rule.count.by_pattern && i < queue->open.count; i++) {
        if (queue->open.items[i].ends_frame)
            return true;
    }
    return false;
}

static enum framer_result apply_event(struct framer *framer, const struct event *event)
{
    struct builder *builder = &framer->builder;
    uint32_t queue = framer->record.queue;
    enum framer_result result = FRAMER_CONTINUE;
    switch (event->type) {
    case EVENT_BEGIN:
        builder_offer_time(builder, queue, event);
        builder->generation = capture_reader_generation(framer->reader);
        if ((result = prepare_for_work(framer)) == FRAMER_CONTINUE && !builder->fault)
            builder_begin(builder, queue, event, names_frame_end(framer, event));
        break;
    case EVENT_END:
        if (builder_end(builder, queue, event) && !is_inside_match(framer))
            end_work_frame(framer);
        break;
    case EVENT_SEGMENT:
        if (!framer->frame_open ||
            ((framer->frame.ended || !framer->record_entered) && segment_has_work(&event->segment)))
            result = prepare_for_work(framer);
        if (result == FRAMER_CONTINUE)
            builder_segment(builder, queue, event);
        break;
    default:
        builder_offer_time(builder, queue, event);
        if (names_frame_end(framer, event) && !is_inside_match(framer) &&
            (result = prepare_for_work(framer)) == FRAMER_CONTINUE)
            end_work_frame(framer);
        break;
    }
    return result;
}

static enum framer_result apply_events(struct framer *framer)
{
    const struct event *event = framer->event;
    framer->event = NULL;
    for (; event || (event = capture_reader_event(framer->reader)); event = NULL) {
        enum framer_result result = apply_event(framer, event);
        if (result != FRAMER_CONTINUE) {
            framer->event = event;
            return result;
        }
        if (framer->builder.fault)
            break;
    }
    framer->stage = STAGE_AFTER_EVENTS;
    return FRAMER_CONTINUE;
}

static bool presents_window(const struct record *record, uint32_t window)
{
    uint32_t windows = record->windows ? record->windows : 1;
    return record->type == RECORD_PRESENT && (windows >> (window - 1) & 1);
}

static enum framer_result end_record(struct framer *framer)
{
    const struct record *record = &framer->record;
    enum frame_end frame_end = framer->rule.count.frame_end;
    bool ends_frame =
        !capture_reader_is_broken(framer->reader) &&
        (frame_end == FRAME_END_SUBMIT     ? record->type == RECORD_SUBMIT
         : frame_end == FRAME_END_PRESENT  ? presents_window(record, framer->rule.count.window)
         : frame_end == FRAME_END_BOUNDARY ? record->ends_boundary
                                           : false);
    if (!framer->record_entered) {
        enum framer_result result = FRAMER_CONTINUE;
        if (ends_frame || (may_hold_work(record) && !framer->call_added))
            result = prepare_for_work(framer);
        else if (framer->frame_open && part_is_full(&framer->builder.part))
            result = deliver_part(framer);
        else if (framer->frame_open && record->type == RECORD_PRESENT)
            add_call(framer, framer->builder.next_id);
        if (result != FRAMER_CONTINUE)
            return result;
    }
    end_call(framer);
    builder_leave_record(&framer->builder, record->queue);
    if (ends_frame)
        end_work_frame(framer);
    framer->record_entered = false;
    framer->stage = STAGE_BETWEEN_RECORDS;
    return FRAMER_CONTINUE;
}

static enum framer_result end_capture(struct framer *framer)
{
    enum capture_state state = capture_reader_status(framer->reader)->state;
    framer->stage = STAGE_AFTER_ALL;
    if (!framer->frame_open || state == CAPTURE_FAILED)
        return FRAMER_END;
    if (!framer->frame.ended && framer->frame.number < framer->work_frame) {
        framer->frame.ended = true;
        framer->frame.cpu_to_ns = 0;
    }
    if (capture_reader_is_broken(framer->reader) && framer->builder.open_count > 0)
        builder_mark_incomplete(&framer->builder, SCOPE_INCOMPLETE);
    if (!framer->frame.ended && state != CAPTURE_CLOSED)
        builder_mark_incomplete(&framer->builder, SCOPE_INCOMPLETE);
    return close_frame(framer);
}

static bool report_builder_fault(struct framer *framer)
{
    struct builder *builder = &framer->builder;
    if (builder->fault)
        capture_reader_stop(framer->reader,
                            builder->out_of_memory ? CAPTURE_FAILED : CAPTURE_DAMAGED,
                            builder->fault);
    builder->fault = NULL;
    return capture_reader_status(framer->reader)->state == CAPTURE_FAILED;
}

enum framer_result framer_run(struct framer *framer)
{
    if (framer->part_delivered)
        builder_next_part(&framer->builder);
    framer->part_delivered = false;

    enum framer_result result = FRAMER_CONTINUE;
    while (!report_builder_fault(framer) && framer->stage != STAGE_AFTER_ALL &&
           result == FRAMER_CONTINUE) {
        if (framer->stage == STAGE_IN_RECORD) {
            result = apply_events(framer);
        } else if (framer->stage == STAGE_IN_FRAME_ENDS) {
            result = apply_frame_end(framer);
        } else if (framer->stage == STAGE_AFTER_EVENTS) {
            result = end_record(framer);
        } else {
            enum reader_result next = capture_reader_record(framer->reader, &framer->record);
            if (next == READER_RECORD)
                take_record(framer);
            else
                result = next == READER_WAIT ? FRAMER_WAIT : end_capture(framer);
        }
    }
    return report_builder_fault(framer) || result == FRAMER_CONTINUE ? FRAMER_END : result;
}
