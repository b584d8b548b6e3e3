/* Which frames stand out by their GPU time or their length. */
#pragma once

#include "cli/analysis/summary/summary.h"

#define OUTLIER_FRAMES_MIN 3
#define RECURRING_FRAMES_MIN 4

/* The frame time from which a frame is late, or NaN if there are too few frames to tell. */
double outlier_late_limit(const struct summary *summary);
/* The same for the GPU time from which a frame is slow. */
double outlier_slow_limit(const struct quantiles *gpu_times);
bool outlier_is_slow(double gpu_time, const struct quantiles *gpu_times);
/*
 * Whether the frame was slow because of periodic work: a path that runs repeatedly, but in at most
 * half of the frames, and that took its usual time in this one.
 */
bool outlier_is_recurring(const struct summary *summary, const struct slow_frame *frame);
/* Appends "50.0 ms, 5.0 times the median". */
void outlier_describe(struct text *text, double time, const struct quantiles *times);
