/* The section of a diff's text that gives each changed shader's counts before and after. */
#pragma once

#include "cli/analysis/comparison/diff.h"
#include "cli/render/text/document.h"

/* Writes nothing if no shader changed. */
void shader_changes_write(struct document *document, const struct diff *diff);
