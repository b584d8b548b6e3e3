/*
 * Hooks that give pipelines and shaders a name by which a person can recognise them, note what
 * their code and state say, make their counting twins, and record how long the driver took.
 */
#include "layer/device/chain.h"
#include "layer/device/device.h"
#include "layer/device/pipeline_description.h"
#include "layer/hooks/compile_call.h"
#include "layer/hooks/hooks.h"
#include "layer/shaders/collect.h"
#include "layer/shaders/statistics.h"
#include "layer/shaders/twin.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *created)
{
    struct device *device = device_find(handle);
    struct call call = call_begin(CALL_CREATE_SHADER_MODULE);
    VkResult result = device->vk.CreateShaderModule(handle, info, allocator, created);
    call_leave_driver(&call);
    call.amounts.created = result == VK_SUCCESS;
    struct object *module = result == VK_SUCCESS ? object_create("", 0) : NULL;
    if (module) {
        object_take_code(module, collect_code(device, info->pCode, info->codeSize));
        module->code_hash = module->code ? (uint32_t)module->code->hash
                                         : hash_shader_code(info->pCode, info->codeSize);
        object_register(&device->objects, OBJECT_SHADER_MODULE, HANDLE_KEY(*created), module);
    }
    return call_log_add(&device->calls, &call, result);
}

/* Takes over `shaders`, which may be NULL. */
static void track_pipeline(struct device *device, VkPipeline pipeline,
                           const struct pipeline_sources *sources, struct pipeline_shaders *shaders)
{
    struct pipeline_description description;
    pipeline_description_init(&description);
    for (uint32_t i = 0; sources->libraries && i < sources->libraries->libraryCount; i++) {
        pipeline_description_add_library(
            &description, object_find(&device->objects, OBJECT_PIPELINE,
                                      HANDLE_KEY(sources->libraries->pLibraries[i])));
    }
    pipeline_description_add_stages(&description, &device->objects, sources->stages,
                                    sources->stage_count);
    object_register(&device->objects, OBJECT_PIPELINE, HANDLE_KEY(pipeline),
                    object_take_shaders(pipeline_description_to_object(&description), shaders));
    if (description.stages & OPTIONAL_STAGES)
        device->objects.has_optional_stages = true;
}

static void track_graphics(struct device *device, VkPipeline pipeline,
                           const VkGraphicsPipelineCreateInfo *info)
{
    const struct pipeline_sources sources = {
        info->pNext, info->pStages, graphics_stage_count(info),
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR)};
    struct pipeline_shaders *shaders = collect_pipeline(device, &sources);
    if (shaders) {
        struct fragment_tests tests = graphics_read_state(info, &device->objects, shaders);
        statistics_read(shaders, pipeline, create_info_flags(info->pNext, info->flags));
        if (device_counts_shaders(device))
            twin_create_graphics(shaders, info, tests);
    }
    track_pipeline(device, pipeline, &sources, shaders);
}

static void track_compute(struct device *device, VkPipeline pipeline,
                          const VkComputePipelineCreateInfo *info)
{
    const struct pipeline_sources sources = {info->pNext, &info->stage, 1, NULL};
    struct pipeline_shaders *shaders = collect_pipeline(device, &sources);
    if (shaders) {
        statistics_read(shaders, pipeline, create_info_flags(info->pNext, info->flags));
        if (device_counts_shaders(device))
            twin_create_compute(shaders, info);
    }
    track_pipeline(device, pipeline, &sources, shaders);
}

static bool wants_feedback(const struct device *device)
{
    return device->features.creation_feedback && device->calls.enabled;
}

/* A copy of the create infos in which to ask for statistics or feedback, or NULL. */
static void *copy_for_requests(const struct device *device, struct arena *arena, const void *infos,
                               size_t size)
{
    return device->features.executable_statistics || wants_feedback(device)
               ? arena_copy(arena, infos, size)
               : NULL;
}

static void add_requests(const struct device *device, struct arena *arena, const void **chain,
                         VkPipelineCreateFlags *flags, uint32_t stage_count)
{
    if (device->features.executable_statistics)
        statistics_request(arena, chain, flags);
    if (wants_feedback(device))
        compile_call_request_feedback(arena, chain, stage_count);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics(VkDevice handle, VkPipelineCache cache,
                                                      uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *created)
{
    struct device *device = device_find(handle);
    struct arena arena = {0};
    VkGraphicsPipelineCreateInfo *copies =
        copy_for_requests(device, &arena, infos, count * sizeof(*infos));
    for (uint32_t i = 0; copies && i < count; i++)
        add_requests(device, &arena, &copies[i].pNext, &copies[i].flags, copies[i].stageCount);
    infos = copies ? copies : infos;
    struct call call = call_begin(CALL_CREATE_GRAPHICS_PIPELINES);
    VkResult result =
        device->vk.CreateGraphicsPipelines(handle, cache, count, infos, allocator, created);
    call_leave_driver(&call);
    /* A call may create only some of its pipelines. */
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++) {
        if (!created[i])
            continue;
        track_graphics(device, created[i], &infos[i]);
        compile_call_add_pipeline(&call, device, created[i], infos[i].pNext);
    }
    arena_finish(&arena);
    return call_log_add(&device->calls, &call, result);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice handle, VkPipelineCache cache,
                                                     uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkPipeline *created)
{
    struct device *device = device_find(handle);
    struct arena arena = {0};
    VkComputePipelineCreateInfo *copies =
        copy_for_requests(device, &arena, infos, count * sizeof(*infos));
    for (uint32_t i = 0; copies && i < count; i++)
        add_requests(device, &arena, &copies[i].pNext, &copies[i].flags, 1);
    infos = copies ? copies : infos;
    struct call call = call_begin(CALL_CREATE_COMPUTE_PIPELINES);
    VkResult result =
        device->vk.CreateComputePipelines(handle, cache, count, infos, allocator, created);
    call_leave_driver(&call);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++) {
        if (!created[i])
            continue;
        track_compute(device, created[i], &infos[i]);
        compile_call_add_pipeline(&call, device, created[i], infos[i].pNext);
    }
    arena_finish(&arena);
    return call_log_add(&device->calls, &call, result);
}

static void track_ray_tracing(struct device *device, VkPipeline pipeline,
                              const VkRayTracingPipelineCreateInfoKHR *info)
{
    const struct pipeline_sources sources = {info->pNext, info->pStages, info->stageCount,
                                             info->pLibraryInfo};
    struct pipeline_shaders *shaders = collect_pipeline(device, &sources);
    if (shaders && device_counts_shaders(device))
        shaders->why_uncounted = "ray-tracing stages are not counted";
    track_pipeline(device, pipeline, &sources, shaders);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_ray_tracing(VkDevice handle, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                   uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                   const VkAllocationCallbacks *allocator, VkPipeline *created)
{
    struct device *device = device_find(handle);
    /* The driver may read a deferred call's create infos after it has returned. */
    struct arena arena = {0};
    VkRayTracingPipelineCreateInfoKHR *copies =
        wants_feedback(device) && !deferred ? arena_copy(&arena, infos, count * sizeof(*infos))
                                            : NULL;
    for (uint32_t i = 0; copies && i < count; i++)
        compile_call_request_feedback(&arena, &copies[i].pNext, copies[i].stageCount);
    infos = copies ? copies : infos;
    struct call call = call_begin(CALL_CREATE_RAY_TRACING_PIPELINES);
    VkResult result = device->vk.CreateRayTracingPipelinesKHR(handle, deferred, cache, count, infos,
                                                              allocator, created);
    call_leave_driver(&call);
    /* Deferred pipelines have no handles yet. They are tracked later, if the program names them. */
    for (uint32_t i = 0; result >= VK_SUCCESS && result != VK_OPERATION_DEFERRED_KHR && i < count;
         i++) {
        if (!created[i])
            continue;
        track_ray_tracing(device, created[i], &infos[i]);
        compile_call_add_pipeline(&call, device, created[i], infos[i].pNext);
    }
    arena_finish(&arena);
    return call_log_add(&device->calls, &call, result);
}

/* Takes over `shaders`, which may be NULL. */
static void track_shader(struct device *device, VkShaderEXT handle,
                         const VkShaderCreateInfoEXT *info, struct pipeline_shaders *shaders)
{
    /* A binary ignores pName and the constants. */
    bool is_spirv = info->codeType == SHADER_CODE_TYPE_SPIRV;
    struct pipeline_description description;
    pipeline_description_init(&description);
    pipeline_description_add_code(&description, NULL, is_spirv ? info->pName : "binary",
                                  hash_shader_code(info->pCode, info->codeSize),
                                  is_spirv ? info->pSpecializationInfo : NULL);
    object_register(&device->objects, OBJECT_SHADER, HANDLE_KEY(handle),
                    object_take_shaders(pipeline_description_to_object(&description), shaders));
    const struct object *object = object_find(&device->objects, OBJECT_SHADER, HANDLE_KEY(handle));
    if (object && object->shaders && object->creations == 1)
        object->shaders->shaders[0]->named_object = object->first_id;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *created)
{
    struct device *device = device_find(handle);
    struct call call = call_begin(CALL_CREATE_SHADERS);
    VkResult result = device->vk.CreateShadersEXT(handle, count, infos, allocator, created);
    call_leave_driver(&call);
    if (result != VK_SUCCESS)
        return call_log_add(&device->calls, &call, result);
    call.amounts.created = count;
    struct pipeline_shaders **shaders = memory_alloc(count, sizeof(struct pipeline_shaders *));
    for (uint32_t i = 0; shaders && i < count; i++)
        shaders[i] = collect_shader_object(device, &infos[i]);
    if (shaders && device_counts_shaders(device))
        twin_create_shaders(device, shaders, infos, count);
    for (uint32_t i = 0; i < count; i++)
        track_shader(device, created[i], &infos[i], shaders ? shaders[i] : NULL);
    memory_free(shaders);
    return call_log_add(&device->calls, &call, result);
}

DESTROY_HOOK(destroy_module, VkShaderModule, DestroyShaderModule, OBJECT_SHADER_MODULE)
DESTROY_HOOK(destroy_pipeline, VkPipeline, DestroyPipeline, OBJECT_PIPELINE)
DESTROY_HOOK(destroy_shader, VkShaderEXT, DestroyShaderEXT, OBJECT_SHADER)

const struct hook pipeline_hooks[] = {
    HOOK("vkCreateShaderModule", create_module),
    HOOK("vkDestroyShaderModule", destroy_module),
    HOOK("vkCreateGraphicsPipelines", create_graphics),
    HOOK("vkCreateComputePipelines", create_compute),
    HOOK("vkCreateRayTracingPipelinesKHR", create_ray_tracing),
    HOOK("vkDestroyPipeline", destroy_pipeline),
    HOOK("vkCreateShadersEXT", create_shaders),
    HOOK("vkDestroyShaderEXT", destroy_shader),
    {0},
};
