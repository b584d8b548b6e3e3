#include "layer/record/segment.h"

#include <string.h>

#include "layer/record/counting.h"
#include "layer/record/repeat.h"

#define CLIPPING (BUILTIN_BIT(BUILTIN_CLIP_INVOCATIONS) | BUILTIN_BIT(BUILTIN_CLIP_PRIMITIVES))
#define DRAW_COUNTERS (BUILTIN_GRAPHICS | BUILTIN_OCCLUSION)
#define MESH_DRAW_COUNTERS (BUILTIN_BIT(BUILTIN_FS_INVOCATIONS) | BUILTIN_MESH | BUILTIN_OCCLUSION)
/* With these a count that needs no query remains. */
#define QUERY_ONLY_BLOCKERS \
    (SCOPE_SIMULTANEOUS_USE | SCOPE_NESTED | SCOPE_PROGRAM_QUERY | SCOPE_REPLAYED)

const struct work_traits work_traits[WORK_CLASS_COUNT] = {
    /* VUID-vkCmdDraw-stage-07073 */
    [WORK_DRAW] = {SCOPE_DRAW, BIND_GRAPHICS, NULL, DRAW_COUNTERS, DRAW_COUNTERS, 0, CURSOR_DRAWS},
    /* VUID-vkCmdDrawMeshTasksEXT-pipelineStatistics-07076 */
    [WORK_MESH_DRAW] = {SCOPE_DRAW, BIND_GRAPHICS, NULL, MESH_DRAW_COUNTERS | CLIPPING,
                        MESH_DRAW_COUNTERS, SCOPE_MESH_DRAW, CURSOR_MESH_DRAWS},
    /* VUID-vkCmdDrawClusterHUAWEI-None-07819 */
    [WORK_OPAQUE_DRAW] = {SCOPE_DRAW, BIND_GRAPHICS, NULL, DRAW_COUNTERS | BUILTIN_MESH,
                          BUILTIN_OCCLUSION, SCOPE_UNSUPPORTED, CURSOR_DRAWS},
    [WORK_DISPATCH] = {SCOPE_DISPATCH, BIND_COMPUTE, NULL, BUILTIN_COMPUTE, BUILTIN_COMPUTE, 0,
                       CURSOR_DISPATCHES},
    [WORK_DIRECT_DISPATCH] = {.kind = SCOPE_DISPATCH,
                              .bind_point = BIND_COMPUTE,
                              .affects = BUILTIN_COMPUTE,
                              .allows = BUILTIN_COMPUTE},
    [WORK_KERNEL] = {.kind = SCOPE_DISPATCH, .bind_point = BIND_NONE, .batch_name = "kernels"},
    [WORK_TRACE_RAYS] = {.kind = SCOPE_TRACE_RAYS, .bind_point = BIND_RAY_TRACING},
    /* Generated commands may hold vertex or mesh draws, and no set of statistics is valid for
     * both. */
    [WORK_GENERATED] = {SCOPE_DISPATCH, BIND_NONE, "generated commands", BUILTIN_ALL,
                        BUILTIN_OCCLUSION, SCOPE_GENERATED, CURSOR_DRAWS},
    [WORK_BUILD] = {.kind = SCOPE_BUILD, .bind_point = BIND_NONE, .batch_name = "builds"},
    [WORK_TRANSFER] = {.kind = SCOPE_TRANSFER, .bind_point = BIND_NONE, .batch_name = "transfers"},
};

enum scope_kind segment_kind(const struct recorder *r, enum work_class work)
{
    return work == WORK_GENERATED && r->state.render_pass.inside ? SCOPE_DRAW
                                                                 : work_traits[work].kind;
}

static bool begin_query(struct recorder *r, enum cursor_use use, struct slot_source *source,
                        VkQueryControlFlags control)
{
    struct segment *segment = &r->state.segment;
    struct slot *slot = &segment->queries[segment->query_count];
    /* The counts may be spread over the views' slots in any way (VUID-vkCmdBeginQuery-query-00808).
     */
    uint32_t views = r->state.render_pass.facts.views;
    uint32_t wanted = r->device->quirks.first_view_has_all ? 1 : views;
    struct slot_cursor *cursor = &r->state.cursors[use];
    bool is_usual = views == 1 && cursor->block && cursor->block->source == source;
    if (!(is_usual && recording_extend_range(r->recording, cursor, 1, slot)) &&
        !recording_take_slots(r->recording, cursor, source, views, wanted, slot)) {
        segment->flags |= SCOPE_DROPPED;
        device_drop_sample(r->device);
        /* Stop sampling this command buffer. Retrying for every draw would only slow the
         * program. */
        if (use != CURSOR_HARDWARE)
            r->state.blockers |= SCOPE_DROPPED;
        return false;
    }
    segment->uses[segment->query_count] = use;
    segment->controls[segment->query_count++] = control;
    r->vk->CmdBeginQuery(r->handle, slot->pool, slot->index, control);
    return true;
}

static void count_builtins(struct recorder *r, enum cursor_use use, VkQueryType type,
                           uint32_t builtins, VkQueryControlFlags control)
{
    if (!builtins)
        return;
    const struct slot_block *block = r->state.cursors[use].block;
    struct slot_source *source =
        block && block->source->builtins == builtins
            ? block->source
            : slot_store_source(&r->recording->family->slots, type, builtins);
    if (begin_query(r, use, source, control))
        r->state.segment.measured |= builtins;
}

static uint32_t why_no_hardware(const struct recorder *r)
{
    const struct recorder_state *state = &r->state;
    const struct slot_source *source = state->sampling.hardware;
    const struct slot_block *used = state->cursors[CURSOR_HARDWARE].block;
    if (recorder_blockers(r))
        return recorder_blockers(r);
    if (!source)
        return SCOPE_OTHER_PASS;
    /* The host reads hardware counters, and it cannot do so between two executions in one
     * submit. */
    if (r->recording->simultaneous)
        return SCOPE_SIMULTANEOUS_USE;
    if (state->reset_by_parent)
        return SCOPE_NESTED;
    /* The query that would arm the counters needs a reset by the host. */
    if (r->secondary && r->device->quirks.only_primaries_arm_counters &&
        !r->device->features.host_reset)
        return SCOPE_UNSUPPORTED;
    /* VUID-vkCmdBeginQuery-queryPool-03226 */
    if (!r->device->features.several_hardware_pools &&
        ((used && used->source != source) || !slot_source_may_use(source, r->secondary)))
        return SCOPE_UNSUPPORTED;
    return state->render_pass.facts.views > 1 ||
                   (state->render_pass.inside && source->outside_render_passes)
               ? SCOPE_UNSUPPORTED
               : 0;
}

static void count_hardware(struct recorder *r)
{
    uint32_t why_not = why_no_hardware(r);
    if (!why_not) {
        begin_query(r, CURSOR_HARDWARE, r->state.sampling.hardware, 0);
        why_not = r->device->plan->pass_count > 1 ? SCOPE_OTHER_PASS : 0;
    }
    r->state.segment.flags |= why_not;
}

/* Each set of statistics has its own pools, and so its own cursor. */
static enum cursor_use cursor_for(const struct work_traits *traits, uint32_t statistics)
{
    if (statistics & BUILTIN_GEOMETRY)
        return statistics & BUILTIN_TESSELLATION ? CURSOR_ALL_STAGE_DRAWS : CURSOR_GEOMETRY_DRAWS;
    return statistics & BUILTIN_TESSELLATION ? CURSOR_TESSELLATION_DRAWS : traits->cursor;
}

/*
 * Which of the `counted` statistics stay zero with the bound pipeline. They are not asked for,
 * because on RDNA the geometry bit costs two cache flushes for each query.
 */
static uint32_t idle_counters(const struct recorder *r, enum work_class work, uint32_t counted)
{
    const struct recorder_state *state = &r->state;
    /* Widening cuts a segment, and some hardware counters cannot be added up. */
    if (work != WORK_DRAW || state->wants_hardware || recorder_blockers(r))
        return 0;
    return counted & state->bindings[BIND_GRAPHICS].idle_counters & ~state->kept_counters;
}

__attribute__((flatten)) void segment_open(struct recorder *r, enum work_class work)
{
    const struct work_traits *traits = &work_traits[work];
    struct recorder_state *state = &r->state;
    struct segment *segment = &state->segment;
    uint32_t blockers = recorder_blockers(r);
    uint32_t affects = traits->affects;
    if (work == WORK_GENERATED)
        affects = state->render_pass.inside ? BUILTIN_ALL & ~BUILTIN_COMPUTE : BUILTIN_COMPUTE;

    segment->work = work;
    segment->flags = state->conditional ? SCOPE_CONDITIONAL : 0;
    segment->measured = segment->query_count = 0;
    segment->invocations = segment->missing_cpu_counters = 0;
    memset(segment->cpu_counts, 0, sizeof(segment->cpu_counts));
    r->command_count = 0;
    segment->shaders = NULL;
    segment->has_shader_counts = false;
    if (state->wants_shaders || r->recording->binds_twins)
        counting_open_segment(r, traits->bind_point);
    /* A twin would falsify every other count. */
    if (segment->shaders)
        blockers |= SCOPE_OTHER_PASS;
    uint32_t counted =
        affects & traits->allows & state->sampling.builtins & ~state->program_counters;
    segment->idle_counters = idle_counters(r, work, counted);
    counted &= ~segment->idle_counters;
    affects &= ~segment->idle_counters;
    if (work == WORK_DIRECT_DISPATCH) {
        if (!(blockers & ~(uint32_t)QUERY_ONLY_BLOCKERS))
            segment->measured = affects & state->sampling.builtins;
    } else if (!blockers) {
        count_builtins(r, cursor_for(traits, counted), VK_QUERY_TYPE_PIPELINE_STATISTICS,
                       counted & BUILTIN_STATISTICS, 0);
        count_builtins(r, CURSOR_OCCLUSION, VK_QUERY_TYPE_OCCLUSION, counted & BUILTIN_OCCLUSION,
                       VK_QUERY_CONTROL_PRECISE_BIT);
    }
    if (state->wants_hardware && !segment->shaders)
        count_hardware(r);

    segment->missing = affects & ~segment->measured;
    uint32_t lacking = segment->missing & state->wanted_builtins;
    if (lacking) {
        uint32_t countable = r->recording->family->countable;
        segment->flags |= blockers | (lacking & ~traits->allows ? traits->why_not : 0) |
                          (lacking & state->program_counters ? SCOPE_PROGRAM_QUERY : 0) |
                          (lacking & ~countable ? SCOPE_UNSUPPORTED : 0) |
                          (lacking & countable & ~state->sampling.builtins ? SCOPE_OTHER_PASS : 0);
    }
    state->has_untimed_work = true;
}

static void add_cpu_count(struct recorder *r, enum cpu_counter counter)
{
    const struct segment *segment = &r->state.segment;
    bool is_missing = segment->missing_cpu_counters >> counter & 1;
    if (!is_missing && !segment->cpu_counts[counter])
        return;
    recording_add(r->recording, (struct op){.type = OP_CPU_COUNT,
                                            .kind = (uint8_t)counter,
                                            .flags = is_missing ? SCOPE_UNKNOWN_TRANSFER : 0,
                                            .count = segment->cpu_counts[counter]});
}

static void add_cpu_counts(struct recorder *r, enum scope_kind kind)
{
    uint64_t barriers = r->state.segment.cpu_counts[CPU_BARRIERS];
    /* A segment with barriers but neither draws nor dispatches reads as one without work. */
    if (kind == SCOPE_DRAW || kind == SCOPE_DISPATCH)
        add_cpu_count(r, CPU_BARRIERS);
    else if (barriers)
        recording_add(r->recording, (struct op){.type = OP_BARRIERS, .count = barriers});
    for (enum cpu_counter counter = CPU_TRANSFER_BYTES;
         kind == SCOPE_TRANSFER && counter <= CPU_DOWNLOAD_BYTES; counter++)
        add_cpu_count(r, counter);
}

void segment_close(struct recorder *r)
{
    struct segment *segment = &r->state.segment;
    r->running = WORK_NONE;
    r->state.kept_counters = 0;
    repeat_stop(r);
    if (segment->work == WORK_NONE)
        return;
    enum scope_kind kind = segment_kind(r, segment->work);
    add_cpu_counts(r, kind);
    if (segment->work == WORK_DIRECT_DISPATCH && segment->measured) {
        struct op *count = recording_next_op(r->recording);
        count->type = OP_INVOCATIONS;
        count->count = segment->invocations;
    }
    for (uint32_t i = 0; i < segment->query_count; i++) {
        const struct slot *slot = &segment->queries[i];
        r->vk->CmdEndQuery(r->handle, slot->pool, slot->index);
        struct op *query = recording_next_op(r->recording);
        query->type = OP_QUERY;
        query->location = slot->location;
    }
    if (segment->shaders || segment->has_shader_counts) {
        recording_add(r->recording,
                      (struct op){.type = OP_SHADERS,
                                  .shaders = {segment->shaders, segment->has_shader_counts}});
        r->recording->counted_segments++;
    }
    struct op *op = recording_next_op(r->recording);
    op->type = OP_SEGMENT;
    op->flags = segment->flags;
    op->segment.draws = kind == SCOPE_DRAW ? r->command_count : 0;
    op->segment.dispatches = kind == SCOPE_DISPATCH ? r->command_count : 0;
    op->segment.measured = segment->measured;
    op->segment.missing = segment->missing;
    r->recording->has_commands |= kind == SCOPE_DRAW || kind == SCOPE_DISPATCH;
    segment->work = WORK_NONE;
    if (segment->shaders && !r->state.render_pass.inside)
        counting_read(r);
}

void segment_widen(struct recorder *r)
{
    uint32_t counted = r->state.segment.measured;
    segment_close(r);
    r->state.kept_counters = counted;
}

void segment_add_unknown(struct recorder *r)
{
    recording_add(r->recording, (struct op){.type = OP_SEGMENT,
                                            .flags = SCOPE_UNKNOWN_COMMAND,
                                            .segment.missing = BUILTIN_ALL});
    r->state.has_untimed_work = true;
}
