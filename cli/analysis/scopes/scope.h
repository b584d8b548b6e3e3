/* A frame as the stream delivers it: its scopes, their values, and the program's calls. */
#pragma once

#include <math.h>

#include "cli/analysis/scopes/call_reader.h"
#include "common/counters/catalog.h"
#include "common/model/events.h"

#define SCOPE_TIME_ABSENT INT64_MIN
/* The id of a name or a path once their table is full. The text is still available. */
#define SCOPE_UNLISTED UINT32_MAX
#define SCOPE_COLUMN_NONE UINT32_MAX

/* Every stream has these columns at these indices, even if the run did not ask for them. */
enum fixed_column {
    COLUMN_DRAWS,
    COLUMN_DISPATCHES,
    COLUMN_GPU_TIME_NS,
    COLUMN_CPU_TIME_NS,      /* frames only: the time between the calls that end frames */
    COLUMN_GPU_BUSY_PERCENT, /* frames only */
    COLUMN_FIXED_COUNT,
};

struct scope_column {
    const struct counter *counter; /* its definition has the name, unit, type and merge */
    bool shown;     /* false for a column that is only fixed, or the input of a formula */
    bool collected; /* false: always absent, since the device lacks it or the run did not ask */
    const uint32_t *inputs; /* of a derived counter: a column for each of its formula's inputs */
};

/* The column's counter->definition.type says which member to read. */
union scope_value {
    uint64_t u;
    int64_t i;
    double f;
};

struct scope_name {
    const char *text; /* any bytes, with a terminator */
    uint32_t length;
    uint32_t id; /* one for each text, counted from 0 (the empty text), or SCOPE_UNLISTED */
};

/*
 * What the whole capture knows about the pipeline of a draw, dispatch or batch, or about the
 * command buffer or render pass of a scope of that kind. It lives as long as the stream.
 */
struct scope_object {
    /*
     * The name to show, which includes a name that the program gave after it recorded the scope.
     * Different pipelines never have the same one.
     */
    struct scope_name name;
    /* The name without those from debug information, such as `main@1c9a04f2`; NULL if the same. */
    const char *hashed_name;
    uint32_t code_hash; /* of a pipeline's shaders and specialization constants; 0 if not known */
};

enum merged_role {
    MERGED_LEVEL,    /* it is a level of merged paths */
    MERGED_NO_LEVEL, /* its contents belong to the level around it, whose path it has */
    MERGED_IN_BATCH, /* a command that its batch already stands for; it has the batch's path */
    /*
     * It overlaps a label, and neither holds the other. It has a path of its own with nothing in
     * it, because its work also counts in the paths next to it.
     */
    MERGED_CROSSING,
};

/* Where a scope stands among the merged paths. See merger.h. */
struct merged_place {
    const struct scope *parent; /* the innermost level that holds it; NULL for a frame */
    const char *name;           /* use scope_merged_name() */
    uint32_t path;              /* an id like `scope.path`, but counted separately */
    uint8_t role;               /* enum merged_role */
    bool is_named;              /* by the program, and not by a pipeline or by attachments */
};

/* Whether the scope's path ends in its own name. */
static inline bool merged_has_path(const struct merged_place *place)
{
    return place->role == MERGED_LEVEL || place->role == MERGED_CROSSING;
}

struct scope {
    uint64_t id;                /* from 1, rising in the order of delivery */
    const struct scope *parent; /* NULL for a frame; delivered before its children */
    uint32_t queue;             /* index into the capture's queues; 0 for a frame */
    uint16_t depth;             /* 0 for a frame */
    uint8_t kind;               /* enum scope_kind */
    bool is_empty;              /* no other scope begins or ends inside it */
    uint32_t flags;             /* remarks, and the reasons for the shown values that are absent */
    /*
     * The id of its path, or SCOPE_UNLISTED. Ids count from 0, which is the empty path of frames.
     * An id is higher than its parent's, and means the same path for as long as the stream lives.
     */
    uint32_t path;
    uint64_t ordinal; /* 1, or N for the sibling whose path ends in `name#N` */
    struct scope_name name;
    struct scope_name pipeline;        /* empty where there is none */
    const struct scope_object *object; /* NULL if the capture has none for it */
    struct merged_place merged;        /* only if the stream makes merged paths */
    /*
     * Relative to the start of the run, or SCOPE_TIME_ABSENT. A scope that spans command
     * buffers was not busy for all of this interval; COLUMN_GPU_TIME_NS has its busy time.
     */
    int64_t start_ns, end_ns;
    struct target_facts facts; /* of the render pass that holds it; outside one `views` is 0 */
    struct grid grid;          /* of a dispatch, or of a batch of them */
    union scope_value *values; /* one for each column */
    uint64_t *present;         /* a bit for each column */
    /*
     * Set only in a stream with shader counters. If it is not 0, they are absent because the scope
     * shares them, and `values` holds its part. Parts whose balances cancel add up to a true value.
     */
    uint64_t shader_balance;
};

static inline bool scope_has(const struct scope *scope, uint32_t column)
{
    return scope->present[column / 64] >> (column % 64) & 1;
}

/* The value in a column of unsigned numbers. NaN if it is absent, or for SCOPE_COLUMN_NONE. */
static inline double scope_unsigned_value(const struct scope *scope, uint32_t column)
{
    bool is_known = column != SCOPE_COLUMN_NONE && scope_has(scope, column);
    return is_known ? (double)scope->values[column].u : (double)NAN;
}

/* The name of a scope's pipeline for people, which is empty where there is none. */
static inline struct scope_name scope_shown_pipeline(const struct scope *scope)
{
    return scope->object && scope->pipeline.length > 0 ? scope->object->name : scope->pipeline;
}

/* The name by which people know a scope's work: that of its pipeline if it has one. */
static inline struct scope_name scope_shown_name(const struct scope *scope)
{
    return scope->object                ? scope->object->name
           : scope->pipeline.length > 0 ? scope->pipeline
                                        : scope->name;
}

/* The last level of the merged path of a scope for which merged_has_path() holds. */
static inline const char *scope_merged_name(const struct scope *scope)
{
    return scope->merged.name ? scope->merged.name : scope_shown_name(scope).text;
}

/* The draws and dispatches in a scope, or 0 if they are not known. */
static inline uint64_t scope_command_count(const struct scope *scope)
{
    bool is_known = scope_has(scope, COLUMN_DRAWS) && scope_has(scope, COLUMN_DISPATCHES);
    return is_known ? scope->values[COLUMN_DRAWS].u + scope->values[COLUMN_DISPATCHES].u : 0;
}

/* A submit call or a present. */
struct scope_call {
    enum record_type type; /* RECORD_SUBMIT or RECORD_PRESENT */
    uint32_t queue;
    uint32_t thread;          /* 0 if the capture does not say */
    int64_t begin_ns, end_ns; /* on the CPU, from the start of the run */
    /*
     * The call submitted the command_buffer scopes whose ids are at least `first_id` and below
     * `end_id`. If it goes on in the next part, it is listed there again with `repeated` set.
     */
    uint64_t first_id, end_id;
    bool repeated;
    uint64_t queries[QUERY_USE_COUNT]; /* that the layer added; all 0 if the capture does not say */
    size_t shader_count;               /* a repeated call has none */
    const struct shader_counts *shaders;
};

/*
 * A frame, or a part of a very large one. All values are final in every part, so most callers need
 * only walk `scopes`. It all stays valid until the next call on the stream.
 */
struct scope_frame {
    uint64_t number;
    bool first_part, last_part; /* both true, unless the frame has tens of thousands of scopes */
    bool ended; /* false for the work after the last present, boundary or label of the capture */
    /* A budget left out some or all of its work, so it has only its own scope and its length. */
    bool is_unsampled;
    const struct scope *frame; /* its own scope, which is also scopes[0] of the first part */
    size_t scope_count;
    const struct scope *scopes; /* with consecutive ids; on each queue in the order they began */
    size_t call_count;
    const struct scope_call *calls;
    /*
     * The calls of all threads that returned in the frame; the same in every part. If the frame's
     * length is known, this also says when it began and ended. A survey reads no calls.
     */
    struct call_list cpu_calls;
    uint32_t render_thread; /* that of the call that ends the frame; 0 if not known */
};
