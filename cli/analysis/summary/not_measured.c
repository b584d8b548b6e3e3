#include "cli/analysis/summary/not_measured.h"

#include <errno.h>

#include "cli/analysis/summary/memory_findings.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/support/units.h"
#include "common/counters/counter_list.h"
#include "common/counters/shipped.h"
#include "common/model/kinds.h"

#define LISTED_PATHS_MAX 3

static void add_note(struct summary *summary, const char *topic, uint32_t path, struct text *text)
{
    if (!array_push(&summary->not_measured, sentence_to_note(summary, topic, path, text)))
        text->error = ENOMEM;
}

/* Adds the note "<before><count> <noun>s<after>", unless the count is 0. */
static void note_count(struct summary *summary, const char *topic, const char *before,
                       uint64_t count, const char *noun, const char *after, struct text *text)
{
    if (count == 0)
        return;
    text_add(text, before);
    sentence_add_count(text, count, noun);
    text_add(text, after);
    add_note(summary, topic, SUMMARY_NONE, text);
}

static void note_losses(struct summary *summary, struct text *text)
{
    if (summary->damage) {
        text_format(text, "The end of the run is missing: %s.", summary->damage);
        add_note(summary, "not_whole", SUMMARY_NONE, text);
    }
    if (summary->dropped) {
        text_add(text,
                 "Some samples were dropped because the layer ran out of memory or query slots.");
        add_note(summary, "dropped_samples", SUMMARY_NONE, text);
    }
    note_count(summary, "incomplete_frames", "The statistics leave out ",
               summary->incomplete_frames, "frame", " that the capture holds only in part.", text);
    if (summary->unended_frame) {
        text_add(text, "The statistics per frame leave out the work that was submitted after the "
                       "last frame ended.");
        add_note(summary, "unended_frame", SUMMARY_NONE, text);
    }
    note_count(summary, "host_image_copies", "The program copied images on the CPU in ",
               summary->has_calls ? 0 : summary->cost.host_image_copies, "call",
               " of VK_EXT_host_image_copy. Those transfers are in no row.", text);
    note_count(summary, "path_limit", "There are too many different paths, so there is no row for ",
               summary->unlisted_scopes, "scope",
               ". Their parents still include them. --rename can merge names that keep changing.",
               text);
    note_count(summary, "pipeline_limit",
               "There are too many different pipelines or names, so their totals leave out ",
               summary->ungrouped_scopes, "scope", ".", text);
    note_count(summary, "call_limit", "The table of calls has too many rows, and leaves out ",
               summary->uncounted_calls, "call", ".", text);
}

static void note_budget(struct summary *summary, struct text *text)
{
    if (!summary->has_budget)
        return;
    text_add(text,
             "Statistics and totals cover only what the budget sampled, and may lack rare work.");
    add_note(summary, "budget", SUMMARY_NONE, text);
}

static void note_windows(struct summary *summary, struct text *text)
{
    if (summary->window_count < 2 || summary->window == 0)
        return;
    text_format(text,
                "The program has %u windows. A frame ends when window %u presents, and holds the "
                "work for all of them; --frame-end present:%u goes by another.",
                summary->window_count, summary->window, summary->window == 1 ? 2U : 1U);
    add_note(summary, "windows", SUMMARY_NONE, text);
}

/* It is false if the summary cannot tell, because something could hide the labels. */
static bool lacks_labels(const struct summary *summary)
{
    if (summary->detail == DETAIL_SUBMIT || summary->renames.count > 0 ||
        summary->unlisted_scopes > 0 || summary->leaked_label || summary->reached_label_limit)
        return false;
    for (size_t i = 0; i < summary->paths.count; i++) {
        const struct summary_path *path = &summary->paths.items[i];
        if (path->kind == SCOPE_LABEL || path->kind == SCOPE_SAMPLE || path->pruned)
            return false;
    }
    return summary->paths.count > 1;
}

static void note_labels(struct summary *summary, struct text *text)
{
    if (lacks_labels(summary)) {
        text_add(text, "These frames have no debug labels, which would name the parts of the work. "
                       "Most engines can turn labels on: see docs/recipes.md.");
        add_note(summary, "no_labels", SUMMARY_NONE, text);
    }
    if (summary->leaked_label) {
        text_format(text,
                    "The program begins the label \"%s\" again and again without ending it. Each "
                    "is shown only in the frame in which it began.",
                    summary->leaked_label);
        add_note(summary, "leaked_label", SUMMARY_NONE, text);
    }
    if (summary->reached_label_limit) {
        text_format(text,
                    "%d labels were open at once, which is the limit. Labels inside those were not "
                    "recorded, and their work has rows without them.",
                    SCOPE_LABEL_DEPTH_MAX);
        add_note(summary, "label_limit", SUMMARY_NONE, text);
    }
}

/* Adds a counter to a list of names. The group `shader`, if the run asked for it, is named once. */
static void list_counter(struct text *text, const struct summary *summary,
                         const struct counter *counter)
{
    const char *name = counter->definition.name, *group = counter_group_name(GROUP_SHADER);
    if (counter->definition.group == GROUP_SHADER &&
        counter_list_contains(summary->catalog, summary_setting(summary, "counters"), group)) {
        if (counter->index != SHIPPED_FIRST_SHADER)
            return;
        name = "the group shader";
    }
    text_format(text, "%s%s", text->length ? ", " : "", name);
}

static void note_counters(struct summary *summary, struct text *text)
{
    for (size_t i = 0; i < summary->columns.count; i++) {
        const struct summary_column *column = &summary->columns.items[i];
        /* Many devices lack mesh shaders and few programs use them, so a note would be noise. */
        bool mesh = column->counter->index == BUILTIN_TASK_INVOCATIONS ||
                    column->counter->index == BUILTIN_MESH_INVOCATIONS;
        if (column->requested && !column->collected && !mesh)
            list_counter(text, summary, column->counter);
    }
    if (text->length > 0) {
        text_add(text, ": not supported by the device, or derived from counters that the run did "
                       "not collect.");
        add_note(summary, "not_collected", SUMMARY_NONE, text);
    }
    if (!summary->columns.items[summary->time_column].requested) {
        text_add(text, "GPU time was not measured: add time to the --counters of the run.");
        add_note(summary, "not_requested", SUMMARY_NONE, text);
    }
}

static bool has_statistics(const struct summary *summary)
{
    bool found = false;
    for (uint32_t i = 0; i < summary->measured_count; i++) {
        const struct summary_column *column = &summary->columns.items[i];
        found |= column->collected && column->counter->definition.source == SOURCE_STATISTICS;
    }
    return found;
}

static void note_device(struct summary *summary, struct text *text)
{
    if (summary_is_partial(summary)) {
        text_add(text, "The frames' GPU time and busy share leave out the work on queues without "
                       "timestamps, so they are lower bounds, and formulas that use them are "
                       "absent (partial).");
        add_note(summary, "partial", SUMMARY_NONE, text);
    }
    if (summary->counts_vary && has_statistics(summary)) {
        text_add(text, "This driver adds up a render pass's statistics once for each tile, and "
                       "chooses the tiling as it runs, so the same work can give other counts. "
                       "With TU_DEBUG=sysmem it uses no tiles, which changes the times.");
        add_note(summary, "counts_vary", SUMMARY_NONE, text);
    }
}

static void note_detail(struct summary *summary, struct text *text)
{
    const struct stats *frame = &summary->paths.items[SUMMARY_ROOT].stats;
    if (summary->detail == DETAIL_SUBMIT) {
        text_add(text, "Labels, render passes and pipelines were not measured: run with --detail "
                       "pass or --detail draw.");
    } else if (summary->detail == DETAIL_PASS && summary_mean(summary, frame, COUNTER_DRAWS) > 0) {
        text_add(text,
                 "Individual draws and their pipelines were not measured: run with --detail draw.");
    } else if (summary->draw_share < 1) {
        uint64_t unsampled = 0;
        for (size_t i = 0; i < summary->paths.count; i++) {
            const struct summary_path *path = &summary->paths.items[i];
            unsampled += path->has_unseen_commands ||
                         (path->commands_unsampled_frames > 0 &&
                          path->commands_unsampled_frames == path->stats.frames);
        }
        text_add(text, "Draws were measured in only some frames (draw_share is ");
        text_exact(text, summary->draw_share);
        text_add(
            text,
            "). A draw's statistics come from the frames that sampled it, and are estimates (~).");
        if (unsampled > 0) {
            text_add(text, " The individual commands of ");
            sentence_add_count(text, unsampled, "path");
            text_add(text, " were never sampled, so the pipeline totals may lack them.");
        }
    }
    if (text->length > 0)
        add_note(summary, "detail", SUMMARY_NONE, text);
}

/*
 * Whether the path has the scope flag. A `flag` of 0 asks instead whether it has frames whose
 * counter passes could not be joined.
 */
static bool is_affected(const struct summary_path *path, uint32_t flag)
{
    return flag ? path->stats.flags & flag : path->unmatched_frames > 0;
}

static bool is_deepest_affected(const struct summary *summary, uint32_t index, uint32_t flag)
{
    const struct summary_path *paths = summary->paths.items;
    if (!is_affected(&paths[index], flag) || !(paths[index].selected || index == SUMMARY_ROOT))
        return false;
    for (uint32_t child = paths[index].first_child; child != SUMMARY_NONE;
         child = paths[child].next_sibling) {
        if (is_affected(&paths[child], flag))
            return false;
    }
    return true;
}

/* Appends "In A, B" for the deepest affected paths. Returns the first, or SUMMARY_NONE. */
static uint32_t list_affected_paths(const struct summary *summary, uint32_t flag, struct text *text)
{
    uint32_t first = SUMMARY_NONE;
    uint64_t count = 0;
    for (uint32_t index = 0; index < summary->paths.count; index++) {
        const struct summary_path *path = &summary->paths.items[index];
        if (!is_deepest_affected(summary, index, flag) || count++ >= LISTED_PATHS_MAX)
            continue;
        first = count == 1 ? index : first;
        text_add(text, count == 1 ? "In " : ", ");
        sentence_add_path(text, summary, index);
        if (!flag) {
            text_format(text, " (%s of ", units_count((double)path->unmatched_frames).text);
            sentence_add_count(text, path->stats.frames, "frame");
            text_char(text, ')');
        }
    }
    if (count > LISTED_PATHS_MAX) {
        text_add(text, " and ");
        sentence_add_count(text, count - LISTED_PATHS_MAX, "more path");
    }
    return first;
}

static void note_flags(struct summary *summary, struct text *text)
{
    uint32_t of_calls = summary->calls_only_flags;
    for (size_t i = 0; i < summary->calls.list.count; i++)
        of_calls |= summary->calls.list.items[i].stats.flags & SCOPE_SHARED_SHADER;
    uint32_t seen = of_calls;
    for (size_t i = 0; i < summary->paths.count; i++)
        seen |= summary->paths.items[i].stats.flags;
    seen &= (SCOPE_FLAGS_REASONS & ~(uint32_t)SCOPE_OTHER_PASS) | SCOPE_CONDITIONAL |
            SCOPE_HIDDEN_FRAGMENTS;
    for (unsigned bit = 0; bit < SCOPE_FLAG_COUNT; bit++) {
        uint32_t flag = seen & UINT32_C(1) << bit;
        if (!flag)
            continue;
        uint32_t path = list_affected_paths(summary, flag, text);
        if (path == SUMMARY_NONE && (of_calls & flag))
            text_add(text, "In work that only the figures per call include");
        if (text->length > 0) {
            text_format(text, ": %s (%s).", scope_flag_explanation(bit), scope_flag_name(bit));
            add_note(summary, scope_flag_name(bit), path, text);
        }
    }
}

/*
 * Whether the counter has no value because its counter pass never ran. Values that were collected,
 * but left out because the frames differ in structure, get a note of their own.
 */
static bool counter_pass_never_ran(const struct summary *summary, uint32_t column)
{
    const struct summary_column *own = &summary->columns.items[column];
    bool was_deferred = false;
    for (size_t i = 0; own->collected && i < summary->paths.count; i++) {
        const struct summary_path *path = &summary->paths.items[i];
        if (!(path->stats.flags & SCOPE_OTHER_PASS))
            continue;
        if (path->stats.by_column[column].frames > 0 || path->unmatched_frames > 0)
            return false;
        was_deferred = true;
    }
    return was_deferred;
}

static void note_counter_passes(struct summary *summary, struct text *text)
{
    if (summary->pass_count < 2)
        return;
    /* That shaders have a pass to themselves is no shortcoming, and a report's head says it. */
    if (summary->pass_count > 2 || !summary_counts_shaders(summary)) {
        text_format(text,
                    "The counters need %u counter passes, so each frame measures only some of "
                    "them. The results are joined by path (other_pass).",
                    summary->pass_count);
        add_note(summary, "other_pass", SUMMARY_NONE, text);
    }
    for (uint32_t i = 0; i < summary->measured_count; i++) {
        if (counter_pass_never_ran(summary, i))
            list_counter(text, summary, summary->columns.items[i].counter);
    }
    if (text->length > 0) {
        text_add(text,
                 ": the counter pass never ran. The layer moves to the next counter pass only when "
                 "a command buffer is re-recorded; ask for fewer counters in one run.");
        add_note(summary, "pass_not_run", SUMMARY_NONE, text);
    }
    uint32_t path = list_affected_paths(summary, 0, text);
    if (path != SUMMARY_NONE) {
        text_add(text, ": the recorded work differs between counter passes, so ");
        text_add(text, summary_counts_shaders(summary)
                           ? "the shader counts and the other counters are from different work."
                           : "the counters that are spread over several counter passes leave those "
                             "frames out.");
        add_note(summary, "passes_differ", path, text);
    }
}

static void note_estimates(struct summary *summary, struct text *text)
{
    uint64_t count = 0;
    for (size_t i = 0; i < summary->paths.count; i++)
        count += summary->paths.items[i].stats.time.estimated;
    if (count == 0)
        return;
    text_add(text, "The median and p95 of ");
    sentence_add_count(text, count, "path");
    text_add(text, " are estimated from evenly spaced frames. Means and counts are exact.");
    add_note(summary, "estimated", SUMMARY_NONE, text);
}

static void note_divided_times(struct summary *summary, struct text *text)
{
    uint64_t count = 0;
    for (size_t i = 0; i < summary->calls.list.count; i++)
        count += summary->calls.list.items[i].stats.time.is_divided;
    if (count == 0)
        return;
    text_add(text, "In ");
    sentence_add_count(text, count, "row");
    text_format(text,
                ", calls that followed each other were timed together, so the median, minimum and "
                "maximum are estimates (~). Run %s to time each call.",
                summary->detail == DETAIL_DRAW ? "without a draw_share" : "with --detail draw");
    add_note(summary, "divided_times", SUMMARY_NONE, text);
}

static bool has_short_row(const struct summary_groups *groups)
{
    bool found = false;
    for (size_t i = 0; i < groups->list.count; i++)
        found |= stats_is_too_short(&groups->list.items[i].stats);
    return found;
}

static void note_short_times(struct summary *summary, struct text *text)
{
    bool found = has_short_row(&summary->pipelines) || has_short_row(&summary->calls) ||
                 has_short_row(&summary->kinds) || has_short_row(&summary->named);
    for (size_t i = 0; i < summary->paths.count; i++)
        found |= stats_is_too_short(&summary->paths.items[i].stats);
    if (!found)
        return;
    text_format(text,
                "A time marked ? is mostly from scopes under %d us, too short to be trusted: much "
                "of it may be the cost of measuring.",
                SHORT_SCOPE_NS / 1000);
    add_note(summary, "too_short", SUMMARY_NONE, text);
}

static void note_grids(struct summary *summary, struct text *text)
{
    note_count(summary, "mixed_grids", "The rows marked [mixed] hold ", summary->mixed_grid_calls,
               "call",
               " that followed each other with one pipeline but different grids, and were timed "
               "together. Run with --detail draw to split them.",
               text);
    note_count(summary, "no_grids", "The capture does not have the grids of ",
               summary->gridless_calls, "call", ".", text);
}

bool not_measured_add(struct summary *summary)
{
    struct text text = {0};
    note_losses(summary, &text);
    note_budget(summary, &text);
    memory_findings_add_notes(summary, &text);
    if (summary_frames(summary) > 0) {
        note_counters(summary, &text);
        note_device(summary, &text);
        note_flags(summary, &text);
        note_counter_passes(summary, &text);
        note_detail(summary, &text);
        note_estimates(summary, &text);
        note_divided_times(summary, &text);
        note_short_times(summary, &text);
        note_grids(summary, &text);
        note_labels(summary, &text);
        note_windows(summary, &text);
    }
    return text_finish(&text);
}
