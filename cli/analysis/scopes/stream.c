/*
 * A frame's own row is delivered first, but its totals are known last, and a frame may be larger
 * than memory. For such a frame a second reader, the lookahead, runs ahead over the same bytes. It
 * keeps only the final values of the few scopes that are open where a part ends.
 */
#include "cli/analysis/scopes/stream.h"

#include <stdlib.h>
#include <string.h>

#include "cli/analysis/scopes/call_times.h"
#include "cli/analysis/scopes/framer.h"
#include "cli/analysis/scopes/merger.h"
#include "cli/analysis/scopes/tree.h"
#include "common/counters/shipped.h"
#include "common/format/spool.h"

struct scope_stream {
    struct scope_options options;
    char *frame_label;
    struct capture_file *file;
    struct columns columns;
    struct paths paths;
    struct scope_objects objects;
    struct tree tree;
    struct merger merger;
    struct frame_rule_state rule_state;
    struct framer main, lookahead;
    bool has_lookahead;
    uint64_t lookahead_frame_id; /* the frame whose final rows the lookahead holds */
    bool lookahead_is_at_first;  /* that is the first frame that needed it */
    bool awaiting_lookahead;     /* the main part is full, and has not been delivered */
    bool waited;
    struct call_reader *call_reader;
    struct call_list cpu_calls; /* of the current frame */
    uint32_t render_thread;
    struct scope_frame frame;
};

/* Returns false when memory runs out. */
static bool choose_rule(struct scope_stream *stream, struct frame_rule *rule)
{
    return frame_rule_choose(rule, &stream->rule_state, stream->file, &stream->options);
}

static void drop_lookahead(struct scope_stream *stream)
{
    if (stream->has_lookahead)
        framer_finish(&stream->lookahead);
    stream->has_lookahead = stream->lookahead_is_at_first = false;
    stream->lookahead_frame_id = 0;
}

bool scope_stream_rewind(struct scope_stream *stream)
{
    struct frame_rule rule;
    if (!choose_rule(stream, &rule))
        return false;
    call_reader_destroy(stream->call_reader);
    stream->call_reader = call_reader_create(stream->file);
    stream->cpu_calls = (struct call_list){0};
    stream->render_thread = 0;
    if (!stream->call_reader)
        return false;
    struct framer fresh;
    if (!framer_init(&fresh, stream->file, rule, &stream->columns, &stream->paths,
                     &stream->options)) {
        framer_finish(&fresh);
        return false;
    }
    /* What the lookahead knows of the first very large frame still holds, and saves a pass. */
    if (!stream->lookahead_is_at_first || !frame_rule_equal(&rule, &stream->lookahead.rule) ||
        rule.first != stream->lookahead.rule.first || rule.last != stream->lookahead.rule.last)
        drop_lookahead(stream);
    stream->awaiting_lookahead = false;
    framer_finish(&stream->main);
    stream->main = fresh;
    stream->main.builder.objects = &stream->objects;
    paths_rewind(&stream->paths);
    return true;
}

bool scope_stream_rewind_for(struct scope_stream *stream, enum scope_paths paths)
{
    stream->options.paths = paths;
    return scope_stream_rewind(stream);
}

bool scope_stream_learn(struct scope_stream *stream)
{
    return merger_learn(&stream->merger);
}

struct scope_stream *scope_stream_create(const char *path, const struct scope_options *options,
                                         struct capture_error *error)
{
    os_file descriptor = spool_open(path, NULL, error);
    return descriptor == OS_NO_FILE ? NULL : scope_stream_create_from(descriptor, options, error);
}

struct scope_stream *scope_stream_create_from(os_file descriptor,
                                              const struct scope_options *options,
                                              struct capture_error *error)
{
    struct capture_file *file = capture_file_create(descriptor, error);
    if (!file)
        return NULL;
    struct scope_stream *stream = memory_alloc(1, sizeof(*stream));
    if (!stream) {
        capture_file_close(file);
        capture_fail_memory(error);
        return NULL;
    }
    if (options)
        stream->options = *options;
    options = &stream->options;
    stream->file = file;
    if (!columns_init(&stream->columns, stream->file, options, error) ||
        !frame_rule_check_window(file, options, error))
        goto failed;

    stream->frame_label = memory_copy_text(options->frame_label ? options->frame_label : "");
    stream->options.frame_label = stream->frame_label;
    uint32_t path_limit = options->path_limit ? options->path_limit : SCOPE_PATHS_DEFAULT;
    if (stream->frame_label && paths_init(&stream->paths, path_limit) &&
        merger_init(&stream->merger, &options->renames, path_limit, file->info.queue_count) &&
        scope_objects_init(&stream->objects, stream->file, &stream->paths) &&
        scope_stream_rewind(stream))
        return stream;
    capture_fail_memory(error);
failed:
    scope_stream_destroy(stream);
    return NULL;
}

void scope_stream_destroy(struct scope_stream *stream)
{
    if (!stream)
        return;
    drop_lookahead(stream);
    framer_finish(&stream->main);
    call_reader_destroy(stream->call_reader);
    tree_finish(&stream->tree);
    scope_objects_finish(&stream->objects);
    merger_finish(&stream->merger);
    paths_finish(&stream->paths);
    columns_finish(&stream->columns);
    capture_file_close(stream->file);
    memory_free(stream->frame_label);
    memory_free(stream);
}

static enum framer_result fail(struct scope_stream *stream, const char *message)
{
    capture_reader_stop(stream->main.reader, CAPTURE_FAILED, message);
    stream->awaiting_lookahead = false;
    return FRAMER_END;
}

static int compare_final_rows(const void *left, const void *right)
{
    const struct final_row *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* Runs the lookahead to the end of the main reader's frame. */
static enum framer_result look_ahead(struct scope_stream *stream)
{
    struct framer *lookahead = &stream->lookahead;
    uint64_t frame_id = stream->main.builder.part.scopes[0].id;
    if (!stream->has_lookahead) {
        stream->has_lookahead = true;
        if (!framer_init(lookahead, stream->file, stream->main.rule, &stream->columns, NULL,
                         &stream->options))
            return fail(stream, "out of memory");
    }
    while (stream->lookahead_frame_id != frame_id) {
        stream->lookahead_is_at_first = false;
        enum framer_result result = framer_run(lookahead);
        if (result == FRAMER_WAIT)
            return result;
        if (result == FRAMER_END) {
            const struct capture_status *status = capture_reader_status(lookahead->reader);
            return fail(stream, status->state == CAPTURE_FAILED
                                    ? status->message
                                    : "the file changed while it was read");
        }
        __auto_type final_rows = &lookahead->builder.final_rows;
        if (result == FRAMER_FRAME && lookahead->builder.part.scopes[0].id == frame_id &&
            final_rows->count > 0) {
            qsort(final_rows->items, final_rows->count, sizeof(*final_rows->items),
                  compare_final_rows);
            stream->lookahead_is_at_first = stream->lookahead_frame_id == 0;
            stream->lookahead_frame_id = frame_id;
        }
    }
    return FRAMER_FRAME;
}

static bool apply_final_rows(struct frame_part *part, const struct builder *lookahead)
{
    for (size_t row = part->first_new; row < part->count; row++) {
        struct scope *scope = &part->scopes[row];
        if (!part->extents[row].open)
            continue;
        const struct final_row *final =
            bsearch(&(struct final_row){.id = scope->id}, lookahead->final_rows.items,
                    lookahead->final_rows.count, sizeof(*final), compare_final_rows);
        if (!final)
            return false;
        part->extents[row].end = final->end;
        part->extents[row].work = final->work;
        part->extents[row].crossed = final->crossed;
        scope->start_ns = final->start_ns;
        scope->end_ns = final->end_ns;
        scope->flags = final->flags;
        scope->shader_balance = final->shader_balance;
        memcpy(scope->values, lookahead->final_cells.items + final->cells,
               part_cell_count(part) * sizeof(*scope->values));
    }
    return true;
}

/*
 * Advances to the next part whose rows are all final. `frame_owner` is set to the framer that has
 * seen the end of its frame.
 */
static enum framer_result next_part(struct scope_stream *stream, const struct framer **frame_owner)
{
    *frame_owner = &stream->main;
    if (!stream->awaiting_lookahead) {
        enum framer_result result = framer_run(&stream->main);
        if (result != FRAMER_PART || stream->main.builder.skipping)
            return result;
    }
    stream->awaiting_lookahead = true;
    enum framer_result result = look_ahead(stream);
    if (result != FRAMER_FRAME)
        return result;
    stream->awaiting_lookahead = false;
    *frame_owner = &stream->lookahead;
    if (!apply_final_rows(&stream->main.builder.part, &stream->lookahead.builder))
        return fail(stream, "the file changed while it was read");
    return FRAMER_PART;
}

/* Reads on past the last wanted frame, to learn the capture's final state and the layer's cost. */
static enum scope_stream_result skip_to_end(struct scope_stream *stream)
{
    struct record record;
    while (capture_reader_record(stream->main.reader, &record) == READER_RECORD) {
    }
    stream->main.stage = STAGE_AFTER_ALL;
    return SCOPE_STREAM_END;
}

/* Takes in what was appended to the file. Returns whether that has restarted the frames. */
static bool follow_growth(struct scope_stream *stream)
{
    stream->waited = false;
    capture_file_refresh(stream->file);
    struct frame_rule rule;
    bool chosen = choose_rule(stream, &rule);
    if (chosen && frame_rule_equal(&rule, &stream->main.rule))
        return false;
    if (chosen && scope_stream_rewind(stream))
        return true;
    fail(stream, "out of memory");
    return false;
}

static void update_objects(struct scope_stream *stream)
{
    struct frame_part *part = &stream->main.builder.part;
    if (!scope_objects_update(&stream->objects, part->scopes, part->count))
        fail(stream, "out of memory");
    capture_reader_status(stream->main.reader)->unknown |=
        unordered_reader_status(stream->objects.reader)->unknown;
}

/* The call that ends an unsampled frame has no record, but the previous present returns in it. */
static uint32_t find_render_thread(const struct scope_stream *stream,
                                   const struct frame_state *frame)
{
    for (size_t i = 0; !frame->thread && i < stream->cpu_calls.count; i++) {
        if (stream->cpu_calls.items[i].type == CALL_PRESENT)
            return stream->cpu_calls.items[i].thread;
    }
    return frame->thread ? frame->thread : stream->render_thread;
}

/* Gives a frame its calls and their counters. Returns false when memory runs out. */
static bool read_calls(struct scope_stream *stream, const struct framer *frame_owner)
{
    const struct frame_state *frame = &frame_owner->frame;
    struct scope *row = &stream->main.builder.part.scopes[0];
    struct call_list *calls = &stream->cpu_calls;
    bool is_whole = frame->cpu_from_ns && frame->cpu_to_ns &&
                    (frame->is_unsampled || !frame_owner->builder.incomplete_flags);
    *calls = (struct call_list){.begin_ns = frame->cpu_from_ns, .end_ns = frame->cpu_to_ns};
    if (!stream->file->info.keeps_calls || stream->options.paths == SCOPE_PATHS_SURVEY)
        return true;
    if (is_whole)
        *calls = call_reader_take(stream->call_reader, frame->cpu_from_ns, frame->cpu_to_ns);
    uint32_t thread = stream->render_thread = find_render_thread(stream, frame);

    const struct columns *columns = &stream->columns;
    bool has_waits = calls->is_complete && thread;
    columns_fill_from_calls(columns, row, COUNTER_WAIT_GPU_NS, has_waits,
                            call_list_class_time(calls, CALL_CLASS_WAIT_GPU, thread));
    columns_fill_from_calls(columns, row, COUNTER_WAIT_DISPLAY_NS, has_waits,
                            call_list_class_time(calls, CALL_CLASS_WAIT_DISPLAY, thread));
    columns_fill_from_calls(columns, row, COUNTER_COMPILE_NS, calls->is_complete,
                            call_list_class_time(calls, CALL_CLASS_COMPILE, CALL_ANY_THREAD));
    if (frame->has_memory)
        columns_fill_from_calls(columns, row, COUNTER_DEVICE_MEMORY_BYTES,
                                !frame_owner->builder.incomplete_flags, frame->device_memory_bytes);
    return !call_reader_is_out_of_memory(stream->call_reader);
}

/* Gives the rows of the main reader's part their paths. Returns false when memory runs out. */
static bool place_rows(struct scope_stream *stream)
{
    struct frame_part *part = &stream->main.builder.part;
    enum scope_paths paths = stream->options.paths;
    for (size_t row = part->first_new; row < part->count; row++)
        part->scopes[row].is_empty = part->extents[row].end == part->extents[row].begin + 1;
    return (paths == SCOPE_PATHS_EXACT || merger_place(&stream->merger, part)) &&
           (paths == SCOPE_PATHS_SURVEY ||
            tree_build(&stream->tree, part, paths == SCOPE_PATHS_MERGED ? NULL : &stream->paths)) &&
           !stream->paths.out_of_memory;
}

static const struct scope_frame *describe_part(struct scope_stream *stream,
                                               const struct framer *frame_owner, bool is_last)
{
    struct frame_part *part = &stream->main.builder.part;
    stream->frame = (struct scope_frame){
        .number = frame_owner->frame.number,
        .first_part = part->first_new == 0,
        .last_part = is_last,
        .ended = frame_owner->frame.ended,
        .frame = &part->scopes[0],
        .scope_count = part->count - part->first_new,
        .scopes = part->scopes + part->first_new,
        .call_count = part->calls.count,
        .calls = part->calls.items,
        .cpu_calls = stream->cpu_calls,
        .render_thread = stream->render_thread,
    };
    if (frame_owner->frame.is_unsampled) {
        part->scopes[0].flags = SCOPE_NOT_SAMPLED;
        stream->frame.is_unsampled = stream->frame.last_part = true;
        stream->frame.scope_count = 1;
        stream->frame.call_count = 0;
    }
    return &stream->frame;
}

enum scope_stream_result scope_stream_next(struct scope_stream *stream,
                                           const struct scope_frame **frame)
{
    *frame = NULL;
    if (stream->waited && follow_growth(stream))
        return SCOPE_STREAM_RESTART;
    update_objects(stream);
    for (;;) {
        const struct framer *frame_owner;
        enum framer_result result = next_part(stream, &frame_owner);
        stream->waited = result == FRAMER_WAIT;
        if (result == FRAMER_WAIT || result == FRAMER_END)
            return stream->waited ? SCOPE_STREAM_WAIT : SCOPE_STREAM_END;
        if (frame_owner->frame.number > frame_owner->rule.last)
            return skip_to_end(stream);
        if (!framer_frame_is_wanted(frame_owner))
            continue;
        bool is_first_part = stream->main.builder.part.first_new == 0;
        if ((is_first_part && !read_calls(stream, frame_owner)) || !place_rows(stream)) {
            fail(stream, "out of memory");
            return SCOPE_STREAM_END;
        }
        /* The capture has the lengths of unsampled frames only for the run's own frame end. */
        if (frame_owner->frame.is_unsampled &&
            (!is_first_part || !frame_owner->rule.is_as_captured))
            continue;
        *frame = describe_part(stream, frame_owner, result == FRAMER_FRAME);
        return SCOPE_STREAM_FRAME;
    }
}

const struct capture_info *scope_stream_info(const struct scope_stream *stream)
{
    return &stream->file->info;
}

const struct capture_file *scope_stream_file(const struct scope_stream *stream)
{
    return stream->file;
}

const struct scope_objects *scope_stream_objects(const struct scope_stream *stream)
{
    return &stream->objects;
}

const char *scope_stream_thread_name(const struct scope_stream *stream, uint32_t thread)
{
    return call_reader_thread_name(stream->call_reader, thread);
}

struct call_reader *scope_stream_create_call_reader(const struct scope_stream *stream)
{
    return call_reader_create(stream->file);
}

const struct capture_status *scope_stream_status(const struct scope_stream *stream)
{
    return capture_reader_status(stream->main.reader);
}

enum frame_end scope_stream_frame_end(const struct scope_stream *stream)
{
    return stream->main.rule.count.frame_end;
}

bool scope_stream_has_frame_range(const struct scope_stream *stream)
{
    return stream->options.has_frame_range;
}

uint32_t scope_stream_window_count(const struct scope_stream *stream)
{
    return capture_file_window_count(stream->file);
}

uint32_t scope_stream_window(const struct scope_stream *stream)
{
    return scope_stream_window_count(stream) ? stream->main.rule.count.window : 0;
}

uint32_t scope_stream_column_count(const struct scope_stream *stream)
{
    return stream->columns.count;
}

const struct scope_column *scope_stream_columns(const struct scope_stream *stream)
{
    return stream->columns.items;
}

uint32_t scope_stream_find_column(const struct scope_stream *stream, const char *name)
{
    uint32_t index = catalog_find(stream->file->catalog, name, NULL);
    return index == COUNTER_NONE ? SCOPE_COLUMN_NONE : stream->columns.column_of[index];
}

const char *scope_stream_scope_path(struct scope_stream *stream, const struct scope *scope,
                                    size_t *length)
{
    return paths_text_of_scope(&stream->paths, scope, length);
}

const char *scope_stream_merged_path(struct scope_stream *stream, const struct scope *scope)
{
    return paths_merged_text_of_scope(&stream->merger.paths, scope);
}

void scope_stream_group_name(struct scope_stream *stream, const struct scope *scope,
                             char name[SCOPE_NAME_MAX + 1])
{
    merger_group_name(&stream->merger, scope, name);
}

const char *scope_stream_leaked_label(const struct scope_stream *stream)
{
    return stream->merger.leaked_label;
}

bool scope_stream_reached_label_limit(const struct scope_stream *stream)
{
    return stream->main.builder.reached_label_limit;
}
