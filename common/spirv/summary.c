#include "common/spirv/summary.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "common/spirv/outline.h"
#include "common/spirv/stage.h"

struct size_constant {
    uint32_t value; /* the default, if it has a `spec_id` */
    uint32_t spec_id;
    bool has_spec_id;
};

struct summarized_shader {
    uint32_t stage;                       /* a VkShaderStageFlagBits */
    size_t name, source_file, debug_name; /* offsets into the summary's texts */
    struct size_constant workgroup_size[3];
    uint32_t static_counts[STATIC_COUNT];
};

struct spirv_summary {
    size_t count;
    struct summarized_shader shaders[]; /* the texts follow */
};

static uint32_t stage_bit(uint32_t model)
{
    switch (model) {
    case SpvExecutionModelRayGenerationKHR:
        return VK_SHADER_STAGE_RAYGEN_BIT_KHR;
    case SpvExecutionModelIntersectionKHR:
        return VK_SHADER_STAGE_INTERSECTION_BIT_KHR;
    case SpvExecutionModelAnyHitKHR:
        return VK_SHADER_STAGE_ANY_HIT_BIT_KHR;
    case SpvExecutionModelClosestHitKHR:
        return VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
    case SpvExecutionModelMissKHR:
        return VK_SHADER_STAGE_MISS_BIT_KHR;
    case SpvExecutionModelCallableKHR:
        return VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    default:
        return shader_stage_bit(spirv_model_stage(model));
    }
}

/* Its value is 0 unless `id` is a plain or specialization constant of one word. */
static struct size_constant read_constant(const struct spirv_outline *outline, uint32_t id)
{
    struct spirv_instruction definition = spirv_walk_definition(&outline->walk, id);
    struct size_constant constant = {0};
    if (definition.operand_count != 3)
        return constant;
    constant.value = spirv_walk_constant(&outline->walk, id);
    for (size_t i = 0; definition.opcode == SpvOpSpecConstant && i < outline->spec_ids.count; i++) {
        if (outline->spec_ids.items[i].id == id) {
            constant.spec_id = outline->spec_ids.items[i].spec_id;
            constant.has_spec_id = true;
        }
    }
    return constant;
}

/* Leaves `size` at zeros if it is not certain. */
static void read_workgroup_size(const struct spirv_outline *outline,
                                const struct outlined_entry_point *entry_point,
                                struct size_constant size[3])
{
    enum shader_stage stage = spirv_model_stage(entry_point->model);
    /* A decoration group may pass a SpecId or the built-in on to any constant. */
    if ((stage != STAGE_COMPUTE && stage != STAGE_TASK && stage != STAGE_MESH) ||
        outline->has_decoration_groups)
        return;
    struct spirv_instruction source = entry_point->size_mode;
    bool are_ids = spirv_operand(&source, 1) == SpvExecutionModeLocalSizeId;
    if (outline->size_builtin_count) {
        /* The built-in takes precedence over the execution modes. Drivers disagree on which entry
         * points of a linked module it applies to. */
        source = spirv_walk_definition(&outline->walk, outline->size_builtin);
        are_ids = true;
        if (outline->size_builtin_count > 1 || outline->entry_points.count > 1 ||
            source.operand_count != 5 ||
            (source.opcode != SpvOpConstantComposite &&
             source.opcode != SpvOpSpecConstantComposite))
            return;
    } else if (entry_point->size_mode_count != 1) {
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        uint32_t word = source.operands[2 + axis];
        size[axis] = are_ids ? read_constant(outline, word) : (struct size_constant){.value = word};
    }
}

/* An argument of the debug instruction `id`, or 0 if that is not of this `kind`. */
static uint32_t debug_argument(const struct spirv_outline *outline, uint32_t id, uint32_t kind,
                               uint32_t index)
{
    struct spirv_instruction debug = spirv_walk_definition(&outline->walk, id);
    bool matches = debug.opcode == SpvOpExtInst && spirv_operand(&debug, 3) == kind;
    return matches ? spirv_operand(&debug, 4 + index) : 0;
}

static const char *base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++) {
        if (*path == '/' || *path == '\\')
            name = path + 1;
    }
    return name;
}

/* What compilers write when they know no name, such as "<stdin>" or "__dxc_setup". */
static bool is_placeholder(const char *name, size_t length)
{
    static const char *const placeholders[] = {"", "-", "main", "stdin", "unknown"};
    for (size_t i = 0; i < ARRAY_LENGTH(placeholders); i++) {
        if (length == strlen(placeholders[i]) && memcmp(name, placeholders[i], length) == 0)
            return true;
    }
    return name[0] == '<' || strncmp(name, "__", 2) == 0;
}

struct debug_names {
    const char *path, *function;
    size_t function_length;
};

static struct debug_names find_debug_names(const struct spirv_outline *outline,
                                           const struct outlined_entry_point *entry_point)
{
    const struct outlined_function *function =
        spirv_outline_function(outline, entry_point->function);
    uint32_t debug = function ? function->debug_function : 0;
    uint32_t source = debug_argument(outline, debug, NonSemanticShaderDebugInfo100DebugFunction, 2);
    uint32_t file = debug_argument(outline, source, NonSemanticShaderDebugInfo100DebugSource, 0);
    if (!file && function)
        file = function->file;
    /* The first source of a linked module need not be that of this entry point. */
    if (!file && (outline->source_count == 1 || outline->entry_points.count == 1))
        file = outline->source;

    struct debug_names names = {spirv_walk_string(&outline->walk, file), entry_point->function_name,
                                0};
    if (is_placeholder(base_name(names.path), strlen(base_name(names.path))))
        names.path = "";
    if (!*names.function)
        names.function = spirv_walk_string(
            &outline->walk,
            debug_argument(outline, debug, NonSemanticShaderDebugInfo100DebugFunction, 0));
    /* glslang appends the parameters' types. */
    names.function_length = strcspn(names.function, "(");
    if (is_placeholder(names.function, names.function_length))
        names.function_length = 0;
    return names;
}

/* With NULL for `texts` it only measures. */
static void append(char *texts, size_t *used, const char *text, size_t length)
{
    if (texts)
        memcpy(texts + *used, text, length);
    *used += length;
}

static void write_texts(const struct spirv_outline *outline,
                        const struct outlined_entry_point *entry_point,
                        struct summarized_shader *shader, char *texts, size_t *used)
{
    struct debug_names names = find_debug_names(outline, entry_point);
    const char *file = base_name(names.path);
    shader->name = *used;
    append(texts, used, entry_point->name, strlen(entry_point->name) + 1);
    shader->source_file = *used;
    append(texts, used, names.path, strlen(names.path) + 1);
    shader->debug_name = *used;
    append(texts, used, file, strlen(file));
    append(texts, used, ":", *file && names.function_length);
    append(texts, used, names.function, names.function_length);
    append(texts, used, "", 1);
}

static struct spirv_summary *summarize(const struct spirv_outline *outline)
{
    size_t count = outline->entry_points.count, used = 0;
    for (size_t i = 0; i < count; i++) {
        write_texts(outline, &outline->entry_points.items[i], &(struct summarized_shader){0}, NULL,
                    &used);
        if (used > INT32_MAX)
            return NULL;
    }
    struct spirv_summary *summary =
        memory_alloc(1, sizeof(*summary) + count * sizeof(*summary->shaders) + used);
    if (!summary)
        return NULL;
    summary->count = count;
    used = 0;
    for (size_t i = 0; i < count; i++) {
        const struct outlined_entry_point *entry_point = &outline->entry_points.items[i];
        struct summarized_shader *shader = &summary->shaders[i];
        shader->stage = stage_bit(entry_point->model);
        write_texts(outline, entry_point, shader, (char *)&summary->shaders[count], &used);
        read_workgroup_size(outline, entry_point, shader->workgroup_size);
        if (!spirv_outline_count(outline, entry_point->function, shader->static_counts)) {
            memory_free(summary);
            return NULL;
        }
    }
    return summary;
}

struct spirv_summary *spirv_summary_create(const uint32_t *code, size_t size)
{
    struct spirv_outline outline;
    struct spirv_summary *summary =
        spirv_outline_init(&outline, code, size) ? summarize(&outline) : NULL;
    spirv_outline_finish(&outline);
    return summary;
}

/* 0 if the program's value cannot be read as 32 bits. */
static uint32_t specialize(struct size_constant constant, const VkSpecializationInfo *info)
{
    uint32_t value = constant.value;
    bool found = false;
    for (uint32_t i = 0; constant.has_spec_id && info && i < info->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        if (entry->constantID != constant.spec_id)
            continue;
        if (found || entry->size != sizeof(value) || info->dataSize < sizeof(value) ||
            entry->offset > info->dataSize - sizeof(value))
            return 0;
        memcpy(&value, (const char *)info->pData + entry->offset, sizeof(value));
        found = true;
    }
    return value;
}

static void specialize_size(const struct size_constant constants[3],
                            const VkSpecializationInfo *info, uint32_t size[3])
{
    uint32_t product = 1;
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = specialize(constants[axis], info);
        if (__builtin_mul_overflow(product, size[axis], &product))
            product = 0;
    }
    if (product == 0)
        memset(size, 0, 3 * sizeof(*size));
}

bool spirv_summary_find(const struct spirv_summary *summary, const char *entry_point,
                        VkShaderStageFlagBits stage, const VkSpecializationInfo *specialization,
                        struct spirv_shader *shader)
{
    *shader = (struct spirv_shader){.source_file = "", .debug_name = ""};
    for (size_t i = 0; summary && entry_point && i < summary->count; i++) {
        const char *texts = (const char *)&summary->shaders[summary->count];
        const struct summarized_shader *found = &summary->shaders[i];
        if (found->stage != (uint32_t)stage || strcmp(texts + found->name, entry_point) != 0)
            continue;
        shader->source_file = texts + found->source_file;
        shader->debug_name = texts + found->debug_name;
        specialize_size(found->workgroup_size, specialization, shader->workgroup_size);
        memcpy(shader->static_counts, found->static_counts, sizeof(found->static_counts));
        return true;
    }
    return false;
}
