#include "cli/analysis/summary/frame_findings.h"

#include <inttypes.h>

#include "cli/analysis/summary/sentence.h"
#include "cli/support/units.h"
#include "common/settings/settings.h"

/* docs/reading-the-numbers.md lists these thresholds. */
#define SLOW_OVER_MEDIAN 1.5
#define LATE_OVER_MEDIAN 2.0
#define OUTLIER_OVER_P75 1.25
#define EXCESS_SHARE_MIN 0.1 /* of the median time between frames */
#define FRAMES_MIN 3
#define RECURRING_FRAMES_MIN 4
#define BUSY_PERCENT_MAX 50.0

/* If a quarter of the frames take this long, it is normal work, which the tree already shows. */
static bool is_outlier(double time, const struct quantiles *times, double over_median)
{
    return times->count >= FRAMES_MIN && times->median > 0 && time >= over_median * times->median &&
           (times->count < 4 || time >= OUTLIER_OVER_P75 * times->p75);
}

static void describe_outlier(struct text *text, double time, const struct quantiles *times)
{
    double factor = time / times->median;
    text_format(text, "%s, %.*f times the median", units_time(time).text, factor < 10, factor);
}

/*
 * Whether the frame was slow because of periodic work: a path that runs repeatedly, but in at most
 * half of the frames, and that took its usual time in this one.
 */
static bool is_recurring(const struct summary *summary, const struct slow_frame *frame)
{
    const struct stats *cause = &summary->paths.items[frame->path].stats;
    return stats_rate(cause) <= 0.5 && cause->frames >= RECURRING_FRAMES_MIN &&
           frame->path_time < SLOW_OVER_MEDIAN * cause->time.median;
}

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
    if (is_recurring(summary, frame))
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
    if (frame->is_startup || frame->number == 0 ||
        !is_outlier(frame->time, times, SLOW_OVER_MEDIAN) ||
        excess < EXCESS_SHARE_MIN * summary->cpu_time.median)
        return;
    /* Periodic work gets one finding, at its slowest frame. */
    for (const struct slow_frame *slower = summary->slow_frames; slower < frame; slower++) {
        if (!slower->is_startup && slower->path == frame->path && is_recurring(summary, slower))
            return;
    }
    text_format(text, "Slow frame %" PRIu64 ": ", frame->number);
    describe_outlier(text, frame->time, times);
    text_add(text, "; ");
    explain_slow_frame(text, summary, frame);
    if (is_recurring(summary, frame)) {
        const struct summary_path *cause = &summary->paths.items[frame->path];
        excess = fmax(excess, cause->stats.time.median * (double)cause->steady_frames);
    }
    sentence_to_finding(
        summary,
        (struct summary_note){
            .topic = "slow_frame", .path = frame->path, .frame = frame->number, .stake = excess},
        text);
}

/* Returns the time by which the frame was late, or 0 if it gets no finding or was not sampled. */
static double find_late_frame(struct summary *summary, const struct late_frame *frame,
                              struct text *text)
{
    const struct quantiles *gpu_times = &summary->paths.items[SUMMARY_ROOT].stats.time;
    double excess = frame->cpu_time - summary->cpu_time.median;
    double gpu_excess = fmax(frame->recent_gpu_time - gpu_times->median, 0);
    /* Without its work, nothing tells whether a submit is like the others. */
    bool is_unknown_submit = isnan(frame->gpu_time) && summary->shape.never_presents;
    if (frame->number == 0 || is_unknown_submit ||
        !is_outlier(frame->cpu_time, &summary->cpu_time, LATE_OVER_MEDIAN) ||
        gpu_excess > excess / 2 || frame->recent_gpu_time > frame->cpu_time / 2)
        return 0;
    text_format(text, "Late frame %" PRIu64 ": it lasted ", frame->number);
    describe_outlier(text, frame->cpu_time, &summary->cpu_time);
    if (isnan(frame->gpu_time))
        text_add(text, ". The budget did not sample it, so the cause is not known.");
    else
        text_format(text,
                    ", but its GPU work took %s. The program was busy on the CPU, or waiting.",
                    units_time(frame->gpu_time).text);
    sentence_to_finding(summary,
                        (struct summary_note){.topic = "late_frame",
                                              .path = SUMMARY_NONE,
                                              .frame = frame->number,
                                              .stake = excess - gpu_excess},
                        text);
    return isnan(frame->gpu_time) ? 0 : excess - gpu_excess;
}

/* `late_time` is the part of the idle time that the findings about late frames have told of. */
static void find_idle_gpu(struct summary *summary, double late_time, struct text *text)
{
    const struct summary_path *root = &summary->paths.items[SUMMARY_ROOT];
    double busy = summary->steady_busy_percent, frame_time = summary->steady_cpu_time;
    uint64_t frames = root->steady_frames;
    if (summary->from_baseline) {
        busy = summary_mean(summary, &root->stats, COUNTER_GPU_BUSY_PERCENT);
        frame_time = summary_mean(summary, &root->stats, COUNTER_CPU_TIME_NS);
        frames = root->stats.frames;
    }
    if (!(busy < BUSY_PERCENT_MAX) || frames < FRAMES_MIN)
        return;
    double idle_time = (1 - busy / 100) * frame_time * (double)frames;
    text_format(text,
                "The GPU is mostly idle: it is busy %s of the time, and the mean frame time is %s. "
                "%s",
                units_value(busy, UNIT_PERCENT).text, units_time(frame_time).text,
                late_time > idle_time / 2 ? "Most of that wait is in the late frames."
                                          : "The CPU or the display limits the frame rate.");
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
    for (uint32_t i = 0; i < summary->slow_frame_count; i++)
        find_slow_frame(summary, &summary->slow_frames[i], text);
    /* A frame's length then includes the wait for slow counting frames. */
    if (summary_counts_shaders(summary))
        return;
    double late_time = 0;
    for (uint32_t i = 0; i < summary->late_frame_count; i++)
        late_time += find_late_frame(summary, &summary->late_frames[i], text);
    find_idle_gpu(summary, late_time, text);
}
