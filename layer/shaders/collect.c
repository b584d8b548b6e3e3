#include "layer/shaders/collect.h"

#include "layer/device/chain.h"
#include "layer/device/pipeline_description.h"
#include "layer/shaders/create_info.h"

struct shader_code *collect_code(const struct device *device, const uint32_t *words, size_t size)
{
    return shader_code_create(words, size, device->instance->keeps_code);
}

struct pipeline_shaders *collect_find_library(struct device *device, VkPipeline library)
{
    const struct object *object =
        object_find(&device->objects, OBJECT_PIPELINE, HANDLE_KEY(library));
    return object ? object->shaders : NULL;
}

static bool add_shader(struct pipeline_shaders *pipeline, struct stage_shader *given,
                       const VkSpecializationInfo *constants)
{
    given->id = object_log_new_id(&pipeline->device->object_log, CAPTURE_OBJECT_STAGE);
    struct stage_shader *shader = shader_create(given, constants);
    if (shader)
        pipeline->shaders[pipeline->count++] = shader;
    return shader != NULL;
}

static bool add_stage(struct pipeline_shaders *pipeline,
                      const VkPipelineShaderStageCreateInfo *stage, bool has_binaries)
{
    struct device *device = pipeline->device;
    struct object *module =
        object_find(&device->objects, OBJECT_SHADER_MODULE, HANDLE_KEY(stage->module));
    const VkShaderModuleCreateInfo *chained =
        stage->module ? NULL
                      : chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    struct shader_code *chained_code =
        chained && !has_binaries ? collect_code(device, chained->pCode, chained->codeSize) : NULL;
    const char *name = stage_given_name(stage, module);
    struct stage_shader shader = {
        .named_object = module ? module->current_id : 0,
        .stage = stage->stage,
        .name = name ? name : "",
        .entry_point = stage->pName ? stage->pName : "",
        .code_hash = chained_code ? (uint32_t)chained_code->hash : stage_code_hash(stage, module),
    };
    if (!has_binaries)
        shader.code = module ? module->code : chained_code;
    bool is_added = add_shader(pipeline, &shader, stage->pSpecializationInfo);
    shader_code_release(chained_code);
    return is_added;
}

static void add_library(struct pipeline_shaders *pipeline, const struct pipeline_shaders *library)
{
    for (uint32_t i = 0; i < library->count; i++) {
        library->shaders[i]->references++;
        pipeline->shaders[pipeline->count++] = library->shaders[i];
    }
    for (int state = 0; state < STATE_COUNT; state++) {
        if (library->state[state] != STATE_UNUSED)
            pipeline->state[state] = library->state[state];
    }
    pipeline->discards_primitives |= library->discards_primitives;
}

struct pipeline_shaders *collect_pipeline(struct device *device,
                                          const struct pipeline_sources *sources)
{
    uint32_t library_count = sources->libraries ? sources->libraries->libraryCount : 0;
    uint32_t count = sources->stage_count;
    for (uint32_t i = 0; i < library_count; i++) {
        const struct pipeline_shaders *library =
            collect_find_library(device, sources->libraries->pLibraries[i]);
        if (!library)
            return NULL;
        count += library->count;
    }
    struct pipeline_shaders *pipeline = pipeline_shaders_create(device, count);
    if (!pipeline)
        return NULL;
    for (uint32_t i = 0; i < library_count; i++)
        add_library(pipeline, collect_find_library(device, sources->libraries->pLibraries[i]));
    for (uint32_t i = 0; i < sources->stage_count; i++) {
        if (!add_stage(pipeline, &sources->stages[i], create_info_has_binaries(sources->chain))) {
            pipeline_shaders_release(pipeline);
            return NULL;
        }
    }
    return pipeline;
}

struct pipeline_shaders *collect_shader_object(struct device *device,
                                               const VkShaderCreateInfoEXT *info)
{
    bool is_spirv = info->codeType == SHADER_CODE_TYPE_SPIRV;
    struct stage_shader shader = {
        .stage = info->stage,
        .name = "",
        .entry_point = is_spirv ? info->pName : "",
        .code = is_spirv ? collect_code(device, info->pCode, info->codeSize) : NULL,
    };
    shader.code_hash =
        shader.code ? (uint32_t)shader.code->hash : hash_shader_code(info->pCode, info->codeSize);
    struct pipeline_shaders *pipeline = pipeline_shaders_create(device, 1);
    if (pipeline && !add_shader(pipeline, &shader, is_spirv ? info->pSpecializationInfo : NULL)) {
        pipeline_shaders_release(pipeline);
        pipeline = NULL;
    }
    shader_code_release(shader.code);
    return pipeline;
}
