/* The finding `costly_shader`, for findings.c. */
#pragma once

#include "cli/analysis/summary/summary.h"

/* `frame_stake` is the GPU time of all steady frames. Sets `text->error` when memory runs out. */
void shader_findings_add(struct summary *summary, double frame_stake, struct text *text);
