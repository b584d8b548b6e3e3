#include "layer/device/pipeline_description.h"

#include <stdio.h>
#include <string.h>

#include "common/util/hash.h"
#include "layer/device/chain.h"

uint32_t hash_shader_code(const void *code, size_t size)
{
    return (uint32_t)hash_bytes(code, size, 0);
}

void pipeline_description_init(struct pipeline_description *description)
{
    name_builder_init(&description->name);
    description->stages = 0;
    description->code_hash = description->span_count = 0;
}

/* Where the next part of the name will begin. */
static size_t next_offset(const struct pipeline_description *description)
{
    return description->name.length + (description->name.length > 0);
}

/* Leaves out what lies beyond the end of the name, which may have been cut. */
static void add_span(struct pipeline_description *description, uint64_t shader, size_t begin,
                     size_t end)
{
    end = end < description->name.length ? end : description->name.length;
    if (begin < end && shader <= UINT32_MAX && description->span_count < SHADER_SPANS_MAX) {
        description->spans[description->span_count++] =
            (struct shader_span){(uint32_t)shader, (uint16_t)begin, (uint16_t)(end - begin)};
    }
}

void pipeline_description_add_code(struct pipeline_description *description, const char *name,
                                   const char *entry_point, uint32_t code_hash,
                                   const VkSpecializationInfo *specialization)
{
    /* Hash each entry separately, because the padding between entries is undefined. */
    for (uint32_t i = 0; specialization && i < specialization->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &specialization->pMapEntries[i];
        if (entry->offset + entry->size <= specialization->dataSize && entry->size) {
            code_hash = (uint32_t)hash_bytes((const char *)specialization->pData + entry->offset,
                                             entry->size, code_hash + entry->constantID);
        }
    }
    entry_point = entry_point ? entry_point : "";
    description->code_hash += (uint32_t)hash_bytes(entry_point, strlen(entry_point), code_hash);
    char part[80];
    if (!name)
        snprintf(part, sizeof(part), "%.64s@%08x", entry_point, code_hash);
    name_builder_join(&description->name, name ? name : part);
}

uint32_t stage_code_hash(const VkPipelineShaderStageCreateInfo *stage, const struct object *module)
{
    if (module)
        return module->code_hash;
    const void *chain = stage->pNext;
    const VkShaderModuleCreateInfo *code =
        chain_find(chain, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = chain_find(
        chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (identifier && identifier->identifierSize)
        return hash_shader_code(identifier->pIdentifier, identifier->identifierSize);
    return code ? hash_shader_code(code->pCode, code->codeSize) : 0;
}

const char *stage_given_name(const VkPipelineShaderStageCreateInfo *stage, struct object *module)
{
    const VkDebugUtilsObjectNameInfoEXT *named =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    const char *name = module ? object_use_name(module) : NULL;
    return name || !named ? name : named->pObjectName;
}

void pipeline_description_add_stages(struct pipeline_description *description,
                                     struct object_table *objects,
                                     const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    for (uint32_t i = 0; stages && i < count; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &stages[i];
        struct object *module =
            object_find(objects, OBJECT_SHADER_MODULE, HANDLE_KEY(stage->module));
        const char *name = stage_given_name(stage, module);
        size_t begin = next_offset(description);
        description->stages |= stage->stage;
        pipeline_description_add_code(description, name, stage->pName,
                                      stage_code_hash(stage, module), stage->pSpecializationInfo);
        if (!name)
            add_span(description, module ? module->current_id : 0, begin, SIZE_MAX);
    }
}

void pipeline_description_add_library(struct pipeline_description *description,
                                      const struct object *library)
{
    description->stages |= library ? library->stages : VK_SHADER_STAGE_ALL;
    if (!library)
        return;
    size_t offset = next_offset(description);
    name_builder_join(&description->name, library->description);
    description->code_hash += library->code_hash;
    for (uint32_t i = 0; i < library->span_count; i++) {
        struct shader_span span = library->spans[i];
        add_span(description, span.shader, offset + span.offset,
                 offset + span.offset + span.length);
    }
}

void pipeline_description_add_shader_object(struct pipeline_description *description,
                                            struct object *shader)
{
    if (!shader) {
        name_builder_join(&description->name, "unnamed");
        return;
    }
    const char *name = object_use_name(shader);
    size_t begin = next_offset(description);
    name_builder_join(&description->name, name ? name : shader->description);
    description->code_hash += shader->code_hash;
    if (!name)
        add_span(description, shader->current_id, begin, SIZE_MAX);
}

struct object *pipeline_description_to_object(const struct pipeline_description *description)
{
    struct object *object = object_create_with_spans(description->name.text, description->spans,
                                                     description->span_count);
    if (object) {
        object->code_hash = description->code_hash;
        object->stages = description->stages;
    }
    return object;
}
