#include "cli/analysis/summary/outlier.h"

#include "cli/support/units.h"

/* docs/reading-the-numbers.md lists these thresholds. */
#define SLOW_OVER_MEDIAN 1.5
#define OUTLIER_OVER_P75 1.25

/* If a quarter of the frames take this long, it is normal work, which the tree already shows. */
bool outlier_is(double time, const struct quantiles *times, double over_median)
{
    return times->count >= OUTLIER_FRAMES_MIN && times->median > 0 &&
           time >= over_median * times->median &&
           (times->count < 4 || time >= OUTLIER_OVER_P75 * times->p75);
}

bool outlier_is_slow(double gpu_time, const struct quantiles *gpu_times)
{
    return outlier_is(gpu_time, gpu_times, SLOW_OVER_MEDIAN);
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
