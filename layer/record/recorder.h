/*
 * The state of one of the program's command buffers while it is being recorded.
 *
 * Vulkan allows one active query of each type, so queries cannot nest. The recorder therefore cuts
 * the commands into flat segments: at every edge of a scope, and wherever a rule forbids an active
 * query. A segment holds one kind of work. Its queries begin with its first command, so a stretch
 * without work costs nothing.
 *
 * Each reason why no query may be recorded right now is a scope flag in `blockers`. The same flag
 * later tells the user why a value is absent.
 *
 * A recorder needs no lock, because the program synchronises access to its command buffer.
 */
#pragma once

#include "common/util/hash_index.h"
#include "layer/device/device.h"
#include "layer/record/recording.h"

/* Commands of one class move the same counters and allow the same queries. */
enum work_class {
    WORK_NONE,
    WORK_DRAW,
    WORK_MESH_DRAW,
    WORK_OPAQUE_DRAW, /* a draw that allows no statistics query */
    WORK_DISPATCH,
    WORK_DIRECT_DISPATCH, /* a dispatch whose invocations the CPU knows */
    WORK_KERNEL,          /* a dispatch that runs no compute shader */
    WORK_TRACE_RAYS,
    WORK_GENERATED,
    WORK_BUILD,
    WORK_TRANSFER,
    WORK_OTHER,
    WORK_CLASS_COUNT,
};

/* A recording takes slots for each of these purposes from a separate cursor. */
enum cursor_use {
    CURSOR_TIME,
    CURSOR_DRAWS, /* without the counters of optional stages */
    CURSOR_GEOMETRY_DRAWS,
    CURSOR_TESSELLATION_DRAWS,
    CURSOR_ALL_STAGE_DRAWS,
    CURSOR_MESH_DRAWS,
    CURSOR_DISPATCHES,
    CURSOR_OCCLUSION,
    CURSOR_HARDWARE,
    CURSOR_COUNT,
};

enum bind_point {
    BIND_GRAPHICS,
    BIND_COMPUTE,
    BIND_RAY_TRACING,
    BIND_COUNT,
    BIND_NONE
};

static inline enum bind_point point_of_stage(size_t stage)
{
    return stage == STAGE_COMPUTE ? BIND_COMPUTE : BIND_GRAPHICS;
}

/* Bit N stands for the stage N. */
static inline uint32_t stages_of_point(enum bind_point point)
{
    const uint32_t compute = 1U << STAGE_COMPUTE;
    return point == BIND_COMPUTE ? compute : point == BIND_GRAPHICS ? compute - 1 : 0;
}

struct bound_pipeline {
    uint64_t pipeline;              /* 0 if shader objects are bound */
    const struct pipeline_use *use; /* in the recording's arena; NULL until it is needed */
    uint32_t idle_counters;         /* BUILTIN_BIT()s of the stages that it is known to lack */
    bool is_undescribed;            /* the capture may not have its shaders yet */
    bool has_workgroup;             /* `workgroup_invocations` has been looked up */
    uint32_t workgroup_invocations; /* 0 if unknown */
};

struct segment {
    enum work_class work; /* WORK_NONE: no segment is open */
    uint32_t flags, measured, missing;
    uint32_t idle_counters; /* left out of its query, so it accepts no draw that moves them */
    uint64_t invocations;   /* of WORK_DIRECT_DISPATCH */
    uint64_t cpu_counts[CPU_COUNTER_COUNT]; /* `command_count` has the draws and dispatches */
    uint32_t missing_cpu_counters;
    const struct shader_set *shaders; /* NULL unless it runs twins */
    bool has_shader_counts;
    uint32_t query_count;
    struct slot queries[3];
    enum cursor_use uses[3];
    VkQueryControlFlags controls[3];
};

/* A run of identical commands; see repeat.h. They use the same queries as the last segment. */
struct repeat {
    const char *name; /* of the repeated command; NULL if none can repeat */
    uint32_t count, limit;
    uint32_t stored;                     /* how many of `count` have their OP_REPEAT */
    const struct pipeline_use *pipeline; /* of the others; NULL for that of the first command */
    uint32_t first_op, op_count;
    uint32_t timestamps; /* for each command */
    uint32_t time_index;
    VkQueryPool time_pool;
};

struct render_pass_state {
    bool inside;
    const struct object *object; /* NULL with dynamic rendering */
    VkRenderPass handle;
    uint32_t subpass;
    struct target_facts facts;
    bool suspends;
    bool inherited;
};

/*
 * Whether the command buffer is between a suspended render pass and its resumption. That is unknown
 * until its first action command.
 */
enum suspension {
    SUSPENSION_UNKNOWN,
    SUSPENSION_OUTSIDE,
    SUSPENSION_INSIDE
};

/* Everything that is reset at vkBeginCommandBuffer. */
struct recorder_state {
    struct sampling sampling;
    uint32_t blockers;
    uint32_t waived_blockers; /* blockers that only settings cause, and that the API overrides */
    uint32_t wanted_builtins; /* BUILTIN_BIT()s that any counter pass collects */
    bool wants_hardware, wants_shaders;
    bool timestamps_scopes;      /* labels, render passes and batch scopes get timestamps */
    bool times_itself;           /* a primary that writes its own first and last timestamp */
    uint32_t program_counters;   /* BUILTIN_BIT()s that the program's own active queries occupy */
    uint32_t program_queries[2]; /* its active statistics and occlusion queries */
    bool conditional;
    bool inherits_condition; /* a secondary that may run under its primary's condition */
    bool reset_by_parent;    /* see `struct child` */
    bool is_open;            /* between the program's begin and end */
    bool failed;             /* not even the memory reserve sufficed */
    VkCommandBufferUsageFlags usage;

    enum suspension suspension;
    bool has_untimed_work;    /* work was recorded since the last timestamp */
    bool has_untimed_barrier; /* a barrier since the last timestamp */
    /* A timestamp was due where none could be written. It goes before the next action. */
    bool timestamp_pending;

    struct repeat repeat;
    struct segment segment;
    uint32_t kept_counters; /* those that the next segment takes over; see segment_widen() */
    struct grid grid;       /* of the latest dispatch */
    size_t batch_grid_op;
    uint32_t pending_barriers;   /* see barrier.h */
    enum work_class batch_scope; /* WORK_NONE: no batch scope is open */
    bool batch_scope_is_stale;   /* another pipeline was bound */
    bool uses_draw_share;        /* `draw_share` applies */
    bool per_command_scopes;     /* each work command is a scope */
    const char *command;         /* the name of the command whose scope is open, or NULL */
    size_t command_op;
    enum work_class command_work; /* of the latest command that had a scope */
    struct render_pass_state render_pass;
    uint32_t selected_labels; /* the number of open labels that the `labels` setting selects */

    struct bound_pipeline bindings[BIND_COUNT];
    uint64_t shaders[SHADER_STAGES];
    uint32_t
        twin_stages; /* bit N: the stage N has a twin bound, of its shader object or pipeline */
    struct use_cache *use_cache; /* see pipeline_use.h */
    uint32_t uncached_uses;
    struct slot_cursor cursors[CURSOR_COUNT];
    uint32_t timestamp_secondaries_used;
};

struct command_pool {
    struct family *family;
    bool is_protected;
    struct recorder *recorders;
    VkCommandPool layer_pool; /* the layer never allocates from the program's pool */
};

struct recorder {
    /* These four are all that a work command touches when it only adds to the open segment. */
    const struct device_dispatch *vk;
    /* The class of work that the open segment accepts as it is, or WORK_NONE. */
    enum work_class running;
    uint32_t command_count;
    /* No result of this recording is kept, so binds, dispatches, transfers and barriers go straight
     * to the driver. */
    bool skips_work;

    bool is_copying;            /* each of the program's commands also goes to `plain_copy` */
    VkCommandBuffer plain_copy; /* see plain_copy.h; or NULL */

    VkCommandBuffer handle;
    struct device *device;
    struct recording *recording; /* NULL before the first begin and after a reset */
    struct recorder_state state;
    /* an earlier, large recording that was still in use when it was replaced */
    struct recording *spare;
    bool is_reset, frees_at_reset; /* see recorder_trim() */

    struct command_pool *pool;
    struct recorder *next, **link; /* in its pool's list */
    bool secondary;
    enum {
        NOT_USED,
        USED_ONCE,
        USED_AGAIN
    } last_use; /* how often its previous recording ran */
    struct given_name name;
    /* See late_name.h. */
    uint64_t doubtfully_named; /* the recording that loses its late name at the next begin, or 0 */
    atomic_bool name_is_spent; /* the name belongs to an earlier use */
    struct inheritance *inheritance; /* see timestamp_secondary.h */
    ARRAY(VkCommandBuffer) timestamp_secondaries;
    /* From a recording with slots to the children that write them; see slot_reuse.h. */
    struct hash_index claims;
    /* avoids false sharing with the next recorder, which another thread may use */
    char padding[64];
};

extern struct map recorders;

/* Every command buffer of the program has one. */
static inline struct recorder *recorder_find(VkCommandBuffer cmdbuf)
{
    return map_find(&recorders, POINTER_KEY(cmdbuf));
}

/* Why no query may be recorded here, as scope flags, or 0. */
static inline uint32_t recorder_blockers(const struct recorder *r)
{
    return r->state.blockers & ~r->state.waived_blockers;
}

/* Call it if the recording's first action resumes a render pass, itself or through a secondary. */
void recorder_starts_resuming(struct recorder *r);
/*
 * Call it when a render pass or batch scope begins. Decides by `draw_share` whether each of its
 * commands gets a scope.
 */
void recorder_choose_detail(struct recorder *r);
/* A secondary of the layer's own, from its pool's `layer_pool`. NULL on failure. */
VkCommandBuffer recorder_allocate_secondary(const struct recorder *r);
