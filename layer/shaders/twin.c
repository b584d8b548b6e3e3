#include "layer/shaders/twin.h"

#include <string.h>

#include "layer/device/chain.h"
#include "layer/shaders/collect.h"
#include "layer/shaders/rewrite.h"

#define WHY_MEMORY "the layer ran out of memory"
#define WHY_CHAIN "its create info has a struct that is newer than this build of the layer"
#define WHY_DRIVER "the driver did not compile the rewritten shaders"

/* Flags that are about the program's own call, its cache or its other pipelines. */
#define FLAGS_NOT_FOR_TWINS                                     \
    ((uint64_t)VK_PIPELINE_CREATE_DERIVATIVE_BIT |              \
     VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | \
     VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT | PIPELINE_CREATE_2_CAPTURE_DATA)

/* The making of one twin. After a failure, the remaining steps do nothing. */
struct attempt {
    struct device *device;
    struct fragment_tests tests;
    struct arena arena;
    const char *why_not;
    uint32_t module_count;
    VkShaderModule modules[SHADER_STAGES];
    /* The driver writes the twin's feedback to the same place as that of the program's pipeline. */
    const VkPipelineCreationFeedbackCreateInfo *feedback;
    VkPipelineCreationFeedback saved_feedback, *saved_stage_feedback;
};

static bool require(struct attempt *attempt, bool condition, const char *why_not)
{
    if (!condition && !attempt->why_not)
        attempt->why_not = why_not;
    return !attempt->why_not;
}

/* Gives the shader its plan and its values. Returns the new module, which lies in the arena. */
static const uint32_t *rewrite(struct attempt *attempt, struct stage_shader *shader, size_t *size)
{
    struct device *device = attempt->device;
    if (!require(attempt, shader->code, "the program gave no SPIR-V for a shader") ||
        !require(attempt, shader_stage_of(shader->stage) != STAGE_OTHER,
                 "it has a stage that is not counted"))
        return NULL;
    const struct rewrite_request request = {
        .code = shader->code->words,
        .size = shader->code->size,
        .entry_point = shader->entry_point,
        .stage = shader_stage_of(shader->stage),
        .has_subgroups = device->features.subgroup_stages & shader->stage,
        .runs_on_cpu = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
        .state_allows_early_tests = attempt->tests.may_be_early,
    };
    const char *why_not = NULL;
    shader->plan = counting_plan_create(&request, &why_not);
    if (!require(attempt, shader->plan, why_not) ||
        !require(attempt,
                 ring_alloc(&device->shader_values, shader->plan->value_count, &shader->values),
                 WHY_MEMORY))
        return NULL;
    if (shader->plan->tests_late && attempt->tests.may_reject)
        shader->remarks = SCOPE_HIDDEN_FRAGMENTS;
    uint32_t *words =
        counting_plan_rewrite(shader->plan, &request, ring_address(&shader->values), size);
    const uint32_t *kept = words ? arena_copy(&attempt->arena, words, *size) : NULL;
    memory_free(words);
    require(attempt, kept, WHY_MEMORY);
    return kept;
}

static void rewrite_stage(struct attempt *attempt, struct stage_shader *shader,
                          VkPipelineShaderStageCreateInfo *stage)
{
    const struct device *device = attempt->device;
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    info.pCode = rewrite(attempt, shader, &info.codeSize);
    if (chain_find(stage->pNext, info.sType))
        require(attempt, chain_remove(&attempt->arena, &stage->pNext, info.sType), WHY_CHAIN);
    if (require(attempt, attempt->module_count < SHADER_STAGES, WHY_DRIVER) &&
        require(attempt,
                device->vk.CreateShaderModule(device->handle, &info, NULL, &stage->module) ==
                    VK_SUCCESS,
                WHY_DRIVER))
        attempt->modules[attempt->module_count++] = stage->module;
}

/* A library without shaders is its own twin. */
static void link_twins(struct attempt *attempt, const void **chain)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR;
    const VkPipelineLibraryCreateInfoKHR *given = chain_find(*chain, type);
    if (!given || !given->libraryCount)
        return;
    VkPipelineLibraryCreateInfoKHR *edited = chain_edit(&attempt->arena, chain, type);
    VkPipeline *twins = arena_alloc(&attempt->arena, given->libraryCount * sizeof(VkPipeline));
    if (!require(attempt, twins, WHY_MEMORY) || !require(attempt, edited, WHY_CHAIN))
        return;
    for (uint32_t i = 0; i < given->libraryCount; i++) {
        const struct pipeline_shaders *library =
            collect_find_library(attempt->device, given->pLibraries[i]);
        twins[i] = library->count ? library->twin : given->pLibraries[i];
        require(attempt, twins[i] != VK_NULL_HANDLE, library->why_uncounted);
    }
    edited->pLibraries = twins;
}

static size_t stage_feedback_size(const VkPipelineCreationFeedbackCreateInfo *feedback)
{
    return feedback->pipelineStageCreationFeedbackCount * sizeof(VkPipelineCreationFeedback);
}

/* Returns whether the twin's create info is ready for the driver. */
static bool prepare_call(struct attempt *attempt, const void **chain, VkPipelineCreateFlags *flags)
{
    uint64_t wanted = create_info_flags(*chain, *flags) & ~FLAGS_NOT_FOR_TWINS;
    require(attempt, create_info_set_flags(&attempt->arena, chain, flags, wanted), WHY_CHAIN);
    const VkPipelineCreationFeedbackCreateInfo *feedback =
        chain_find(*chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    if (feedback && stage_feedback_size(feedback)) {
        attempt->saved_stage_feedback =
            arena_copy(&attempt->arena, feedback->pPipelineStageCreationFeedbacks,
                       stage_feedback_size(feedback));
        require(attempt, attempt->saved_stage_feedback, WHY_MEMORY);
    }
    if (feedback && !attempt->why_not) {
        attempt->feedback = feedback;
        attempt->saved_feedback = *feedback->pPipelineCreationFeedback;
    }
    return !attempt->why_not;
}

/* `own_count` is the number of the pipeline's shaders that come from no library. */
static void give_up(struct pipeline_shaders *pipeline, uint32_t own_count, const char *why_not)
{
    pipeline->twin = VK_NULL_HANDLE;
    pipeline->why_uncounted = why_not;
    for (uint32_t i = pipeline->count - own_count; i < pipeline->count; i++)
        shader_drop_plan(pipeline->shaders[i]);
    log_info("a pipeline's shaders are not counted: %s", why_not);
}

static void finish(struct attempt *attempt, struct pipeline_shaders *pipeline, uint32_t own_count)
{
    const struct device *device = attempt->device;
    const VkPipelineCreationFeedbackCreateInfo *feedback = attempt->feedback;
    if (feedback)
        *feedback->pPipelineCreationFeedback = attempt->saved_feedback;
    if (feedback && attempt->saved_stage_feedback)
        memcpy(feedback->pPipelineStageCreationFeedbacks, attempt->saved_stage_feedback,
               stage_feedback_size(feedback));
    for (uint32_t i = 0; i < attempt->module_count; i++)
        device->vk.DestroyShaderModule(device->handle, attempt->modules[i], NULL);
    arena_finish(&attempt->arena);
    if (attempt->why_not)
        give_up(pipeline, own_count, attempt->why_not);
}

void twin_create_graphics(struct pipeline_shaders *pipeline,
                          const VkGraphicsPipelineCreateInfo *info, struct fragment_tests tests)
{
    if (pipeline->count == 0)
        return;
    struct device *device = pipeline->device;
    struct attempt attempt = {.device = device, .tests = tests};
    VkGraphicsPipelineCreateInfo twin = *info;
    twin.basePipelineHandle = VK_NULL_HANDLE;
    twin.basePipelineIndex = -1;
    require(&attempt, !create_info_has_binaries(info->pNext), "it comes from pipeline binaries");
    link_twins(&attempt, &twin.pNext);

    uint32_t count = graphics_stage_count(info);
    VkPipelineShaderStageCreateInfo *stages =
        count ? arena_copy(&attempt.arena, info->pStages, count * sizeof(*stages)) : NULL;
    for (uint32_t i = 0; i < count && require(&attempt, stages, WHY_MEMORY); i++)
        rewrite_stage(&attempt, pipeline->shaders[pipeline->count - count + i], &stages[i]);
    twin.pStages = stages;
    twin.stageCount = count;
    if (prepare_call(&attempt, &twin.pNext, &twin.flags)) {
        VkResult result = device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1,
                                                             &twin, NULL, &pipeline->twin);
        require(&attempt, result == VK_SUCCESS, WHY_DRIVER);
    }
    finish(&attempt, pipeline, count);
}

void twin_create_compute(struct pipeline_shaders *pipeline, const VkComputePipelineCreateInfo *info)
{
    struct device *device = pipeline->device;
    struct attempt attempt = {.device = device};
    VkComputePipelineCreateInfo twin = *info;
    twin.basePipelineHandle = VK_NULL_HANDLE;
    twin.basePipelineIndex = -1;
    rewrite_stage(&attempt, pipeline->shaders[0], &twin.stage);
    if (prepare_call(&attempt, &twin.pNext, &twin.flags)) {
        VkResult result = device->vk.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1,
                                                            &twin, NULL, &pipeline->twin);
        require(&attempt, result == VK_SUCCESS, WHY_DRIVER);
    }
    finish(&attempt, pipeline, 1);
}

/* Shader objects that one call to the driver creates. A stage appears in it at most once. */
struct shader_group {
    uint32_t count;
    struct pipeline_shaders *shaders[SHADER_STAGES];
    VkShaderCreateInfoEXT infos[SHADER_STAGES];
};

static void create_group(struct device *device, struct shader_group *group)
{
    /* All state is dynamic, so alpha to coverage may be on. */
    struct attempt attempt = {.device = device, .tests.may_reject = true};
    VkShaderEXT twins[SHADER_STAGES] = {0};
    for (uint32_t i = 0; i < group->count && require(&attempt, group->shaders[i], WHY_MEMORY); i++)
        group->infos[i].pCode =
            rewrite(&attempt, group->shaders[i]->shaders[0], &group->infos[i].codeSize);
    if (!attempt.why_not) {
        VkResult result =
            device->vk.CreateShadersEXT(device->handle, group->count, group->infos, NULL, twins);
        require(&attempt, result == VK_SUCCESS, WHY_DRIVER);
    }
    for (uint32_t i = 0; i < group->count; i++) {
        if (attempt.why_not && twins[i])
            device->vk.DestroyShaderEXT(device->handle, twins[i], NULL);
        if (!attempt.why_not)
            group->shaders[i]->twin_shader = twins[i];
        else if (group->shaders[i])
            give_up(group->shaders[i], 1, attempt.why_not);
    }
    arena_finish(&attempt.arena);
}

void twin_create_shaders(struct device *device, struct pipeline_shaders *const *shaders,
                         const VkShaderCreateInfoEXT *infos, uint32_t count)
{
    struct shader_group linked = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!(infos[i].flags & SHADER_CREATE_LINK_STAGE)) {
            create_group(device, &(struct shader_group){1, {shaders[i]}, {infos[i]}});
        } else if (linked.count < SHADER_STAGES) {
            linked.shaders[linked.count] = shaders[i];
            if (shaders[i] && linked.shaders[0])
                shaders[i]->link = linked.shaders[0]->shaders[0]->id;
            linked.infos[linked.count++] = infos[i];
        }
    }
    if (linked.count)
        create_group(device, &linked);
}
