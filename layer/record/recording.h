/*
 * What the layer recorded between one vkBeginCommandBuffer and vkEndCommandBuffer: a list of
 * operations, and the query slots that they write. A recording holds no results, because those
 * belong to each execution of it.
 *
 * A scope's edge has no timestamp of its own. It uses the nearest timestamp with no work in
 * between, even one in another command buffer. So scopes that meet share one timestamp, and an edge
 * at which Vulkan forbids a timestamp often still has a time.
 *
 * One execution produces `result_count` 64-bit results: first those of the recording's own slot
 * ranges, then those of its reads of shaders, then those of each secondary.
 *
 * A recording does not change after recording_finalize(). The program may free or re-record its
 * command buffer as soon as the work is done, so executions and primaries hold references.
 */
#pragma once

#include <stdatomic.h>

#include "common/util/arena.h"
#include "common/util/memory.h"
#include "layer/device/family.h"
#include "layer/shaders/shader.h"

enum op_type {
    OP_BEGIN,
    OP_END,
    OP_MARK,
    OP_TIMESTAMP,
    OP_QUERY,       /* a query of the next OP_SEGMENT */
    OP_INVOCATIONS, /* the next OP_SEGMENT's compute invocations, in place of a query */
    OP_CPU_COUNT,   /* a count of the next OP_SEGMENT; absent if it has flags */
    OP_BARRIERS,    /* barriers that belong to no OP_SEGMENT */
    OP_GRID,        /* of the OP_BEGIN before it, whose kind it has */
    OP_SHADERS,     /* the counted shaders of the next OP_SEGMENT */
    OP_READ_SHADER, /* `count` is the index of a `struct shader_read` */
    OP_SEGMENT,     /* work that has counts */
    OP_WORK,        /* work that only takes time, such as a render pass's loads and stores */
    OP_EXECUTE,
    OP_REPEAT, /* repeats earlier operations, each time with the next slots */
};

/* Where a query's results are. */
struct result_location {
    uint32_t range, index;
    uint32_t count; /* the number of slots to add up; more than one with multiview */
};

/*
 * A copy of what is known about a pipeline, or a set of shader objects, because the program may
 * destroy them before the worker gets to the recording.
 */
struct pipeline_use {
    uint64_t object; /* its id in the capture, or 0 */
    uint32_t code_hash;
    uint32_t span_count;
    const struct shader_set *shaders; /* NULL unless they may be counted, or have to be described */
    struct shader_span spans[];       /* followed by the name */
};

static inline const char *pipeline_use_name(const struct pipeline_use *use)
{
    return (const char *)&use->spans[use->span_count];
}

/* Keeps the shaders of a `struct pipeline_use` alive. */
struct shader_set {
    struct shader_set *next; /* of the same recording */
    const struct pipeline_use *use;
    uint32_t count;
    uint32_t counted_parts;           /* bit N: the twin of parts[N] is bound */
    struct pipeline_shaders *parts[]; /* one pipeline, or each shader object */
};

static inline bool shader_set_counts(const struct shader_set *set, uint32_t part)
{
    return set->counted_parts >> part & 1;
}

/* These two are explained in shader_reads.h. */
struct counted_shader {
    struct stage_shader *shader;
    bool is_unread;
    bool is_mixed; /* see layer/submit/shared_shaders.h */
};

struct shader_read {
    struct stage_shader *shader;
    struct ring_region staging;
    uint64_t offset; /* among the execution's results */
};

struct render_pass_use {
    struct target_facts facts;
    uint64_t object; /* the id that a late name would go to, or 0 */
};

struct op {
    uint8_t type;
    uint8_t kind;          /* enum scope_kind; of OP_CPU_COUNT, enum cpu_counter */
    uint8_t stack;         /* enum label_stack */
    uint8_t repeat_length; /* the number of operations that an OP_REPEAT repeats */
    /* For an edge, the reason to give if it ends up with no time. Otherwise as in `struct
     * event`. */
    uint32_t flags;
    union {
        struct {
            const char *name;
            union {
                const struct pipeline_use *pipeline;       /* or NULL */
                const struct render_pass_use *render_pass; /* also of a subpass */
                uint64_t object; /* of a command buffer or secondary; see late_name.h */
                void *owner;     /* of a sample */
            };
        } edge;
        struct result_location location;
        struct {
            uint32_t draws, dispatches, measured, missing;
        } segment;
        struct {
            const struct shader_set *set; /* NULL if no twin runs */
            bool has_counts;              /* every shader that runs is a twin */
        } shaders;
        uint64_t count;
        struct grid grid;
        uint32_t child;
        /* One with the same `first_op` as the OP_REPEAT before it goes on where that ended. */
        struct {
            uint32_t first_op, times;
            const struct pipeline_use *pipeline; /* in place of the original's, or NULL */
        } repeat;
    };
};

/* Consecutive slots that every execution writes, so that a copy can safely wait for all of them. */
struct slot_range {
    struct slot_source *source;
    VkQueryPool pool;
    uint32_t first, count;
    uint64_t offset; /* among the execution's results */
};

/* One execution of a secondary. */
struct child {
    struct recording *recording;
    uint64_t offset; /* among the parent's results */
    /* The secondary may run again before the next injected command buffer. So its parent resets its
     * slots before it, and copies its results to `staging` after it. If there is no staging region,
     * the results are lost. */
    bool reset_by_parent;
    struct ring_region staging;
    uint32_t why_lost; /* why it has no results, as a scope flag */
    /* The secondary would be reset by its parent, but runs inside a render pass, where that is not
     * allowed. An injected command buffer resets its slots and copies its results, unless a later
     * render pass in this recording makes the parent do so first. */
    bool reset_deferred;
    /* The secondary's plain copy runs, which writes no slot and binds no twin; see plain_copy.h. */
    bool is_plain_copy;
    struct sample_renaming *renamings; /* see layer/api/cmd_binding.h */
};

struct open_label {
    const char *name;
    bool selected; /* by the `labels` setting */
};

/*
 * What a recording does to one of its queue's label stacks: it pops `closed`, then pushes `opened`.
 */
struct label_effect {
    uint32_t closed;
    ARRAY(struct open_label) opened;
};

struct recording {
    atomic_uint references;
    struct family *family;
    struct arena arena;
    ARRAY(struct op) ops;
    struct op lost_op; /* operations are written here when `ops` cannot grow */
    ARRAY(struct slot_range) ranges;
    struct slot_block *blocks;
    struct child *children;
    uint32_t child_count, child_capacity;
    uint64_t result_count;
    uint64_t repeated_ops; /* the number of operations that its OP_REPEATs stand for */
    uint64_t total_ops;    /* in one execution, secondaries included */
    bool was_huge;         /* in any of its uses; it then still holds that much memory */

    struct shader_set *shader_sets;
    ARRAY(struct counted_shader) counted_shaders; /* each once; secondaries included */
    ARRAY(struct shader_read) shader_reads;
    uint64_t counted_segments; /* the number of OP_SHADERS; secondaries included */
    bool binds_twins;          /* secondaries included */

    struct label_effect labels[LABEL_STACK_QUEUE];
    uint32_t frame_labels; /* ends and marks of the label that ends a frame */

    bool one_time, simultaneous;
    bool follows_frames;    /* it has queries only if it was recorded for a sampled frame */
    bool has_frame_queries; /* it, or a secondary, got queries in that way */
    bool is_unsampled;    /* it, or a secondary that is new, was recorded for an unsampled frame */
    bool runs_once;       /* as far as can be predicted; secondaries with slots included */
    bool needs_reset;     /* at each submit; secondaries included */
    bool has_host_reads;  /* secondaries included */
    bool counts_hardware; /* secondaries included */
    bool has_samples;     /* of the API; secondaries included */
    bool has_commands;    /* it has draws or dispatches of its own */
    bool has_action;      /* if not, it may run between a suspension and a resumption */
    bool starts_resuming, ends_suspended; /* also set where an unknown command may do so */
    bool in_untimed_counter_pass;         /* its counter pass collects no times */
    bool timed;                           /* its own timestamps enclose its work */
    bool incomplete;                      /* memory ran out, so `ops` is incomplete */

    /* some children from `first_deferred_child` on still need their reset */
    bool has_deferred_resets;
    uint32_t first_deferred_child;
    atomic_bool has_mixed_results;    /* see slot_reuse_give_up() */
    struct cmd_binding *cmd_bindings; /* see layer/api/cmd_binding.h */

    /* See late_name.h. */
    uint64_t object;
    atomic_bool wants_name, has_late_name, was_submitted;

    uint64_t begun_in_frame;
    /* The earliest frame in which it or a secondary began, of those with `follows_frames`; else
     * UINT64_MAX. */
    uint64_t oldest_frame;
    atomic_uint execution_count; /* its submits, or for a secondary the commands that execute it */
    struct host_read *pending_read; /* see host_read.h; used only while submitting */
    size_t pending_read_part;
    size_t last_position; /* among the command buffers of the call that is submitting it */
};

/* An idle binding, as for a collector with no counters, adds no samples. */
static inline bool recording_has_api_state(const struct recording *recording)
{
    return recording->has_samples || recording->cmd_bindings;
}

/* A recording's position in the slots of one source. All zeros means that it has no block yet. */
struct slot_cursor {
    struct slot_block *block;
    uint32_t range;
    bool is_for_arming; /* see slot_block_take() */
};

struct slot {
    VkQueryPool pool;
    uint32_t index;
    struct result_location location;
};

/* Returns a recording with one reference. NULL when even the memory reserve is exhausted. */
struct recording *recording_create(struct family *family);
struct recording *recording_hold(struct recording *recording);
/* Accepts NULL. Any thread may call. */
void recording_release(struct recording *recording);
/* Empties a recording that has no other holder, and keeps its memory. */
void recording_clear(struct recording *recording);
void recording_finalize(struct recording *recording);

/* Notes that operations were lost for lack of memory, and counts that as a dropped sample. */
void recording_mark_incomplete(struct recording *recording);
/* Returns a copy that lives as long as the recording; an empty text if memory runs out. */
const char *recording_copy_name(struct recording *recording, const char *text);

/*
 * Appends an operation and returns it. Hot paths fill it in place: building one on the stack and
 * copying it stalls the CPU, which cannot forward small stores to a wide load.
 */
static inline struct op *recording_next_op(struct recording *recording)
{
    if (__builtin_expect(array_reserve(&recording->ops, 1), 1))
        return &recording->ops.items[recording->ops.count++];
    recording_mark_incomplete(recording);
    return &recording->lost_op;
}

static inline void recording_add(struct recording *recording, struct op op)
{
    *recording_next_op(recording) = op;
}

/*
 * Takes `count` consecutive slots, of which the first `wanted` will be read. The caller must write
 * all of them. False if no slots are available.
 */
bool recording_take_slots(struct recording *recording, struct slot_cursor *cursor,
                          struct slot_source *source, uint32_t count, uint32_t wanted,
                          struct slot *slot);
/*
 * The fast path of recording_take_slots(). False, with nothing changed, if the cursor's range
 * cannot grow.
 */
static inline bool recording_extend_range(struct recording *recording, struct slot_cursor *cursor,
                                          uint32_t count, struct slot *slot)
{
    struct slot_block *block = cursor->block;
    if (!block || cursor->range == UINT32_MAX || block->count - block->used < count)
        return false;
    struct slot_range *range = &recording->ranges.items[cursor->range];
    *slot = (struct slot){
        block->pool, block->first + block->used, {cursor->range, range->count, count}};
    block->used += count;
    range->count += count;
    return true;
}

/* Takes the next `count` slots of the cursor's block, which must have room for them. */
void recording_take_next_slots(struct recording *recording, struct slot_cursor *cursor,
                               uint32_t count);
/* Call it if the slots that were taken last will not be written, so that no copy waits for them. */
void recording_abandon_slots(struct recording *recording, struct slot_cursor *cursor,
                             const struct slot *slot);
/*
 * Take, and then write, the timestamps that one edge needs on this driver, in a subpass with
 * `views` views.
 */
bool recording_take_timestamp(struct recording *recording, struct slot_cursor *cursor,
                              uint32_t views, struct slot *slot);
void recording_write_timestamp(const struct recording *recording, VkCommandBuffer cmdbuf,
                               const struct slot *slot, uint32_t views);

/* Call it for each submit of a primary, and for each command that executes a secondary. */
void recording_count_execution(struct recording *recording);
/* Takes a reference to the secondary. NULL when even the memory reserve is exhausted. */
struct child *recording_add_child(struct recording *recording, struct recording *secondary);

/*
 * Calls `callback` for the recording, and for each secondary in it whose slots are reset at submit,
 * with the offset of that recording's results.
 */
void recording_for_each(struct recording *recording, uint64_t offset,
                        void (*callback)(struct recording *recording, uint64_t offset,
                                         void *context),
                        void *context);

/*
 * These record the commands that must come before and after an execution, outside any render pass.
 */
void recording_reset_slots(struct recording *recording, VkCommandBuffer cmdbuf);
void recording_copy_results(struct recording *recording, VkCommandBuffer cmdbuf,
                            const struct ring_region *region, uint64_t offset);
/* In place of recording_reset_slots(), for a recording that is not pending. */
void recording_reset_slots_on_host(struct recording *recording);
/* Records a barrier between earlier and later copies. */
void recording_order_copies(const struct recording *recording, VkCommandBuffer cmdbuf);
