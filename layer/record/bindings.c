#include "layer/record/bindings.h"

#include <string.h>

#include "layer/record/counting.h"
#include "layer/record/repeat.h"
#include "layer/record/segment.h"

static VkShaderStageFlags bound_graphics_stages(struct recorder *r, uint64_t pipeline)
{
    struct object_table *objects = &r->device->objects;
    if (!pipeline) {
        VkShaderStageFlags stages = 0;
        for (size_t stage = 0; stage < SHADER_STAGES; stage++)
            stages |= r->state.shaders[stage] ? shader_stage_bit(stage) : 0;
        return stages;
    }
    if (!atomic_load_explicit(&objects->has_optional_stages, memory_order_relaxed))
        return 0;
    const struct object *object = object_find(objects, OBJECT_PIPELINE, pipeline);
    return object ? object->stages : VK_SHADER_STAGE_ALL;
}

/* Whether a run of draws can go on with the graphics pipeline that has just been bound. */
static bool continue_repeat(struct recorder *r, uint32_t idle_before)
{
    struct recorder_state *state = &r->state;
    struct bound_pipeline *binding = &state->bindings[BIND_GRAPHICS];
    if (!binding->pipeline || binding->idle_counters != idle_before ||
        work_traits[state->command_work].bind_point != BIND_GRAPHICS)
        return false;
    binding->use = pipeline_use_find(r, binding->pipeline);
    if (!pipeline_use_bound(r, BIND_GRAPHICS))
        return false;
    repeat_set_pipeline(r, binding->use);
    return true;
}

static void rebind_graphics(struct recorder *r, uint32_t idle_before)
{
    struct recorder_state *state = &r->state;
    struct bound_pipeline *binding = &state->bindings[BIND_GRAPHICS];
    VkShaderStageFlags stages = bound_graphics_stages(r, binding->pipeline);
    binding->idle_counters = (stages & VK_SHADER_STAGE_GEOMETRY_BIT ? 0 : BUILTIN_GEOMETRY) |
                             (stages & TESSELLATION_STAGES ? 0 : BUILTIN_TESSELLATION);
    if (state->repeat.name && !continue_repeat(r, idle_before))
        repeat_stop(r);
    if (state->segment.work == WORK_DRAW &&
        (state->segment.idle_counters & ~binding->idle_counters))
        segment_widen(r);
}

/* `twin_stages` are the bind point's from now on. */
static void rebind(struct recorder *r, enum bind_point point, uint64_t pipeline,
                   uint32_t twin_stages)
{
    struct recorder_state *state = &r->state;
    /* A segment has the counts of one set of shaders. */
    if (r->recording->binds_twins) {
        segment_close(r);
        state->twin_stages = (state->twin_stages & ~stages_of_point(point)) | twin_stages;
    }
    if (pipeline && !state->bindings[point].pipeline) {
        for (size_t stage = 0; stage < SHADER_STAGES; stage++) {
            if (point_of_stage(stage) == point)
                state->shaders[stage] = 0;
        }
    }
    uint32_t idle_before = state->bindings[point].idle_counters;
    state->bindings[point] = (struct bound_pipeline){.pipeline = pipeline};
    if (point == BIND_GRAPHICS)
        rebind_graphics(r, idle_before);
    else
        repeat_stop(r);
    if (state->batch_scope != WORK_NONE && work_traits[state->batch_scope].bind_point == point) {
        state->batch_scope_is_stale = true;
        r->running = WORK_NONE;
    }
}

static __attribute__((noinline)) void look_up_description(struct recorder *r, enum bind_point point,
                                                          enum object_type type, uint64_t handle)
{
    struct object_table *objects = &r->device->objects;
    if (!r->device->frames.enabled || (r->state.blockers & (SCOPE_NOT_SAMPLED | SCOPE_PROTECTED)))
        return;
    const struct object *object = object_find(objects, type, handle);
    if (!object || !object->shaders)
        return;
    if (object->shaders->written_id) {
        atomic_store_explicit(object_described_entry(objects, handle), handle,
                              memory_order_relaxed);
        return;
    }
    r->state.bindings[point].is_undescribed = true;
    r->running = WORK_NONE;
    repeat_stop(r);
}

/* Has the next work command take note of what is bound, unless the capture already describes it. */
static void check_description(struct recorder *r, enum bind_point point, enum object_type type,
                              uint64_t handle)
{
    if (atomic_load_explicit(object_described_entry(&r->device->objects, handle),
                             memory_order_relaxed) != handle)
        look_up_description(r, point, type, handle);
}

__attribute__((flatten)) VkPipeline
bindings_set_pipeline(struct recorder *r, VkPipelineBindPoint point, VkPipeline pipeline)
{
    enum bind_point ours = point == VK_PIPELINE_BIND_POINT_COMPUTE           ? BIND_COMPUTE
                           : point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR ? BIND_RAY_TRACING
                           : point == VK_PIPELINE_BIND_POINT_GRAPHICS        ? BIND_GRAPHICS
                                                                             : BIND_NONE;
    if (ours == BIND_NONE)
        return pipeline;
    VkPipeline bound = counting_is_on(r) ? counting_choose_pipeline(r, pipeline) : pipeline;
    uint32_t twin_stages = bound != pipeline ? stages_of_point(ours) : 0;
    if (r->state.bindings[ours].pipeline != HANDLE_KEY(pipeline) ||
        (r->state.twin_stages & stages_of_point(ours)) != twin_stages) {
        rebind(r, ours, HANDLE_KEY(pipeline), twin_stages);
        check_description(r, ours, OBJECT_PIPELINE, HANDLE_KEY(pipeline));
    }
    return bound;
}

static VkShaderEXT set_shader(struct recorder *r, enum shader_stage stage, VkShaderEXT shader,
                              VkShaderStageFlags rebound)
{
    struct recorder_state *state = &r->state;
    enum bind_point point = point_of_stage(stage);
    const struct bound_pipeline *binding = &state->bindings[point];
    VkShaderEXT bound =
        device_counts_shaders(r->device) ? counting_choose_shader(r, shader, rebound) : shader;
    uint32_t before = binding->pipeline ? 0 : state->twin_stages & stages_of_point(point);
    uint32_t twin_stages = (before & ~(1U << stage)) | (uint32_t)(bound != shader) << stage;
    if (state->shaders[stage] != HANDLE_KEY(shader) || twin_stages != before) {
        bool was_undescribed = binding->is_undescribed;
        state->shaders[stage] = HANDLE_KEY(shader);
        rebind(r, point, 0, twin_stages);
        state->bindings[point].is_undescribed = was_undescribed;
        check_description(r, point, OBJECT_SHADER, HANDLE_KEY(shader));
    }
    return bound;
}

const VkShaderEXT *bindings_set_shaders(struct recorder *r, uint32_t count,
                                        const VkShaderStageFlagBits *stages,
                                        const VkShaderEXT *shaders,
                                        VkShaderEXT bound[SHADER_STAGES])
{
    VkShaderStageFlags rebound = 0;
    for (uint32_t i = 0; i < count; i++)
        rebound |= stages[i];
    /* Each stage is named at most once (VUID-vkCmdBindShadersEXT-pStages-08463). */
    for (uint32_t i = 0; i < count && i < SHADER_STAGES; i++) {
        enum shader_stage stage = shader_stage_of(stages[i]);
        bound[i] = shaders ? shaders[i] : VK_NULL_HANDLE;
        if (stage != STAGE_OTHER)
            bound[i] = set_shader(r, stage, bound[i], rebound);
    }
    return shaders && count <= SHADER_STAGES ? bound : shaders;
}

void bindings_forget(struct recorder *r)
{
    memset(r->state.bindings, 0, sizeof(r->state.bindings));
    memset(r->state.shaders, 0, sizeof(r->state.shaders));
    r->state.twin_stages = 0;
}

/* 0 if it is not known. */
static uint32_t workgroup_invocations(const struct object *object)
{
    if (!object || !object->shaders || object->shaders->count != 1)
        return 0;
    const uint32_t *size = object->shaders->shaders[0]->facts.workgroup_size;
    uint32_t product;
    return __builtin_mul_overflow(size[0], size[1], &product) ||
                   __builtin_mul_overflow(product, size[2], &product)
               ? 0
               : product;
}

uint32_t bindings_workgroup_invocations(struct recorder *r)
{
    struct bound_pipeline *binding = &r->state.bindings[BIND_COMPUTE];
    if (!binding->has_workgroup) {
        struct object_table *objects = &r->device->objects;
        const struct object *object =
            binding->pipeline
                ? object_find(objects, OBJECT_PIPELINE, binding->pipeline)
                : object_find(objects, OBJECT_SHADER, r->state.shaders[STAGE_COMPUTE]);
        binding->workgroup_invocations = workgroup_invocations(object);
        binding->has_workgroup = true;
    }
    return binding->workgroup_invocations;
}
