#include "cli/analysis/summary/verdict.h"

#include "cli/support/units.h"

/* docs/frame-pace.md lists these thresholds. */
#define SLACK_SHARE 0.1
#define EVIDENCE_SHARE_MIN 0.05
#define LIMITER_SPREAD_MAX 0.01
#define LIMITER_FRAMES_MIN 10

enum pace_limit verdict_judge_frame(const struct frame_pace *frame, bool has_vsync)
{
    const double *values = frame->values;
    double length = values[PACE_LENGTH], gpu = values[PACE_GPU_BUSY];
    double cpu = length - pace_waits(values), slack = SLACK_SHARE * length;
    if (length - gpu <= slack)
        return LIMIT_GPU;
    /* Any wait may be for the queue without timestamps. */
    if (frame->is_partial)
        return length - cpu <= slack && values[PACE_OTHER_WAITS] <= slack ? LIMIT_CPU
                                                                          : LIMIT_UNKNOWN;
    if (isnan(cpu))
        return LIMIT_NOT_GPU;
    /* The render thread may leave the waiting to another, and then only seems to work. */
    if (has_vsync && values[PACE_GPU_HELD] > slack && values[PACE_OTHER_WAITS] > slack)
        return LIMIT_DISPLAY;
    if (length - cpu <= slack)
        return LIMIT_CPU;
    /* If an acquire returns early, the GPU waits for the image, and the program for its fence. */
    double held = isnan(values[PACE_GPU_HELD]) ? length - gpu - cpu : values[PACE_GPU_HELD];
    if (has_vsync && fmax(values[CALL_CLASS_WAIT_DISPLAY], held) > slack)
        return LIMIT_DISPLAY;
    /* They take turns. A present may wait for the GPU, so the display gets what the two leave. */
    double display = fmin(values[CALL_CLASS_WAIT_DISPLAY], length - gpu - cpu);
    if (display > fmax(gpu, cpu))
        return LIMIT_DISPLAY;
    return gpu >= cpu ? LIMIT_GPU : LIMIT_CPU;
}

static double weight_of(const struct summary *summary, enum pace_limit limit)
{
    const struct limit_totals *totals = &summary->pace.limits[limit];
    bool by_time = summary->shape.never_presents && totals->frames > 0;
    return (double)totals->frames * (by_time ? totals->means[PACE_LENGTH] : 1);
}

enum pace_limit verdict_of(const struct summary *summary)
{
    enum pace_limit first = 0;
    for (enum pace_limit limit = 0; limit < LIMIT_COUNT; limit++)
        first = weight_of(summary, limit) > weight_of(summary, first) ? limit : first;
    /* Frames that count shaders are slow, and the others wait for them. */
    return weight_of(summary, first) > 0 && !summary_counts_shaders(summary) ? first : LIMIT_COUNT;
}

double verdict_share(const struct summary *summary, enum pace_limit limit)
{
    double total = 0;
    for (enum pace_limit other = 0; other < LIMIT_COUNT; other++)
        total += weight_of(summary, other);
    return weight_of(summary, limit) / total;
}

const char *verdict_limit_name(enum pace_limit limit)
{
    static const char *const names[LIMIT_COUNT] = {[LIMIT_GPU] = "gpu",
                                                   [LIMIT_DISPLAY] = "display",
                                                   [LIMIT_CPU] = "cpu",
                                                   [LIMIT_NOT_GPU] = "cpu_or_display",
                                                   [LIMIT_UNKNOWN] = "unknown"};
    return names[limit];
}

/* What the render thread does, for each enum call_class and PACE_OUTSIDE. */
static const char *const activities[PACE_OUTSIDE + 1] = {
    [CALL_CLASS_WAIT_GPU] = "waiting for the GPU",
    [CALL_CLASS_WAIT_DISPLAY] = "acquiring and presenting",
    [CALL_CLASS_SUBMIT] = "submitting",
    [CALL_CLASS_COMPILE] = "compiling",
    [CALL_CLASS_MEMORY] = "allocating and mapping memory",
    [CALL_CLASS_HOST_COPY] = "copying images",
    [CALL_CLASS_SWAPCHAIN] = "creating swapchains",
    [PACE_OUTSIDE] = "outside Vulkan",
};

/* The costliest activity of the frames that the CPU limits, apart from waiting. */
static size_t main_cpu_activity(const struct summary *summary)
{
    const double *means = summary->pace.limits[LIMIT_CPU].means;
    size_t found = PACE_OUTSIDE;
    for (enum call_class class = 0; class < CALL_CLASS_COUNT; class ++)
        found = !call_class_is_wait(class) && means[class] > means[found] ? class : found;
    return found;
}

void verdict_add_limit(struct text *text, const struct summary *summary, enum pace_limit limit)
{
    if (limit == LIMIT_CPU)
        text_format(text, "the CPU %s", activities[main_cpu_activity(summary)]);
    else if (limit == LIMIT_NOT_GPU)
        text_add(text, summary->shape.never_presents ? "the CPU" : "the CPU or the display");
    else if (limit == LIMIT_UNKNOWN)
        text_add(text, "not known (a queue has no timestamps)");
    else
        text_add(text, limit == LIMIT_GPU ? "the GPU" : "the display");
}

void verdict_add_shares(struct text *text, const struct summary *summary)
{
    enum pace_limit verdict = verdict_of(summary);
    bool by_time = summary->shape.never_presents;
    verdict_add_limit(text, summary, verdict);
    text_format(text, by_time ? " for %s of the time" : " in %s of the frames",
                units_share(verdict_share(summary, verdict)).text);
    for (enum pace_limit limit = 0; limit < LIMIT_COUNT; limit++) {
        if (limit == verdict || summary->pace.limits[limit].frames == 0)
            continue;
        text_add(text, ", ");
        verdict_add_limit(text, summary, limit);
        text_format(text, by_time ? " for %s" : " in %s",
                    units_share(verdict_share(summary, limit)).text);
    }
}

/* A time of the verdict's frames: its mean, or its share if those frames are only submits. */
static struct number_text evidence_figure(const struct summary *summary, size_t value)
{
    const struct limit_totals *totals = &summary->pace.limits[verdict_of(summary)];
    return summary->shape.never_presents
               ? units_share(totals->means[value] / totals->means[PACE_LENGTH])
               : units_time(totals->means[value]);
}

static bool looks_like_limiter(const struct summary *summary)
{
    const struct quantiles *lengths = &summary->frame_time;
    return verdict_of(summary) == LIMIT_CPU && main_cpu_activity(summary) == PACE_OUTSIDE &&
           !summary->shape.never_presents && lengths->count >= LIMITER_FRAMES_MIN &&
           lengths->p95 - lengths->p25 <= LIMITER_SPREAD_MAX * lengths->median;
}

void verdict_add_evidence(struct text *text, const struct summary *summary)
{
    enum pace_limit verdict = verdict_of(summary);
    const double *means = summary->pace.limits[verdict].means;
    double least = EVIDENCE_SHARE_MIN * means[PACE_LENGTH];
    bool by_time = summary->shape.never_presents;
    if (by_time)
        text_add(text, "in that time");
    else
        text_format(text, "per frame of %s", evidence_figure(summary, PACE_LENGTH).text);
    text_format(text, ": GPU %s%s busy", summary_is_partial(summary) ? "at least " : "",
                evidence_figure(summary, PACE_GPU_BUSY).text);
    if (verdict == LIMIT_DISPLAY && means[PACE_GPU_HELD] > means[CALL_CLASS_WAIT_DISPLAY])
        text_format(text, ", %s waiting for an image",
                    evidence_figure(summary, PACE_GPU_HELD).text);
    if (isnan(means[PACE_OUTSIDE])) {
        text_add(text, "; the program's calls are not known");
        return;
    }
    text_format(text, "; %s thread", by_time ? "submitting" : "render");
    const char *separator = "";
    for (size_t i = 0; i <= PACE_OUTSIDE; i++) {
        if (means[i] < least)
            continue;
        text_format(text, "%s %s %s", separator, evidence_figure(summary, i).text, activities[i]);
        separator = ",";
    }
    if (looks_like_limiter(summary))
        text_add(text, "; frames this even may come from a frame limiter");
}

void verdict_add_why_none(struct text *text, const struct summary *summary)
{
    if (summary->from_baseline)
        text_add(text, "A baseline does not say what limits the program.");
    else if (summary_counts_shaders(summary))
        text_add(text, "Counting in shaders slows the frames, so only a run without the counter "
                       "group `shader` says what limits the program.");
    else
        text_add(text, "No frame has both a length and a GPU time, so it is not known what limits "
                       "the program.");
}
