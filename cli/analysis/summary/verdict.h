/* What limits a program: the GPU, the display or the CPU. docs/frame-pace.md has the rule. */
#pragma once

#include "cli/analysis/summary/summary.h"

/* The frame's length and the GPU's busy time must be known. */
enum pace_limit verdict_judge_frame(const struct frame_pace *frame, bool has_vsync);

/* The limit with the greatest share, or LIMIT_COUNT if no frame was judged. */
enum pace_limit verdict_of(const struct summary *summary);
/* The share of the judged frames; of their time if they are only submits. */
double verdict_share(const struct summary *summary, enum pace_limit limit);
/* The word for it in JSON, such as "gpu". */
const char *verdict_limit_name(enum pace_limit limit);
/* Appends a sentence on why there is no verdict. */
void verdict_add_why_none(struct text *text, const struct summary *summary);

/* The functions below need a verdict. */

/* Appends words such as "the GPU" or "the CPU outside Vulkan". */
void verdict_add_limit(struct text *text, const struct summary *summary, enum pace_limit limit);
/* Appends each limit with its share. */
void verdict_add_shares(struct text *text, const struct summary *summary);
/* Appends what the GPU and the render thread did in the frames of the verdict. */
void verdict_add_evidence(struct text *text, const struct summary *summary);
