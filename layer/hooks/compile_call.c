#include "layer/hooks/compile_call.h"

#include "layer/device/chain.h"

#define FEEDBACK_INFO VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO

void compile_call_request_feedback(struct arena *arena, const void **chain, uint32_t stage_count)
{
    if (chain_find(*chain, FEEDBACK_INFO))
        return;
    /* Older drivers write the feedback of every stage, whatever count they are given. */
    size_t size = ((size_t)stage_count + 1) * sizeof(VkPipelineCreationFeedback);
    VkPipelineCreationFeedback *feedback = arena_alloc(arena, size);
    VkPipelineCreationFeedbackCreateInfo *info =
        feedback ? chain_edit_or_add(arena, chain, FEEDBACK_INFO) : NULL;
    if (!info)
        return;
    feedback[0] = (VkPipelineCreationFeedback){0};
    info->pPipelineCreationFeedback = feedback;
    info->pipelineStageCreationFeedbackCount = stage_count;
    info->pPipelineStageCreationFeedbacks = feedback + 1;
}

void compile_call_add_pipeline(struct call *call, struct device *device, VkPipeline pipeline,
                               const void *chain)
{
    struct call_amounts *amounts = &call->amounts;
    if (amounts->created++ == 0) {
        const struct object *object =
            object_find(&device->objects, OBJECT_PIPELINE, HANDLE_KEY(pipeline));
        call->object = object ? object->first_id : 0;
    }
    const VkPipelineCreationFeedbackCreateInfo *info = chain_find(chain, FEEDBACK_INFO);
    VkPipelineCreationFeedbackFlags flags = info ? info->pPipelineCreationFeedback->flags : 0;
    if (!(flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT))
        return;
    amounts->with_feedback++;
    amounts->cache_hits +=
        (flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT) != 0;
    amounts->feedback_ns += info->pPipelineCreationFeedback->duration;
}
