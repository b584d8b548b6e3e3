#include "cli/analysis/summary/shader_findings.h"

#include <errno.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/analysis/source/hottest_loop.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/support/units.h"

/* docs/reading-the-numbers.md lists these thresholds. */
#define SHARE_MIN 0.25
#define OVER_OTHERS_MIN 2.0
#define INSTRUCTIONS_MIN 100
#define LOOP_SHARE_MIN 0.25

/* A shader, and the pipelines in which no other shader costs more. */
struct suspect {
    const struct shader *shader;
    const struct shader_pipeline *slowest;
    size_t pipeline_count;
    double share; /* of the frame's GPU time, or of its instructions if there is no `slowest` */
};

/* Whether a share is far above the mean of `count` shares that add up to `total`, without it. */
static bool stands_out(double share, double total, size_t count)
{
    return share >= SHARE_MIN && share * (double)(count - 1) >= OVER_OTHERS_MIN * (total - share);
}

static bool is_long(const struct shader *shader)
{
    uint64_t invocations = shader->amounts[SHADER_INVOCATIONS];
    if (invocations > 0)
        return shader_instructions(shader) / invocations >= INSTRUCTIONS_MIN;
    return shader->static_counts[STATIC_LOOPS] > 0 ||
           shader_static_size(shader) >= INSTRUCTIONS_MIN;
}

/* The costliest shader of a pipeline, and what it executed there. */
struct leader {
    const struct shader *shader;
    uint64_t instructions;
};

static bool costs_more(struct leader leader, struct leader other)
{
    if (leader.instructions != other.instructions)
        return leader.instructions > other.instructions;
    return !other.shader || shader_static_size(leader.shader) > shader_static_size(other.shader);
}

/* Returns one for each of the table's pipelines, for memory_free(), or NULL. */
static struct leader *find_leaders(const struct shader_table *table)
{
    struct leader *leaders = memory_alloc(table->pipelines.count + 1, sizeof(*leaders));
    for (size_t i = 0; leaders && i < table->shaders.count; i++) {
        const struct shader *shader = &table->shaders.items[i];
        for (size_t j = 0; j < shader->uses.count; j++) {
            const struct shader_use *use = &shader->uses.items[j];
            struct leader candidate = {shader, use->instructions};
            if (costs_more(candidate, leaders[use->pipeline->index]))
                leaders[use->pipeline->index] = candidate;
        }
    }
    return leaders;
}

static struct suspect suspect_by_time(const struct shader *shader, const struct leader *leaders,
                                      double frame_time)
{
    struct suspect suspect = {.shader = shader};
    const char *counted_name = NULL; /* pipelines of one name have one time */
    for (size_t i = 0; i < shader->uses.count; i++) {
        const struct shader_pipeline *pipeline = shader->uses.items[i].pipeline;
        if (leaders[pipeline->index].shader != shader || isnan(pipeline->time) ||
            (counted_name && strcmp(counted_name, pipeline->name) == 0))
            continue;
        counted_name = pipeline->name;
        suspect.slowest = suspect.slowest ? suspect.slowest : pipeline;
        suspect.pipeline_count++;
        suspect.share += pipeline->time / frame_time;
    }
    return suspect;
}

/* The result has no shader if none stands out. */
static struct suspect find_by_time(const struct summary *summary, struct text *text)
{
    const struct shader_table *table = summary->shaders;
    struct leader *leaders = find_leaders(table);
    if (!leaders)
        text->error = ENOMEM;
    double frame_time =
        summary->paths.items[SUMMARY_ROOT].stats.by_column[summary->time_column].mean;
    struct suspect worst = {0};
    double total = 0;
    size_t count = 0;
    for (size_t i = 0; leaders && i < table->shaders.count; i++) {
        struct suspect suspect = suspect_by_time(&table->shaders.items[i], leaders, frame_time);
        total += suspect.share;
        count += suspect.slowest != NULL;
        worst = suspect.share > worst.share ? suspect : worst;
    }
    memory_free(leaders);
    return worst.shader && stands_out(worst.share, total, count) ? worst : (struct suspect){0};
}

/* Where the costliest shader has a time, that decides instead. */
static struct suspect find_by_instructions(const struct shader_table *table)
{
    if (table->cost != COST_INSTRUCTIONS || !isnan(table->shaders.items[0].time))
        return (struct suspect){0};
    size_t count = 0;
    for (size_t i = 0; i < table->shaders.count; i++)
        count += shader_instructions(&table->shaders.items[i]) > 0;
    double share = (double)shader_instructions(table->shaders.items) / (double)table->instructions;
    return (struct suspect){.shader = stands_out(share, 1, count) ? table->shaders.items : NULL,
                            .share = share};
}

static struct number_text whole_percent(double share)
{
    struct number_text number;
    /* Only all of it is 100%. */
    snprintf(number.text, sizeof(number.text), "%.0f%%",
             fmin(round(100 * share), share < 1 ? 99 : 100));
    return number;
}

static void add_subject(struct text *text, const struct summary *summary,
                        const struct suspect *suspect)
{
    const struct shader *shader = suspect->shader;
    const char *whole = !summary->shaders->is_per_run      ? "frame"
                        : summary->shape.warmup_frames > 0 ? "steady run"
                                                           : "run";
    if (!suspect->slowest) {
        size_t start = text->length;
        shader_append_phrase(text, shader);
        if (!text->error)
            text->bytes[start] = 'T';
        text_format(text, " executes %s of the %s's %sinstructions: it",
                    whole_percent(suspect->share).text, whole,
                    summary->paths.items[SUMMARY_ROOT].stats.flags & SCOPE_UNCOUNTED_SHADER
                        ? "counted "
                        : "");
        return;
    }
    text_add(text, suspect->slowest->name);
    if (suspect->pipeline_count > 1) {
        text_add(text, " and ");
        sentence_add_count(text, suspect->pipeline_count - 1, "more pipeline");
    }
    text_format(text, " %s %s of the %s: %s %s shader", suspect->pipeline_count > 1 ? "are" : "is",
                whole_percent(suspect->share).text, whole,
                suspect->pipeline_count > 1 ? "their" : "its", shader_stage_name(shader->stage));
}

static void add_counts(struct text *text, const struct shader *shader)
{
    const uint64_t *amounts = shader->amounts;
    double invocations = (double)amounts[SHADER_INVOCATIONS];
    /* Arithmetic alone tells the story, unless the others together are as many. */
    bool is_arithmetic = amounts[SHADER_ALU] > amounts[SHADER_TEXTURE] + amounts[SHADER_MEMORY];
    double alu = round((double)amounts[SHADER_ALU] / invocations);
    text_add(text, " runs ");
    if (is_arithmetic)
        text_format(text, "%s arithmetic instructions", units_count(alu).text);
    else
        shader_append_instructions(text, alu, round((double)amounts[SHADER_TEXTURE] / invocations),
                                   round((double)amounts[SHADER_MEMORY] / invocations));
    text_format(text, " for each %s",
                shader->stage == STAGE_FRAGMENT ? "fragment"
                : shader->stage == STAGE_VERTEX ? "vertex"
                                                : "invocation");
    struct hottest_loop loop;
    double share = !hottest_loop_find(shader, &loop) ? 0
                   : is_arithmetic                   ? loop.alu_share
                                                     : loop.share;
    if (share >= LOOP_SHARE_MIN)
        text_format(text, ", %s%s of them in the loop at %s",
                    loop.is_lower_bound ? "at least " : "", whole_percent(share).text,
                    loop.location);
    text_char(text, '.');
}

static void add_finding(struct summary *summary, const struct suspect *suspect, double frame_stake,
                        struct text *text)
{
    const struct shader *shader = suspect->shader;
    if (!shader || !is_long(shader))
        return;
    add_subject(text, summary, suspect);
    if (shader->amounts[SHADER_INVOCATIONS] > 0) {
        add_counts(text, shader);
        if (shader->code) {
            text_add(text, " `vktally annotate FILE ");
            shader_append_operand(text, summary->shaders, shader);
            text_add(text, "` shows its lines.");
        }
    } else {
        text_add(text, " has ");
        sentence_add_count(text, shader_static_size(shader), "instruction");
        text_add(text, " and ");
        sentence_add_count(text, shader->static_counts[STATIC_LOOPS], "loop");
        text_add(text, ". ");
        shader_append_why_uncounted(text, summary->shaders, shader);
    }
    struct summary_note finding = {.topic = "costly_shader",
                                   .path = SUMMARY_NONE,
                                   .shader = shader,
                                   .stake = suspect->slowest ? suspect->share * frame_stake : NAN};
    sentence_to_finding(summary, finding, text);
}

void shader_findings_add(struct summary *summary, double frame_stake, struct text *text)
{
    /* A shader's counts are those of the whole frame, whatever --path selects. */
    if (summary->from_baseline || !summary->paths.items[SUMMARY_ROOT].selected ||
        summary->shaders->shaders.count == 0)
        return;
    struct suspect by_time = find_by_time(summary, text);
    struct suspect by_instructions = find_by_instructions(summary->shaders);
    add_finding(summary, &by_time, frame_stake, text);
    add_finding(summary, &by_instructions, frame_stake, text);
}
