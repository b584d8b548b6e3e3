#include "cli/analysis/summary/frame_findings.h"

#include <inttypes.h>

#include "cli/analysis/summary/late_findings.h"
#include "cli/analysis/summary/outlier.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/analysis/summary/verdict.h"
#include "cli/support/units.h"
#include "common/settings/settings.h"

/* docs/reading-the-numbers.md lists these thresholds. */
#define EXCESS_SHARE_MIN 0.1 /* of the median frame time */
#define BUSY_PERCENT_MAX 50.0

static void explain_slow_frame(struct text *text, const struct summary *summary,
                               const struct slow_frame *frame)
{
    const struct stats *cause = &summary->paths.items[frame->path].stats;
    if (frame->path == SUMMARY_ROOT) {
        text_add(text, "no single path explains it.");
        return;
    }
    sentence_add_path(text, summary, frame->path);
    text_format(text, " took %s", units_time(frame->path_time).text);
    if (outlier_is_recurring(summary, frame))
        text_format(text, ", and runs in %s of the frames.", units_share(stats_rate(cause)).text);
    else if (stats_rate(cause) > 0.5 || cause->frames >= RECURRING_FRAMES_MIN)
        text_format(text, ", against a median of %s.", units_time(cause->time.median).text);
    else
        text_add(text, ", and runs in only a few frames.");
}

static void find_slow_frame(struct summary *summary, const struct slow_frame *frame,
                            struct text *text)
{
    const struct quantiles *times = &summary->paths.items[SUMMARY_ROOT].stats.time;
    double excess = frame->time - times->median;
    /* A program's first frame is start-up even if it is not slow enough to be left out. */
    if (frame->number == 0 || !outlier_is_slow(frame->time, times) ||
        excess < EXCESS_SHARE_MIN * summary->frame_time.median)
        return;
    /* Periodic work gets one finding, at its slowest frame. */
    for (const struct slow_frame *slower = summary->slow_frames; slower < frame; slower++) {
        if (!slower->is_startup && slower->path == frame->path &&
            outlier_is_recurring(summary, slower))
            return;
    }
    text_format(text, "Slow frame %" PRIu64 ": ", frame->number);
    outlier_describe(text, frame->time, times);
    text_add(text, "; ");
    explain_slow_frame(text, summary, frame);
    if (outlier_is_recurring(summary, frame)) {
        const struct summary_path *cause = &summary->paths.items[frame->path];
        excess = fmax(excess, cause->stats.time.median * (double)cause->steady_frames);
    }
    sentence_to_finding(
        summary,
        (struct summary_note){
            .topic = "slow_frame", .path = frame->path, .frame = frame->number, .stake = excess},
        text);
}

/* `late_time` is the part of the idle time that the findings about late frames have told of. */
static void find_idle_gpu(struct summary *summary, double late_time, struct text *text)
{
    const struct summary_path *root = &summary->paths.items[SUMMARY_ROOT];
    double busy = summary->steady_busy_percent, frame_time = summary->steady_frame_time;
    uint64_t frames = root->steady_frames;
    if (summary->from_baseline) {
        busy = summary_mean(summary, &root->stats, COUNTER_GPU_BUSY_PERCENT);
        frame_time = summary_mean(summary, &root->stats, COUNTER_CPU_TIME_NS);
        frames = root->stats.frames;
    }
    if (!(busy < BUSY_PERCENT_MAX) || frames < OUTLIER_FRAMES_MIN || summary_is_partial(summary))
        return;
    double idle_time = (1 - busy / 100) * frame_time * (double)frames;
    text_format(text,
                "The GPU is mostly idle: it is busy %s of the time, and the mean frame time is %s.",
                units_value(busy, UNIT_PERCENT).text, units_time(frame_time).text);
    enum pace_limit verdict = verdict_of(summary);
    if (late_time > idle_time / 2) {
        text_add(text, " Most of that wait is in the late frames.");
    } else if (verdict != LIMIT_GPU) {
        text_add(text, " The limit is ");
        bool is_known = verdict == LIMIT_DISPLAY || verdict == LIMIT_CPU;
        verdict_add_limit(text, summary, is_known ? verdict : LIMIT_NOT_GPU);
        text_char(text, '.');
    }
    sentence_to_finding(summary,
                        (struct summary_note){.topic = "gpu_waits",
                                              .path = SUMMARY_NONE,
                                              .stake = idle_time - late_time},
                        text);
}

void frame_findings_add(struct summary *summary, struct text *text)
{
    /* Submits that do different work are no frames, and their times cannot be compared. */
    if (strcmp(summary->frame_end, frame_end_names[FRAME_END_SUBMIT]) == 0 &&
        !summary->shape.frames_are_alike)
        return;
    for (uint32_t i = 0, steady = 0; i < summary->slow_frame_count; i++) {
        if (!summary->slow_frames[i].is_startup && steady++ < SUMMARY_SLOW_FRAMES)
            find_slow_frame(summary, &summary->slow_frames[i], text);
    }
    /* A frame's length then includes the wait for slow counting frames. */
    if (summary_counts_shaders(summary))
        return;
    find_idle_gpu(summary, late_findings_add(summary, text), text);
}
