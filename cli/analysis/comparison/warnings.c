#include "cli/analysis/comparison/warnings.h"

#include <errno.h>

#include "cli/analysis/comparison/frame_cuts.h"
#include "cli/analysis/summary/sentence.h"
#include "common/counters/shipped.h"
#include "common/settings/settings.h"

/* A baseline holds names as valid UTF-8, so names are compared in that form. */
static const char *as_utf8(struct text *buffer, const char *name)
{
    buffer->length = 0;
    text_utf8(buffer, name);
    return text_string(buffer);
}

/* Adds `text` to the warnings, and empties it. */
static void warn(struct warnings *warnings, struct text *text)
{
    char *sentence = memory_copy_text(text_string(text));
    if (!sentence || !array_push(&warnings->list, sentence)) {
        memory_free(sentence);
        text->error = ENOMEM;
    }
    text->length = 0;
}

static void warn_if_different(struct warnings *warnings, const char *what, const char *base,
                              const char *new_run, struct text *text)
{
    struct text stored[SIDE_COUNT] = {{0}};
    if (strcmp(as_utf8(&stored[SIDE_BASE], base), as_utf8(&stored[SIDE_NEW], new_run)) != 0) {
        text_format(text, "The %s differ: \"%s\" in the base, \"%s\" in the new run.", what, base,
                    new_run);
        warn(warnings, text);
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!text_finish(&stored[side]))
            text->error = ENOMEM;
    }
}

/* Whether a "not measured" note is about something that could look like a change of work. */
static bool affects_comparison(const struct summary_note *note)
{
    static const char *const topics[] = {"not_whole",  "dropped_samples", "incomplete_frames",
                                         "path_limit", "passes_differ",   "partial",
                                         "counts_vary"};
    for (size_t i = 0; i < ARRAY_LENGTH(topics); i++) {
        if (strcmp(note->topic, topics[i]) == 0)
            return true;
    }
    return false;
}

static void warn_about_run(struct warnings *warnings, const struct comparison *comparison,
                           enum side side, struct text *text)
{
    const struct summary *run = comparison->runs[side];
    const char *name = side_name(side);
    if (summary_frames(run) == 0) {
        text_format(text, "There is no complete frame in %s.", name);
        warn(warnings, text);
    }
    if (run->has_budget) {
        text_format(text, "A budget sampled only some frames of %s. %s", name,
                    comparison->rules.per_run
                        ? "Its totals are not those of the run."
                        : "Rare work may be missing, and the start-up is not compared.");
        warn(warnings, text);
    }
    for (size_t i = 0; i < run->not_measured.count; i++) {
        const struct summary_note *note = &run->not_measured.items[i];
        if (affects_comparison(note)) {
            text_format(text, "Note on %s: %s", name, note->text);
            warn(warnings, text);
        }
    }
    const struct summary *other = comparison->runs[side_other(side)];
    for (uint32_t i = 0; i < run->measured_count; i++) {
        const char *counter = run->columns.items[i].counter->definition.name;
        uint32_t column = summary_find_column(other, counter, NULL);
        /* The user cannot have asked an older release for a counter that it did not have. Of
         * the many shader counters, which only a run that asks gets, the first stands for all. */
        uint32_t index = run->columns.items[i].counter->index;
        if (run->columns.items[i].collected &&
            (!shipped_is_added(index) || index == SHIPPED_FIRST_SHADER) &&
            (column == SUMMARY_NONE || !other->columns.items[column].collected))
            text_format(text, "%s%s", text->length ? ", " : "", counter);
    }
    if (text->length > 0) {
        text_format(text, ": collected only in %s, so not compared.", name);
        warn(warnings, text);
    }
}

static void warn_about_runs(struct warnings *warnings, const struct comparison *comparison,
                            struct text *text)
{
    const struct summary *base = comparison->runs[SIDE_BASE];
    const struct summary *new_run = comparison->runs[SIDE_NEW];
    warn_if_different(warnings, "devices", base->device, new_run->device, text);
    warn_if_different(warnings, "drivers", base->driver, new_run->driver, text);
    if (!comparison->rules.per_run)
        warn_if_different(warnings, "--frame-end rules", base->frame_end, new_run->frame_end, text);
    warn_if_different(warnings, "levels of detail", detail_names[base->detail],
                      detail_names[new_run->detail], text);
    warn_if_different(warnings, "values of the isolate setting", summary_setting(base, "isolate"),
                      summary_setting(new_run, "isolate"), text);
    warn_if_different(warnings, "values of the labels setting", summary_setting(base, "labels"),
                      summary_setting(new_run, "labels"), text);
    warn_about_run(warnings, comparison, SIDE_BASE, text);
    warn_about_run(warnings, comparison, SIDE_NEW, text);
    uint64_t unsampled = 0;
    for (size_t i = 0; i < comparison->nodes.count; i++)
        unsampled += comparison->nodes.items[i].presence == PRESENCE_UNSAMPLED;
    if (unsampled > 0) {
        text_add(text, "The comparison leaves out ");
        sentence_add_count(text, unsampled, "path");
        text_add(text, " that only one of the runs sampled.");
        warn(warnings, text);
    }
}

static void warn_about_formulas(struct warnings *warnings, const struct comparison *comparison,
                                struct text *text)
{
    const struct summary *base = comparison->runs[SIDE_BASE], *new_run = comparison->runs[SIDE_NEW];
    for (uint32_t column = 0; column < new_run->columns.count; column++) {
        const struct counter_definition *own = &new_run->columns.items[column].counter->definition;
        uint32_t other = summary_find_column(base, own->name, NULL);
        if (other != SUMMARY_NONE &&
            strcmp(base->columns.items[other].counter->definition.formula, own->formula) != 0) {
            text_format(text, "%s has different formulas in the two runs, and is not compared.",
                        own->name);
            warn(warnings, text);
        }
    }
}

static void warn_about_frames(struct warnings *warnings, const struct compared_runs *runs,
                              struct text *text)
{
    text_add(text, "Values per frame may mislead: ");
    if (frame_cuts_agree(runs, text)) {
        text->length = 0;
        return;
    }
    text_char(text, '.');
    warn(warnings, text);
}

bool warnings_find(struct warnings *warnings, const struct compared_runs *runs)
{
    struct text text = {0};
    warn_about_formulas(warnings, &runs->parts[PART_MAIN], &text);
    warn_about_runs(warnings, &runs->parts[PART_MAIN], &text);
    warn_about_frames(warnings, runs, &text);
    return text_finish(&text);
}

void warnings_finish(struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        memory_free(warnings->list.items[i]);
    array_finish(&warnings->list);
}
