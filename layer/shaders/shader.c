#include "layer/shaders/shader.h"

#include <string.h>

#include "common/model/events.h"
#include "common/util/hash.h"
#include "layer/device/device.h"

enum shader_stage shader_stage_of(VkShaderStageFlagBits stage)
{
    enum shader_stage found = 0;
    while (found < SHADER_STAGES && shader_stage_bit(found) != stage)
        found++;
    return found;
}

struct shader_code *shader_code_create(const uint32_t *words, size_t size, bool keep_words)
{
    struct shader_code *code = memory_alloc(1, sizeof(*code) + (keep_words ? size : 0));
    if (!code)
        return NULL;
    code->references = 1;
    code->hash = hash_bytes(words, size, 0);
    code->size = size;
    code->summary = spirv_summary_create(words, size);
    code->has_words = keep_words;
    memcpy(code->words, words, keep_words ? size : 0);
    return code;
}

void shader_code_release(struct shader_code *code)
{
    if (code && --code->references == 0) {
        memory_free(code->summary);
        memory_free(code);
    }
}

struct stage_shader *shader_create(const struct stage_shader *shader,
                                   const VkSpecializationInfo *constants)
{
    size_t name_length = strnlen(shader->name, SCOPE_NAME_MAX);
    size_t entry_size = strlen(shader->entry_point) + 1;
    struct stage_shader *copy = memory_alloc(1, sizeof(*copy) + entry_size + name_length + 1);
    if (!copy)
        return NULL;
    *copy = *shader;
    copy->references = 1;
    copy->entry_point = memcpy(copy + 1, shader->entry_point, entry_size);
    copy->name = memcpy((char *)(copy + 1) + entry_size, shader->name, name_length);
    if (copy->code)
        copy->code->references++;
    copy->has_facts = spirv_summary_find(copy->code ? copy->code->summary : NULL, copy->entry_point,
                                         copy->stage, constants, &copy->facts);
    if (!copy->has_facts)
        copy->facts = (struct spirv_shader){0};
    return copy;
}

void shader_drop_plan(struct stage_shader *shader)
{
    ring_free(&shader->values);
    memory_free(shader->plan);
    shader->plan = NULL;
}

static void shader_release(struct stage_shader *shader)
{
    if (--shader->references == 0) {
        shader_drop_plan(shader);
        shader_code_release(shader->code);
        memory_free(shader);
    }
}

struct pipeline_shaders *pipeline_shaders_create(struct device *device, uint32_t capacity)
{
    struct pipeline_shaders *pipeline =
        memory_alloc(1, sizeof(*pipeline) + capacity * sizeof(struct stage_shader *));
    if (pipeline) {
        pipeline->references = 1;
        pipeline->device = device;
    }
    return pipeline;
}

void pipeline_shaders_release(struct pipeline_shaders *pipeline)
{
    if (!pipeline || --pipeline->references > 0)
        return;
    for (uint32_t i = 0; i < pipeline->count; i++)
        shader_release(pipeline->shaders[i]);
    array_finish(&pipeline->statistics);
    memory_free(pipeline);
}

static void retire(struct pipeline_shaders *pipeline)
{
    if (pipeline && pipeline->twin)
        pipeline->device->vk.DestroyPipeline(pipeline->device->handle, pipeline->twin, NULL);
    if (pipeline && pipeline->twin_shader)
        pipeline->device->vk.DestroyShaderEXT(pipeline->device->handle, pipeline->twin_shader,
                                              NULL);
    pipeline_shaders_release(pipeline);
}

static void release_shaders(struct object *object)
{
    shader_code_release(object->code);
    retire(object->shaders);
}

void object_take_code(struct object *module, struct shader_code *code)
{
    module->code = code;
    module->release_shaders = release_shaders;
}

struct object *object_take_shaders(struct object *object, struct pipeline_shaders *pipeline)
{
    if (!object) {
        retire(pipeline);
        return NULL;
    }
    object->shaders = pipeline;
    object->release_shaders = release_shaders;
    return object;
}
