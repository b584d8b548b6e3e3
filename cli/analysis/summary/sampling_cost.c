#include "cli/analysis/summary/sampling_cost.h"

#include <vulkan/vulkan_core.h>

#include "cli/support/units.h"

#define ADVISED_SLOWDOWN_MIN 0.05
#define MEASURED_BURSTS_MIN 3
#define SHARE_STEP 0.001 /* the last digit of units_share() */
/* The prices are rough, and may add up to more than all the time of very short work. */
#define ESTIMATED_SHARE_MAX 0.8

/* In nanoseconds, by enum query_use. docs/overhead.md says where they come from. */
static const double gpu_prices[QUERY_USE_COUNT] = {1200, 1500, 120, 1100};
static const double software_prices[QUERY_USE_COUNT] = {30000, 5000, 50000, 3000};

void sampling_cost_add(struct sampling_cost *sampling, const struct scope_frame *frame)
{
    if (!scope_has(frame->frame, COLUMN_GPU_TIME_NS))
        return;
    if (frame->first_part)
        sampling->gpu_ns += (double)frame->frame->values[COLUMN_GPU_TIME_NS].u;
    for (size_t i = 0; i < frame->call_count; i++) {
        for (int use = 0; !frame->calls[i].repeated && use < QUERY_USE_COUNT; use++)
            sampling->queries[use] += (double)frame->calls[i].queries[use];
    }
}

void sampling_cost_close(struct sampling_cost *sampling, const struct layer_cost *cost,
                         uint32_t device_type)
{
    const double *prices =
        device_type == VK_PHYSICAL_DEVICE_TYPE_CPU ? software_prices : gpu_prices;
    double ns[QUERY_USE_COUNT], total_ns = 0;
    for (int use = 0; use < QUERY_USE_COUNT; use++)
        total_ns += ns[use] = prices[use] * sampling->queries[use];
    sampling->is_mostly_counters = ns[QUERY_COUNTERS] + ns[QUERY_DRAW_COUNTERS] > total_ns / 2;
    if (cost->bursts >= MEASURED_BURSTS_MIN) {
        sampling->is_measured = true;
        sampling->slowdown = (double)cost->sampled_length_ppm / 1e6 - 1;
        sampling->margin = 2 * sqrt((double)cost->sampled_length_variance_ppm / 1e6);
    } else if (total_ns > 0 && sampling->gpu_ns > 0) {
        double share = total_ns / sampling->gpu_ns;
        sampling->is_beyond_estimate = share > ESTIMATED_SHARE_MAX;
        sampling->slowdown = sampling->is_beyond_estimate ? SUMMARY_ABSENT : share / (1 - share);
    }
}

/* An upper bound or a margin, which stays true if it is raised to what can be printed. */
static struct number_text bound_text(double share)
{
    return units_share(fmax(share, SHARE_STEP));
}

static void describe_slowdown(struct text *text, const struct sampling_cost *sampling)
{
    if (sampling->is_beyond_estimate)
        text_add(text, "may be most of the GPU time");
    else if (sampling->is_measured && sampling->slowdown <= sampling->margin)
        text_format(text, "adds less than %s to a sampled frame",
                    bound_text(fmax(sampling->slowdown, 0) + sampling->margin).text);
    else if (sampling->is_measured)
        text_format(text, "adds %s (+-%s) to a sampled frame", units_share(sampling->slowdown).text,
                    bound_text(sampling->margin).text);
    else if (sampling->slowdown < SHARE_STEP)
        text_format(text, "adds less than %s to the GPU time", units_share(SHARE_STEP).text);
    else
        text_format(text, "adds ~%s to the GPU time", units_share(sampling->slowdown).text);
}

void sampling_cost_describe(struct text *text, const struct summary *summary)
{
    describe_slowdown(text, &summary->sampling);
    if (summary->sampling.is_measured) {
        text_add(text, ", measured against the others");
        return;
    }
    double count = 0;
    for (int use = 0; use < QUERY_USE_COUNT; use++)
        count += summary->sampling.queries[use];
    text_format(text, ", estimated from %s queries", units_count(count).text);
}

/* The option that saves most in a sampled frame, or NULL if there is none left. */
static const char *cheaper_option(const struct summary *summary)
{
    if (summary->sampling.is_mostly_counters)
        return "--counters time";
    return summary->detail == DETAIL_DRAW   ? "--detail pass"
           : summary->detail == DETAIL_PASS ? "--detail submit"
                                            : NULL;
}

bool sampling_cost_advise(struct text *text, const struct summary *summary)
{
    const struct sampling_cost *sampling = &summary->sampling;
    if (!sampling->is_beyond_estimate &&
        !(sampling->slowdown - sampling->margin > ADVISED_SLOWDOWN_MIN))
        return false;
    text_add(text, "Sampling ");
    describe_slowdown(text, sampling);
    text_add(text, ", and the times here include that.");
    if (cheaper_option(summary))
        text_format(text, " Running with %s would lower it.", cheaper_option(summary));
    if (!summary->has_budget)
        text_add(text, " With --budget 2% only a few frames would bear it.");
    return true;
}
