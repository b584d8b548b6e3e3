/*
 * A diff for people to read: plain text for a terminal or a log, or Markdown for a pull request.
 * These and the web page have the same sections, which the same code writes through document.h.
 */
#pragma once

#include <stdio.h>

#include "cli/analysis/comparison/diff.h"
#include "cli/render/text/document.h"

enum diff_section {
    SECTION_RUNS, /* with the warnings; it has no heading, so it comes first */
    SECTION_GATES,
    SECTION_TOTALS,
    SECTION_CHANGES,
    SECTION_SHADERS,
    SECTION_STARTUP,
    SECTION_COUNT,
};

/* The verdict of all gates in a few words, such as "a gate failed". */
const char *diff_title(const struct diff *diff);

/* These return false when memory runs out. The caller checks `out` for write errors. */
bool diff_write_sections(FILE *out, const struct diff *diff, const struct document_form *form,
                         const enum diff_section order[SECTION_COUNT]);
bool diff_write_text(FILE *out, const struct diff *diff);
bool diff_write_markdown(FILE *out, const struct diff *diff);
