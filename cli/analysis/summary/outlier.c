#include "cli/analysis/summary/outlier.h"

#include "cli/support/units.h"

/* docs/reading-the-numbers.md lists these thresholds. */
#define SLOW_OVER_MEDIAN 1.5
#define LATE_OVER_MEDIAN 1.8 /* a frame that misses one refresh is about twice as long */
#define OUTLIER_OVER_P75 1.25

/* If a quarter of the frames take this long, it is normal work, which the tree already shows. */
static double limit_of(const struct quantiles *times, double over_median)
{
    if (times->count < OUTLIER_FRAMES_MIN || !(times->median > 0))
        return SUMMARY_ABSENT;
    return fmax(over_median * times->median, times->count < 4 ? 0 : OUTLIER_OVER_P75 * times->p75);
}

double outlier_late_limit(const struct summary *summary)
{
    const struct quantiles *times = &summary->frame_time;
    double limit = limit_of(times, LATE_OVER_MEDIAN);
    /* Submits come in bursts, and the pause after each is the program's usual rhythm. */
    double after_burst = summary->shape.never_presents ? OUTLIER_OVER_P75 * times->p95 : 0;
    return after_burst > limit ? after_burst : limit;
}

double outlier_slow_limit(const struct quantiles *gpu_times)
{
    return limit_of(gpu_times, SLOW_OVER_MEDIAN);
}

bool outlier_is_slow(double gpu_time, const struct quantiles *gpu_times)
{
    return gpu_time >= outlier_slow_limit(gpu_times);
}

bool outlier_is_recurring(const struct summary *summary, const struct slow_frame *frame)
{
    const struct stats *cause = &summary->paths.items[frame->path].stats;
    return stats_rate(cause) <= 0.5 && cause->frames >= RECURRING_FRAMES_MIN &&
           frame->path_time < SLOW_OVER_MEDIAN * cause->time.median;
}

void outlier_describe(struct text *text, double time, const struct quantiles *times)
{
    double factor = time / times->median;
    text_format(text, "%s, %.*f times the median", units_time(time).text, factor < 10, factor);
}
