#include "cli/analysis/summary/sentence.h"

#include <errno.h>

#include "cli/support/units.h"

void sentence_add_path(struct text *text, const struct summary *summary, uint32_t path)
{
    if (path == SUMMARY_ROOT)
        text_add(text, "the frame");
    else
        summary_append_path(text, summary, path);
}

void sentence_add_count(struct text *text, uint64_t count, const char *noun)
{
    text_format(text, "%s %s%s", units_count((double)count).text, noun, count == 1 ? "" : "s");
}

const char *sentence_list_separator(size_t index, size_t count)
{
    return index == 0 ? " " : index + 1 < count ? ", " : " and ";
}

struct summary_note sentence_to_note(struct summary *summary, const char *topic, uint32_t path,
                                     struct text *text)
{
    struct summary_note note = {
        .topic = topic, .path = path, .text = summary_keep(summary, text_string(text))};
    if (!note.text)
        text->error = ENOMEM;
    text->length = 0;
    return note;
}

void sentence_to_finding(struct summary *summary, struct summary_note finding, struct text *text)
{
    finding.text = sentence_to_note(summary, finding.topic, finding.path, text).text;
    if (!array_push(&summary->findings, finding))
        text->error = ENOMEM;
}
