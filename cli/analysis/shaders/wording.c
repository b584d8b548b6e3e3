#include "cli/analysis/shaders/wording.h"

#include <ctype.h>

#include "cli/support/units.h"
#include "common/spirv/stage.h"

static void append_pipelines(struct text *out, const char *preposition, const struct shader *shader)
{
    const char *first = shader->uses.items[0].pipeline->name;
    size_t others = 0;
    for (size_t i = 1; i < shader->uses.count; i++)
        others += strcmp(shader->uses.items[i].pipeline->name,
                         shader->uses.items[i - 1].pipeline->name) != 0;
    text_format(out, " %s %s", preposition, first);
    if (others > 0)
        text_format(out, " (+%zu)", others);
}

void shader_append_phrase(struct text *out, const struct shader *shader)
{
    text_format(out, "the %s shader %s", shader_stage_name(shader->stage), shader->name);
    if (!*shader->given_name && shader->uses.count > 0 &&
        strcmp(shader->uses.items[0].pipeline->name, shader->name) != 0)
        append_pipelines(out, "of", shader);
}

void shader_append_operand(struct text *out, const struct shader_table *table,
                           const struct shader *shader)
{
    size_t namesakes = 0;
    for (size_t i = 0; i < table->shaders.count; i++)
        namesakes += strcmp(table->shaders.items[i].name, shader->name) == 0;
    const char *stage = namesakes > 1 ? shader_stage_name(shader->stage) : "";
    bool is_quoted = strchr(stage, ' ') != NULL;
    for (const char *at = shader->name; *at; at++)
        is_quoted |= !isalnum((unsigned char)*at) && !strchr("@._-+/:", *at);
    text_add(out, is_quoted ? "'" : "");
    for (const char *at = shader->name; *at; at++) {
        if (*at == '\'')
            text_add(out, "'\\''");
        else
            text_char(out, *at);
    }
    text_format(out, "%s%s%s", *stage ? ":" : "", stage, is_quoted ? "'" : "");
}

void shader_append_named_pipeline(struct text *out, const struct shader *shader)
{
    if (*shader->given_name || shader->uses.count == 0)
        return;
    const struct shader_use *use = shader->uses.items;
    if (!*use->hashed_name || !strstr(use->pipeline->name, use->hashed_name))
        append_pipelines(out, "in", shader);
}

void shader_table_append_frames(struct text *out, const struct shader_table *table)
{
    if (table->counted_frames > 0 && table->counted_frames < table->frames)
        text_format(out, "%s counted of ", units_count((double)table->counted_frames).text);
    text_format(out, "%s %s%s", units_count((double)table->frames).text,
                table->is_per_run ? "submit" : "frame", table->frames == 1 ? "" : "s");
    if (table->left_out_frames > 0)
        text_format(out, ", after %s of start-up; --skip 0 includes those",
                    units_count((double)table->left_out_frames).text);
}

void shader_append_instructions(struct text *out, double alu, double texture, double memory)
{
    double all = alu + texture + memory;
    text_format(out, "%s instruction%s (%s arithmetic, %s texture, %s memory)",
                units_count(all).text, all == 1 ? "" : "s", units_count(alu).text,
                units_count(texture).text, units_count(memory).text);
}

void shader_table_append_why_uncounted(struct text *out, const struct shader_table *table)
{
    if (!table->can_count)
        text_add(out, "The device cannot count in shaders; `vktally doctor` says what it lacks.");
    else if (table->partly_counted_frames > 0)
        text_add(out, "Only a part of each frame was counted, because the program records command "
                      "buffers ahead. Use " RUN_FOR_ONLY_SHADER_COUNTS ".");
    else
        text_add(out, "No selected frame counted shaders. To count in every frame, "
                      "use " RUN_FOR_ONLY_SHADER_COUNTS ".");
}

void shader_append_why_uncounted(struct text *out, const struct shader_table *table,
                                 const struct shader *shader)
{
    const char *reason = "";
    for (size_t i = 0; !*reason && i < shader->uses.count; i++)
        reason = shader->uses.items[i].pipeline->uncounted;
    if (*reason)
        text_format(out, "It was not counted: %s.", reason);
    else if (!table->asked_for_counts)
        text_add(out, "To count what shaders execute, and where, use " RUN_FOR_SHADER_COUNTS ".");
    else if (!table->can_count || table->counted_frames == 0)
        shader_table_append_why_uncounted(out, table);
    else
        text_add(out, "It has no counts in the selected frames.");
}

const char *pipeline_state_name(enum pipeline_state state)
{
    static const char *const names[STATE_COUNT] = {
        [STATE_BLEND] = "blend",
        [STATE_DEPTH_TEST] = "depth_test",
        [STATE_DEPTH_WRITE] = "depth_write",
        [STATE_DEPTH_COMPARE] = "depth_compare",
        [STATE_CULL_MODE] = "cull_mode",
    };
    return names[state];
}

const char *pipeline_state_value(const struct shader_pipeline *pipeline, enum pipeline_state state)
{
    /* By VkCompareOp and by VkCullModeFlags. */
    static const char *const comparisons[] = {
        "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal",
        "always"};
    static const char *const faces[] = {"none", "front", "back", "front_and_back"};
    uint32_t stored = pipeline->state[state], value = stored - STATE_FIXED;
    if (stored < STATE_FIXED)
        return stored == STATE_DYNAMIC ? "dynamic" : NULL;
    if (state == STATE_DEPTH_COMPARE)
        return value < ARRAY_LENGTH(comparisons) ? comparisons[value] : "unknown";
    if (state == STATE_CULL_MODE)
        return value < ARRAY_LENGTH(faces) ? faces[value] : "unknown";
    return value ? "on" : "off";
}

bool driver_statistic_is_of(const struct driver_statistic *statistic, const struct shader *shader)
{
    uint32_t known = 0;
    for (int stage = 0; stage < SHADER_STAGES; stage++)
        known |= shader_stage_bit(stage);
    return statistic->stages == 0 ||
           statistic->stages &
               (shader->stage == STAGE_OTHER ? ~known : shader_stage_bit(shader->stage));
}
