#include "layer/record/counting.h"

#include "layer/record/pipeline_use.h"
#include "layer/record/shader_reads.h"

static const struct pipeline_shaders *find_twin(struct recorder *r, enum object_type type,
                                                uint64_t handle)
{
    const struct object *object = object_find(&r->device->objects, type, handle);
    return object && pipeline_shaders_have_twin(object->shaders) ? object->shaders : NULL;
}

VkPipeline counting_choose_pipeline(struct recorder *r, VkPipeline pipeline)
{
    const struct pipeline_shaders *shaders = find_twin(r, OBJECT_PIPELINE, HANDLE_KEY(pipeline));
    r->recording->binds_twins |= shaders != NULL;
    return shaders ? shaders->twin : pipeline;
}

/* Linked shaders are bound all as twins, or none (VUID-vkCmdDraw-None-08878). */
static bool wants_twin(struct recorder *r, uint64_t link, VkShaderStageFlags rebound)
{
    for (enum shader_stage stage = 0; link && stage < SHADER_STAGES; stage++) {
        const struct object *kept =
            object_find(&r->device->objects, OBJECT_SHADER, r->state.shaders[stage]);
        if (!(rebound & shader_stage_bit(stage)) && kept && kept->shaders &&
            kept->shaders->link == link)
            return r->state.twin_stages >> stage & 1;
    }
    return counting_is_on(r);
}

VkShaderEXT counting_choose_shader(struct recorder *r, VkShaderEXT shader,
                                   VkShaderStageFlags rebound)
{
    const struct pipeline_shaders *shaders = find_twin(r, OBJECT_SHADER, HANDLE_KEY(shader));
    if (!shaders || !wants_twin(r, shaders->link, rebound))
        return shader;
    r->recording->binds_twins = true;
    return shaders->twin_shader;
}

static bool runs_no_shader(enum work_class work)
{
    return work == WORK_TRANSFER || work == WORK_BUILD;
}

static uint32_t why_not_counted(const struct recorder *r, const struct shader_set *set)
{
    if (!counting_is_on(r))
        return recorder_blockers(r) ? recorder_blockers(r) : (uint32_t)SCOPE_OTHER_PASS;
    uint32_t why_not = SCOPE_UNCOUNTED_SHADER;
    /* It has a twin, but was bound before the API asked for counting. */
    for (uint32_t part = 0; set && part < set->count; part++) {
        if (pipeline_shaders_have_twin(set->parts[part]) && !shader_set_counts(set, part))
            why_not = SCOPE_OTHER_PASS;
    }
    return why_not;
}

void counting_open_segment(struct recorder *r, enum bind_point point)
{
    struct segment *segment = &r->state.segment;
    const struct pipeline_use *use = r->recording->binds_twins && segment->work != WORK_OPAQUE_DRAW
                                         ? pipeline_use_bound(r, point)
                                         : NULL;
    const struct shader_set *set = use ? use->shaders : NULL;
    segment->shaders = set && set->counted_parts ? set : NULL;
    if (segment->shaders)
        shader_reads_note_run(r->recording, set);
    bool counts_all = segment->shaders && set->counted_parts == (1U << set->count) - 1;
    segment->has_shader_counts = counts_all || runs_no_shader(segment->work);
    if (!segment->has_shader_counts)
        segment->flags |= why_not_counted(r, set);
}

void counting_read(struct recorder *r)
{
    /* Two executions must not share staging memory, and no command may follow an unknown one. */
    struct recording *recording = r->recording;
    if (recording->counted_shaders.count == 0 || (r->state.blockers & ~SCOPE_FLAGS_OF_SETTINGS))
        return;
    size_t first = recording->shader_reads.count;
    shader_reads_add(recording);
    shader_reads_record(recording, r->handle, first);
    for (size_t i = first; i < recording->shader_reads.count; i++)
        recording_add(recording, (struct op){.type = OP_READ_SHADER, .count = i});
}
