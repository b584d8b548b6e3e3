#include "cli/analysis/summary/memory_findings.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/analysis/memory/wording.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/support/units.h"

static struct number_text bytes_text(uint64_t bytes)
{
    return units_value((double)bytes, UNIT_BYTES);
}

static void add_group(struct text *text, const struct grown_group *group)
{
    const char *noun =
        group->type == CAPTURE_OBJECT_MEMORY ? "allocation" : memory_type_name(group->type);
    if (group->name)
        text_format(text, "%ss named \"%s\"", noun, group->name);
    else if (*group->description)
        text_format(text, "unnamed %ss (%s)", noun, group->description);
    else
        text_format(text, "%ss of many kinds", noun);
    text_format(text, " gained %s", bytes_text(group->bytes).text);
    if (group->count > 0)
        text_format(text, " in %s more of them", units_count((double)group->count).text);
}

void memory_findings_add(struct summary *summary, struct text *text)
{
    const struct memory_growth *growth = summary->memory ? &summary->memory->growth : NULL;
    if (!growth || growth->group_count == 0)
        return;
    text_format(text, "Memory keeps growing: from frame %" PRIu64 " to %" PRIu64 ", ",
                growth->first_frame, growth->last_frame);
    for (size_t i = 0; i < GROWTH_GROUPS_SHOWN && i < growth->group_count; i++) {
        text_add(text, i > 0 ? "; " : "");
        add_group(text, &growth->groups[i]);
    }
    if (growth->group_count > GROWTH_GROUPS_SHOWN) {
        text_add(text, "; ");
        sentence_add_count(text, growth->group_count - GROWTH_GROUPS_SHOWN, "other group");
        text_add(text, " grew too");
    }
    if (growth->first_allocated == growth->last_allocated)
        text_format(text, ". That still fits in the %s that is allocated.",
                    bytes_text(growth->last_allocated).text);
    else
        text_format(text, ". Allocated memory went from %s to %s.",
                    bytes_text(growth->first_allocated).text,
                    bytes_text(growth->last_allocated).text);
    struct summary_note finding = {
        .topic = "memory_growth", .path = SUMMARY_NONE, .stake = SUMMARY_ABSENT};
    sentence_to_finding(summary, finding, text);
}

static void add_memory_note(struct summary *summary, const char *topic, struct text *text)
{
    if (text->length > 0 &&
        !array_push(&summary->not_measured, sentence_to_note(summary, topic, SUMMARY_NONE, text)))
        text->error = ENOMEM;
}

void memory_findings_add_notes(struct summary *summary, struct text *text)
{
    const struct memory_usage *usage = summary->memory;
    if (!usage)
        return;
    memory_losses_explain(text, &usage->heaps.losses, usage->start_ns);
    add_memory_note(summary, "memory_limit", text);
    uint64_t sparse_bytes = usage->peaks[MEMORY_TOTAL_ALL].sparse_bytes;
    if (sparse_bytes > 0)
        text_format(text,
                    "At the peak, allocations of %s back sparse resources. Their pages count as "
                    "allocated, but not as occupied.",
                    bytes_text(sparse_bytes).text);
    add_memory_note(summary, "sparse_memory", text);
}
