#include "cli/render/text/diff_text.h"

#include <inttypes.h>

#include "cli/analysis/summary/sentence.h"
#include "cli/render/text/shader_changes.h"

#define PREFIX_WIDTH 9
#define GATE_PREFIX_WIDTH 11
#define VALUE_COLUMNS 5

struct diff_writer {
    const struct diff *diff;
    const struct comparison *comparison;
    struct document document;
    struct text text;
};

static void write_item(struct diff_writer *writer, enum style style, const char *prefix,
                       size_t indent)
{
    document_item(&writer->document, style, prefix, indent, text_string(&writer->text));
    writer->text.length = 0;
}

static void write_runs(struct diff_writer *writer)
{
    const struct run_sources *sources = writer->diff->runs->sources;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary *run = writer->comparison->runs[side];
        uint64_t frames = sources->offerings[side].shape.frames;
        text_format(&writer->text, "%s: ", run->source);
        if (summary_frames(run) < frames)
            text_format(&writer->text, "frames %" PRIu64 "-%" PRIu64 " of ", run->first_frame,
                        run->last_frame);
        sentence_add_count(&writer->text, frames, run->has_budget ? "sampled frame" : "frame");
        text_format(&writer->text, " on %s", run->device);
        write_item(writer, STYLE_BOLD, side == SIDE_BASE ? "Base" : "New", PREFIX_WIDTH);
    }
    for (size_t i = 0; i < writer->diff->warnings.list.count; i++)
        document_item(&writer->document, STYLE_WARNING, "Warning", PREFIX_WIDTH,
                      writer->diff->warnings.list.items[i]);
}

static void write_gates(struct diff_writer *writer)
{
    static const char *const prefixes[] = {"passed", "FAILED", "UNDECIDED"};
    static const enum style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_WARNING};
    if (writer->diff->gates.count > 0)
        document_heading(&writer->document, "Gates");
    for (size_t i = 0; i < writer->diff->gates.count; i++) {
        const struct gate *gate = &writer->diff->gates.items[i];
        text_format(&writer->text, "%s: %s", gate->text, gate->message);
        write_item(writer, styles[gate->result], prefixes[gate->result], GATE_PREFIX_WIDTH);
    }
}

/* The layer's names for render passes, pipelines and commands say little without their label. */
static bool is_named_by_program(const struct summary_path *path)
{
    return path->is_named || path->kind == SCOPE_LABEL ||
           (path->pipeline && strcmp(path->name, path->pipeline) == 0 && !strchr(path->name, '@'));
}

/* If the path is too long, the part from its last name by the program stays longest. */
static void write_path(struct diff_writer *writer, const struct comparison *comparison,
                       uint32_t node)
{
    enum side side = comparison_side(comparison, node);
    const struct work_item *items = comparison->trees[side].items.items;
    const struct work_item *item = comparison->nodes.items[node].items[side];
    size_t kept = strlen(item->name);
    while (!is_named_by_program(item->path) && item->parent != SUMMARY_ROOT) {
        item = &items[item->parent];
        kept += strlen(item->name) + 1;
    }
    comparison_append_path(&writer->text, comparison, node, side);
    document_path(&writer->document, STYLE_PLAIN, text_string(&writer->text),
                  writer->text.error ? 0 : writer->text.length - kept);
    writer->text.length = 0;
}

static enum style style_of(const struct change *change)
{
    if (!change_is_real(change))
        return STYLE_DIM;
    return change->verdict == VERDICT_GREW ? STYLE_BAD : STYLE_GOOD;
}

static void write_value_columns(struct document *document)
{
    document_column(document, ROLE_TEXT, "counter");
    document_column(document, ROLE_NUMBER, "base");
    document_column(document, ROLE_NUMBER, "new");
    document_column(document, ROLE_OPTIONAL, "change");
    document_column(document, ROLE_NUMBER, "%");
}

static void write_number(struct document *document, const struct change *change,
                         struct number_text number)
{
    char text[sizeof(number.text) + 1];
    snprintf(text, sizeof(text), "%s%s", change->is_estimate ? "~" : "", number.text);
    document_cell(document, STYLE_PLAIN, text);
}

static void write_value(struct diff_writer *writer, const struct diff_value *value)
{
    struct document *document = &writer->document;
    const struct counter_definition *definition = &value->counter->counter->definition;
    const struct change *change = &value->change;
    /* Unless it says otherwise, a time is a median and a count is a mean. */
    bool is_time = definition->unit == UNIT_NANOSECONDS && !writer->comparison->rules.per_run;
    char name[COUNTER_NAME_MAX + sizeof(" (median)")];
    if (change->statistic == (is_time ? STATISTIC_MEDIAN : STATISTIC_MEAN))
        snprintf(name, sizeof(name), "%s", definition->name);
    else
        snprintf(name, sizeof(name), "%s (%s)", definition->name,
                 statistic_name(change->statistic));
    document_cell(document, STYLE_PLAIN, name);
    write_number(document, change, units_value(change->values[SIDE_BASE], definition->unit));
    write_number(document, change, units_value(change->values[SIDE_NEW], definition->unit));
    double difference = change->values[SIDE_NEW] - change->values[SIDE_BASE];
    document_cell(document, STYLE_PLAIN, units_change(difference, definition->unit).text);
    document_cell(document, style_of(change), change_percent(change).text);
}

static void write_total(struct diff_writer *writer, const struct comparison *comparison,
                        const struct diff_value *value)
{
    static const char *const explanations[] = {
        [VERDICT_SAME] = "",
        [VERDICT_GREW] = "(no single path)",
        [VERDICT_SHRANK] = "(no single path)",
        [VERDICT_NOISE] = "(within noise)",
        [VERDICT_TOO_FEW_FRAMES] = "(too few frames to tell)",
        [VERDICT_UNDEFINED] = "",
        [VERDICT_ABSENT] = "(not measured)",
    };
    const struct change *change = &value->change;
    const char *explanation = explanations[change->verdict];
    if (change_is_real(change) && (value->counter->counter->definition.flags & COUNTER_FRAMES_ONLY))
        explanation = "";
    else if (change->verdict == VERDICT_NOISE && change->doubt_above > 0)
        explanation = "(not in the fastest frames)";
    write_value(writer, value);
    if (change->cause == SUMMARY_ROOT)
        document_cell(&writer->document, STYLE_DIM, explanation);
    else
        write_path(writer, comparison, change->cause);
}

static bool has_changed_total(const struct diff_totals *totals)
{
    for (size_t i = 0; i < totals->list.count; i++) {
        if (totals->list.items[i].change.verdict != VERDICT_SAME)
            return true;
    }
    return false;
}

static void write_changed_totals(struct diff_writer *writer, const struct diff_totals *totals)
{
    write_value_columns(&writer->document);
    document_column(&writer->document, ROLE_NAME, "mostly in");
    for (size_t i = 0; i < totals->list.count; i++) {
        if (totals->list.items[i].change.verdict != VERDICT_SAME)
            write_total(writer, totals->comparison, &totals->list.items[i]);
    }
    document_end_table(&writer->document);
}

static void write_totals(struct diff_writer *writer)
{
    const struct diff_totals *totals = &writer->diff->totals;
    document_heading(&writer->document,
                     writer->comparison->rules.per_run ? "Totals per run" : "Totals per frame");
    if (has_changed_total(totals))
        write_changed_totals(writer, totals);
    for (size_t i = 0; i < totals->list.count; i++) {
        const struct diff_value *value = &totals->list.items[i];
        if (value->change.verdict == VERDICT_SAME && value->change.values[SIDE_NEW] != 0)
            text_format(&writer->text, "%s%s", writer->text.length ? ", " : "",
                        value->counter->counter->definition.name);
    }
    if (writer->text.length > 0)
        write_item(writer, STYLE_DIM, "Unchanged", sizeof("Unchanged "));
}

static void write_startup(struct diff_writer *writer)
{
    if (!compared_runs_have(writer->diff->runs, PART_STARTUP))
        return;
    bool has_changed = has_changed_total(&writer->diff->startup_totals);
    text_add(&writer->text, "Start-up, ");
    sentence_add_count(&writer->text, writer->diff->runs->sources->plan.startup, "frame");
    text_add(&writer->text, has_changed ? ": counts per frame" : ": no total count changed");
    document_heading(&writer->document, text_string(&writer->text));
    writer->text.length = 0;
    if (has_changed)
        write_changed_totals(writer, &writer->diff->startup_totals);
}

static void write_status(struct diff_writer *writer, const struct diff_entry *entry,
                         const struct change *change)
{
    static const char *const words[ALTERATION_COUNT] = {"renumbered", "renamed", "moved", "resized",
                                                        "shader changed"};
    const struct comparison_node *nodes = writer->comparison->nodes.items;
    if (nodes[entry->node].presence != PRESENCE_BOTH)
        text_add(&writer->text, diff_presence_name(writer->diff, entry));
    for (int i = 0; nodes[entry->node].presence == PRESENCE_BOTH && i < ALTERATION_COUNT; i++) {
        if (nodes[entry->altered_node].alterations >> i & 1)
            text_format(&writer->text, "%s%s", writer->text.length ? ", " : "", words[i]);
    }
    if (writer->text.length == 0)
        text_add(&writer->text, verdict_name(change->verdict));
    if (entry->alike > 1)
        text_format(&writer->text, " (+%u)", entry->alike - 1);
    document_cell(&writer->document, style_of(change), text_string(&writer->text));
    writer->text.length = 0;
}

static void write_empty_cells(struct document *document, int count)
{
    for (int i = 0; i < count; i++)
        document_cell(document, STYLE_PLAIN, "");
}

static void append_size(struct text *text, const struct summary_path *path)
{
    text_format(text, "%.0fx%.0f", path->facts.values[FACT_WIDTH], path->facts.values[FACT_HEIGHT]);
}

/* A new number needs no explanation. Any other alteration gets a line on what the base had. */
static void write_former(struct diff_writer *writer, const struct diff_entry *entry, int columns)
{
    const struct comparison *comparison = writer->comparison;
    const struct comparison_node *node = &comparison->nodes.items[entry->altered_node];
    if (!(node->alterations & ~(unsigned)ALTERED_NUMBER) ||
        comparison->nodes.items[entry->node].presence != PRESENCE_BOTH)
        return;
    const struct work_item *base = node->items[SIDE_BASE];
    text_add(&writer->text, "  was");
    size_t length = writer->text.length;
    if (node->alterations & ALTERED_PARENT) {
        text_char(&writer->text, ' ');
        comparison_append_path(&writer->text, comparison, entry->altered_node, SIDE_BASE);
    } else if (strcmp(base->name, node->items[SIDE_NEW]->name) != 0) {
        text_format(&writer->text, " %s", base->name);
    } else if (node->alterations & ALTERED_SIZE) {
        text_char(&writer->text, ' ');
        append_size(&writer->text, base->path);
        text_add(&writer->text, ", is ");
        append_size(&writer->text, node->items[SIDE_NEW]->path);
    }
    if (writer->text.length > length) {
        document_path(&writer->document, STYLE_DIM, text_string(&writer->text), 0);
        write_empty_cells(&writer->document, columns - 1);
    }
    writer->text.length = 0;
}

static void write_entry(struct diff_writer *writer, const struct diff_entry *entry)
{
    struct document *document = &writer->document;
    bool shows_all = writer->diff->counters.columns.count > 0;
    const struct diff_value *first = shows_all ? entry->values : entry->leading;
    write_path(writer, writer->comparison, entry->node);
    write_status(writer, entry, first ? &first->change : &(struct change){0});
    if (first)
        write_value(writer, first);
    else
        write_empty_cells(document, VALUE_COLUMNS);
    for (size_t i = 1; shows_all && i < entry->value_count; i++) {
        write_empty_cells(document, 2);
        write_value(writer, &entry->values[i]);
    }
    write_former(writer, entry, 2 + VALUE_COLUMNS);
}

/* These have a table of their own, in which their names have more room. */
static void write_altered(struct diff_writer *writer, const struct diff_entry *entries,
                          size_t count)
{
    document_heading(&writer->document, "Altered, with no change in a counter");
    document_column(&writer->document, ROLE_NAME, summary_key_names[writer->comparison->rules.key]);
    document_column(&writer->document, ROLE_TEXT, "");
    for (size_t i = 0; i < count; i++) {
        write_path(writer, writer->comparison, entries[i].node);
        write_status(writer, &entries[i], &(struct change){0});
        write_former(writer, &entries[i], 2);
    }
    document_end_table(&writer->document);
}

static void write_changes(struct diff_writer *writer)
{
    static const char *const nouns[] = {"Paths", "Pipelines", "Names", "Kinds"};
    struct document *document = &writer->document;
    const struct diff *diff = writer->diff;
    enum summary_key key = writer->comparison->rules.key;
    const struct diff_entry *entries = diff->entries.items;
    size_t shown = diff_shown_entries(diff);
    size_t changed = 0;
    while (changed < shown && !diff_entry_is_only_altered(&entries[changed]))
        changed++;
    if (shown == 0)
        text_format(&writer->text, "No %s changed beyond noise", summary_key_names[key]);
    else if (changed > 0)
        text_format(&writer->text, "%s that changed, largest change first", nouns[key]);
    if (writer->text.length > 0)
        document_heading(document, text_string(&writer->text));
    writer->text.length = 0;
    if (changed > 0) {
        document_column(document, ROLE_NAME, summary_key_names[key]);
        document_column(document, ROLE_TEXT, "");
        write_value_columns(document);
        for (size_t i = 0; i < changed; i++)
            write_entry(writer, &entries[i]);
        document_end_table(document);
    }
    if (shown > changed)
        write_altered(writer, entries + changed, shown - changed);
    if (diff->entries.count > shown) {
        sentence_add_count(&writer->text, diff->entries.count - shown, summary_key_names[key]);
        text_add(&writer->text, " with smaller changes; --all lists them");
        write_item(writer, STYLE_DIM, "Not shown", sizeof("Not shown "));
    }
}

static void write_section(struct diff_writer *writer, enum diff_section section)
{
    const struct summary *const *runs = writer->comparison->runs;
    if (section == SECTION_RUNS)
        write_runs(writer);
    else if (section == SECTION_GATES)
        write_gates(writer);
    else if (summary_frames(runs[SIDE_BASE]) == 0 || summary_frames(runs[SIDE_NEW]) == 0)
        return;
    else if (section == SECTION_TOTALS)
        write_totals(writer);
    else if (section == SECTION_CHANGES)
        write_changes(writer);
    else if (section == SECTION_SHADERS)
        shader_changes_write(&writer->document, writer->diff);
    else
        write_startup(writer);
}

bool diff_write_sections(FILE *out, const struct diff *diff, const struct document_form *form,
                         const enum diff_section order[SECTION_COUNT])
{
    struct diff_writer writer = {diff, diff->shown, {form, .page = page_open(out)}, {0}};
    for (int i = 0; i < SECTION_COUNT; i++)
        write_section(&writer, order[i]);
    bool ok = document_finish(&writer.document);
    return text_finish(&writer.text) && ok;
}

const char *diff_title(const struct diff *diff)
{
    static const char *const titles[] = {"all gates passed", "a gate failed",
                                         "a gate could not be decided"};
    return diff->gates.count ? titles[diff_result(diff)] : "GPU work compared";
}

/* The gates go where readers look first: the end of a log, or the top of a web page. */
bool diff_write_text(FILE *out, const struct diff *diff)
{
    static const enum diff_section order[SECTION_COUNT] = {
        SECTION_RUNS,    SECTION_TOTALS,  SECTION_CHANGES,
        SECTION_SHADERS, SECTION_STARTUP, SECTION_GATES,
    };
    return diff_write_sections(out, diff, &document_text_form, order);
}

bool diff_write_markdown(FILE *out, const struct diff *diff)
{
    static const enum diff_section order[SECTION_COUNT] = {
        SECTION_RUNS,    SECTION_GATES,   SECTION_TOTALS,
        SECTION_CHANGES, SECTION_SHADERS, SECTION_STARTUP,
    };
    fprintf(out, "### vktally: %s\n\n", diff_title(diff));
    return diff_write_sections(out, diff, &document_markdown_form, order);
}
