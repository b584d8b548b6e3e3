#include "cli/analysis/summary/shader_times.h"

#include "common/util/hash_index.h"

void shader_pipeline_group_name(const struct summary *summary,
                                const struct shader_pipeline *pipeline,
                                const struct renames *renames, char name[SCOPE_NAME_MAX + 1])
{
    bool is_merged = summary->names == NAMES_MERGED;
    snprintf(name, SCOPE_NAME_MAX + 1, "%s", is_merged ? pipeline->name : pipeline->exact_name);
    if (is_merged)
        renames_apply(renames, name);
}

static uint32_t find_group(const struct summary *summary, const struct hash_index *index,
                           const struct shader_pipeline *pipeline, const struct renames *renames)
{
    char name[SCOPE_NAME_MAX + 1];
    shader_pipeline_group_name(summary, pipeline, renames, name);
    uint32_t probe = 0, group;
    while ((group = hash_index_next(index, hash_name(0, name), &probe)) != HASH_INDEX_NONE &&
           strcmp(summary->pipelines.list.items[group].name, name) != 0) {
    }
    return group;
}

bool shader_times_set(const struct summary *summary, const struct renames *renames)
{
    const __auto_type groups = &summary->pipelines.list;
    const __auto_type pipelines = &summary->shaders->pipelines;
    if (pipelines->count == 0 || groups->count == 0)
        return true;
    struct hash_index index = {0};
    /* An exact name, or a rule of --rename, may join pipelines. No single one then has a time. */
    struct group_use {
        const char *name;
        bool is_shared;
    } *uses = memory_alloc(groups->count, sizeof(*uses));
    bool ok = uses != NULL;
    for (uint32_t i = 0; ok && i < groups->count; i++)
        ok = hash_index_add(&index, hash_name(0, groups->items[i].name), i);

    for (size_t i = 0; ok && i < pipelines->count; i++) {
        const char *name = pipelines->items[i]->name;
        uint32_t group = find_group(summary, &index, pipelines->items[i], renames);
        if (group != HASH_INDEX_NONE) {
            uses[group].is_shared |= uses[group].name && strcmp(uses[group].name, name) != 0;
            uses[group].name = name;
        }
    }
    double frame_time =
        summary->paths.items[SUMMARY_ROOT].stats.by_column[summary->time_column].mean;
    /* A table without the warm-up has no time for a pipeline that may have run only then. */
    uint64_t warmup_frames = summary_frames(summary) - summary->shaders->frames;
    for (size_t i = 0; ok && i < pipelines->count; i++) {
        uint32_t group = find_group(summary, &index, pipelines->items[i], renames);
        if (group != HASH_INDEX_NONE && !uses[group].is_shared &&
            groups->items[group].stats.frames > warmup_frames)
            pipelines->items[i]->time = groups->items[group].stats.share * frame_time;
    }
    memory_free(uses);
    hash_index_finish(&index);
    return ok;
}
