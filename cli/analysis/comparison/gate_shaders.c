#include "cli/analysis/comparison/gate_shaders.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/support/units.h"
#include "common/counters/shipped.h"
#include "common/util/hash_index.h"

/* Shaders are named until they account for this share of the growth. */
#define EXPLAINED_SHARE 0.9
#define NAMED_MAX 3

/* The counter itself, or else the first shader counter of its formula; or NULL. */
static const struct counter *shader_counter_of(const struct summary *run,
                                               const struct counter *counter)
{
    for (uint32_t i = 0; i < (counter->formula ? counter->formula->input_count : 1); i++) {
        const struct counter *input =
            counter->formula ? catalog_at(run->catalog, counter->formula->inputs[i]) : counter;
        if (input->definition.source == SOURCE_SHADER)
            return input;
    }
    return NULL;
}

static bool index_pipelines(struct hash_index *index, const struct summary *run,
                            const struct summary_path *path)
{
    bool ok = !path->pipeline || hash_index_add(index, hash_name(0, path->pipeline), 0);
    for (uint32_t child = path->first_child; ok && child != SUMMARY_NONE;
         child = run->paths.items[child].next_sibling)
        ok = index_pipelines(index, run, &run->paths.items[child]);
    return ok;
}

static bool is_used_by(const struct shader *shader, const struct hash_index *pipelines)
{
    bool is_used = false;
    for (size_t i = 0; !is_used && i < shader->uses.count; i++) {
        const struct shader_pipeline *pipeline = shader->uses.items[i].pipeline;
        const char *names[] = {pipeline->name, pipeline->exact_name};
        for (size_t j = 0; j < ARRAY_LENGTH(names); j++)
            is_used |= hash_index_next(pipelines, hash_name(0, names[j]), &(uint32_t){0}) !=
                       HASH_INDEX_NONE;
    }
    return is_used;
}

static double growth_of(const struct gate_shader *shader)
{
    return shader->values[SIDE_NEW] - shader->values[SIDE_BASE];
}

static int compare_growth(const void *left_shader, const void *right_shader)
{
    const struct gate_shader *left = left_shader, *right = right_shader;
    if (growth_of(left) != growth_of(right))
        return growth_of(left) > growth_of(right) ? -1 : 1;
    return left->pair.shaders[SIDE_NEW] < right->pair.shaders[SIDE_NEW] ? -1 : 1;
}

/* Where the failed path has rows for all its pipelines, only their shaders can be the cause. */
static bool list_grown(struct gate_shaders *grown, const struct comparison *comparison,
                       uint32_t node, uint32_t counter)
{
    const struct summary *run = comparison->runs[SIDE_NEW];
    const struct summary_path *path = comparison_path(comparison, node, SIDE_NEW);
    struct shader_pairs pairs = {0};
    struct hash_index pipelines = {0};
    bool knows_pipelines = path && node != SUMMARY_ROOT && run->renames.count == 0 &&
                           (path->pipeline || (run->detail == DETAIL_DRAW && run->draw_share >= 1));
    bool ok = shader_pairs_find_changed(&pairs, comparison, shipped_is_issued_lanes(counter)) &&
              (!knows_pipelines || index_pipelines(&pipelines, run, path));
    for (size_t i = 0; ok && i < pairs.list.count; i++) {
        const struct shader_pair *pair = &pairs.list.items[i];
        struct gate_shader shader = {*pair,
                                     {shader_pair_value(pair, SIDE_BASE, counter),
                                      shader_pair_value(pair, SIDE_NEW, counter)}};
        if (growth_of(&shader) > 0 &&
            (pipelines.count == 0 || is_used_by(pair->shaders[SIDE_NEW], &pipelines)))
            ok = array_push(&grown->list, shader);
    }
    hash_index_finish(&pipelines);
    array_finish(&pairs.list);
    return ok;
}

/* Keeps the first shaders, and returns how many others grew. */
static size_t keep_largest(struct gate_shaders *grown)
{
    struct gate_shader *shaders = grown->list.items;
    size_t count = grown->list.count, kept = 0;
    if (count > 1)
        qsort(shaders, count, sizeof(*shaders), compare_growth);
    double total = 0, explained = 0;
    for (size_t i = 0; i < count; i++)
        total += growth_of(&shaders[i]);
    while (kept < count && kept < NAMED_MAX && explained < EXPLAINED_SHARE * total)
        explained += growth_of(&shaders[kept++]);
    grown->list.count = kept;
    return count - kept;
}

static void describe_shader(struct text *message, const struct gate_shader *shader,
                            enum counter_unit unit)
{
    const struct shader *base = shader->pair.shaders[SIDE_BASE];
    shader_append_phrase(message, shader->pair.shaders[SIDE_NEW]);
    if (shader_pair_has_other_code(&shader->pair))
        text_add(message, ", whose code changed,");
    if (base)
        text_format(message, " went from %s to", units_value(shader->values[SIDE_BASE], unit).text);
    else
        text_add(message, " appeared with");
    text_format(message, " %s", units_value(shader->values[SIDE_NEW], unit).text);
}

void gate_shaders_explain(struct gate_shaders *shaders, const struct comparison *comparison,
                          uint32_t node, const struct counter *gated, struct text *message)
{
    const struct counter *counter = shader_counter_of(comparison->runs[SIDE_NEW], gated);
    if (!counter)
        return;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary *run = comparison->runs[side];
        if (run->from_baseline && !run->has_parts) {
            text_format(message, ". To learn which shader grew, store %s with `vktally baseline`",
                        side_name(side));
            return;
        }
    }
    if (!list_grown(shaders, comparison, node, counter->index))
        message->error = ENOMEM;
    size_t others = keep_largest(shaders);
    if (shaders->list.count == 0)
        return;
    text_add(message, ". By shader");
    if (counter != gated)
        text_format(message, ", in %s", counter->definition.name);
    if (node != SUMMARY_ROOT)
        text_format(message, ", over the whole %s", comparison->rules.per_run ? "run" : "frame");
    for (size_t i = 0; i < shaders->list.count; i++) {
        text_add(message, i == 0 ? ": " : "; ");
        describe_shader(message, &shaders->list.items[i], counter->definition.unit);
    }
    if (others > 0) {
        text_add(message, "; ");
        sentence_add_count(message, others, "other");
        text_add(message, " grew less");
    }
}
