#include "cli/analysis/shaders/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/model/events.h"
#include "common/os/path.h"
#include "common/util/pattern.h"

void shader_table_destroy(struct shader_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->shaders.count; i++)
        array_finish(&table->shaders.items[i].uses);
    array_finish(&table->shaders);
    array_finish(&table->pipelines);
    arena_finish(&table->arena);
    memory_free(table);
}

const char *shader_stage_name(enum shader_stage stage)
{
    static const char *const names[] = {
        [STAGE_VERTEX] = "vertex",
        [STAGE_TESSELLATION_CONTROL] = "tessellation control",
        [STAGE_TESSELLATION_EVALUATION] = "tessellation evaluation",
        [STAGE_GEOMETRY] = "geometry",
        [STAGE_TASK] = "task",
        [STAGE_MESH] = "mesh",
        [STAGE_FRAGMENT] = "fragment",
        [STAGE_COMPUTE] = "compute",
        [STAGE_OTHER] = "other",
    };
    return names[stage];
}

const char *shader_amount_name(enum shader_amount amount)
{
    static const char *const names[SHADER_AMOUNT_COUNT] = {
        [SHADER_INVOCATIONS] = "invocations",
        [SHADER_ALU] = "alu_instructions",
        [SHADER_TEXTURE] = "texture_instructions",
        [SHADER_MEMORY] = "memory_instructions",
        [SHADER_DISCARDS] = "discards",
        [SHADER_LOADED_BYTES] = "loaded_bytes",
        [SHADER_STORED_BYTES] = "stored_bytes",
        [SHADER_ACTIVE_LANES] = "active_lanes",
        [SHADER_ISSUED_LANES] = "issued_lanes",
    };
    return names[amount];
}

const char *static_count_name(enum static_count count)
{
    static const char *const names[STATIC_COUNT] = {
        [STATIC_ALU] = "static_alu",
        [STATIC_TEXTURE] = "static_texture",
        [STATIC_MEMORY] = "static_memory",
        [STATIC_LOOPS] = "static_loops",
    };
    return names[count];
}

uint64_t shader_instructions(const struct shader *shader)
{
    const uint64_t *amounts = shader->amounts;
    return amounts[SHADER_ALU] + amounts[SHADER_TEXTURE] + amounts[SHADER_MEMORY];
}

uint64_t shader_static_size(const struct shader *shader)
{
    const uint32_t *counts = shader->static_counts;
    return (uint64_t)counts[STATIC_ALU] + counts[STATIC_TEXTURE] + counts[STATIC_MEMORY];
}

bool shader_is_counted(const struct shader_table *table, const struct shader *shader)
{
    bool never_ran = shader->span_count > 0 && !(shader->flags & SCOPE_FLAGS_REASONS);
    return table->counted_frames > 0 && (shader->frames > 0 || never_ran);
}

bool shader_may_have_run(const struct shader_table *table, const struct shader *shader)
{
    return shader->frames > 0 || !shader_is_counted(table, shader);
}

void shader_append_title(struct text *out, const struct shader *shader)
{
    text_format(out, "%s (%s)", shader->name, shader_stage_name(shader->stage));
}

/* Orders by falling time, with an absent one last. */
static int compare_times(double left, double right)
{
    return (fmax(left, -1) < fmax(right, -1)) - (fmax(left, -1) > fmax(right, -1));
}

static int compare_uses(const void *left_use, const void *right_use)
{
    const struct shader_pipeline *left = ((const struct shader_use *)left_use)->pipeline;
    const struct shader_pipeline *right = ((const struct shader_use *)right_use)->pipeline;
    int order = compare_times(left->time, right->time);
    order = order ? order : strcmp(left->name, right->name);
    return order ? order : memcmp(left->state, right->state, sizeof(left->state));
}

static int compare_shaders(const void *left_shader, const void *right_shader)
{
    const struct shader *left = left_shader, *right = right_shader;
    if (shader_instructions(left) != shader_instructions(right))
        return shader_instructions(left) > shader_instructions(right) ? -1 : 1;
    if (compare_times(left->time, right->time) != 0)
        return compare_times(left->time, right->time);
    if (shader_static_size(left) != shader_static_size(right))
        return shader_static_size(left) > shader_static_size(right) ? -1 : 1;
    int order = strcmp(left->name, right->name);
    return order ? order : (int)left->stage - (int)right->stage;
}

/* The uses are sorted. Pipelines of one name stand side by side, and each has the time of all. */
static double time_of_uses(const struct shader *shader)
{
    const struct shader_use *uses = shader->uses.items;
    double time = NAN;
    for (size_t i = 0; i < shader->uses.count && !isnan(uses[i].pipeline->time); i++) {
        if (i == 0)
            time = uses[i].pipeline->time;
        else if (strcmp(uses[i].pipeline->name, uses[i - 1].pipeline->name) != 0)
            time += uses[i].pipeline->time;
    }
    return time;
}

void shader_table_sort(struct shader_table *table)
{
    bool has_times = false;
    table->instructions = 0;
    for (size_t i = 0; i < table->shaders.count; i++) {
        struct shader *shader = &table->shaders.items[i];
        if (shader->uses.count > 1)
            qsort(shader->uses.items, shader->uses.count, sizeof(struct shader_use), compare_uses);
        shader->time = time_of_uses(shader);
        has_times |= !isnan(shader->time);
        table->instructions += shader_instructions(shader);
    }
    table->cost = table->instructions > 0 ? COST_INSTRUCTIONS
                  : has_times             ? COST_TIME
                                          : COST_STATIC_SIZE;
    if (table->shaders.count > 1)
        qsort(table->shaders.items, table->shaders.count, sizeof(struct shader), compare_shaders);
}

static bool name_matches(const char *pattern, const char *name)
{
    return *name && (strcmp(pattern, name) == 0 || pattern_matches(pattern, name));
}

static bool matches_own_name(const struct shader *shader, const char *pattern)
{
    char hash[sizeof("1c9a04f2")];
    snprintf(hash, sizeof(hash), "%08" PRIx32, shader->module_hash);
    bool matches = name_matches(pattern, shader->name) || name_matches(pattern, hash) ||
                   name_matches(pattern, shader->given_name) ||
                   name_matches(pattern, shader->source_file) ||
                   name_matches(pattern, os_path_file_name(shader->source_file));
    for (size_t i = 0; !matches && i < shader->uses.count; i++) {
        const char *hashed_name = shader->uses.items[i].hashed_name;
        const char *at = strrchr(hashed_name, '@');
        matches = name_matches(pattern, hashed_name) || (at && name_matches(pattern, at + 1));
    }
    return matches;
}

static bool matches_any_name(const struct shader *shader, const char *pattern)
{
    bool matches = matches_own_name(shader, pattern);
    for (size_t i = 0; !matches && i < shader->uses.count; i++) {
        const struct shader_pipeline *pipeline = shader->uses.items[i].pipeline;
        matches =
            name_matches(pattern, pipeline->name) || name_matches(pattern, pipeline->exact_name);
    }
    return matches;
}

bool shader_matches(const struct shader *shader, const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon - text > SCOPE_NAME_MAX ||
        strcasecmp(colon + 1, shader_stage_name(shader->stage)) != 0)
        return matches_any_name(shader, text);
    char pattern[SCOPE_NAME_MAX + 1];
    snprintf(pattern, sizeof(pattern), "%.*s", (int)(colon - text), text);
    return colon == text || matches_any_name(shader, pattern);
}
