/* What a summary's findings and notes say of device memory. Both set `text->error` on failure. */
#pragma once

#include "cli/analysis/summary/summary.h"

/* Adds the finding `memory_growth`, if something keeps growing. */
void memory_findings_add(struct summary *summary, struct text *text);
/* Adds to `not_measured` what the figures of memory lack. */
void memory_findings_add_notes(struct summary *summary, struct text *text);
