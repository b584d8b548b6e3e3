/*
 * Helpers for the sentences of findings, notes, warnings and gates, so that all of them name paths
 * and counts in the same way. Names are not escaped here: each output format escapes the finished
 * sentence. When memory runs out, these functions set `text->error`.
 */
#pragma once

#include "cli/analysis/summary/summary.h"
#include "cli/support/text.h"

/* Appends a full path, or "the frame" for the root. */
void sentence_add_path(struct text *text, const struct summary *summary, uint32_t path);
/* Appends "1 frame" or "1,200 frames". */
void sentence_add_count(struct text *text, uint64_t count, const char *noun);
/* What precedes an item of a list in a sentence: " " for the first, then ", " or " and ". */
const char *sentence_list_separator(size_t index, size_t count);
/* Returns a note with a copy of `text` that the summary owns, and empties `text`. */
struct summary_note sentence_to_note(struct summary *summary, const char *topic, uint32_t path,
                                     struct text *text);
/* Appends `finding` to the summary's `findings` with a copy of `text`, and empties `text`. */
void sentence_to_finding(struct summary *summary, struct summary_note finding, struct text *text);
