#include "cli/render/text/report_head.h"

#include <inttypes.h>

#include "cli/analysis/summary/frame_offer.h"
#include "cli/analysis/summary/sampling_cost.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/analysis/summary/verdict.h"
#include "cli/support/units.h"
#include "common/os/os.h"
#include "common/settings/settings.h"

#define PREFIX_WIDTH 10

struct head {
    report_head_reader *read;
    void *context;
    struct text text; /* of the line that is being written */
};

static void describe_frames(struct text *text, const struct summary *summary)
{
    uint64_t count = summary_frames(summary);
    if (count == 1)
        text_format(text, "1 (frame %" PRIu64 ")", summary->first_frame);
    else
        text_format(text, "%s (%" PRIu64 "-%" PRIu64 ")", units_count((double)count).text,
                    summary->first_frame, summary->last_frame);
    text_format(text, " of %s; frame end: %s; detail: %s", summary->program, summary->frame_end,
                detail_names[summary->detail]);
    const struct swapchain_facts *swapchain = &summary->pace.swapchain;
    if (swapchain->width > 0)
        text_format(text, "; %" PRIu64 "x%" PRIu64 " %s", swapchain->width, swapchain->height,
                    present_mode_name(swapchain->present_mode));
}

static void describe_startup(struct text *text, const struct summary *summary)
{
    const struct run_shape *shape = &summary->shape;
    const char *them = shape->warmup_frames == 1 ? "it" : "them";
    sentence_add_count(text, shape->warmup_frames, "frame");
    text_add(text, summary->left_out_frames > 0 ? " left out" : " included");
    if (!isnan(shape->warmup_gpu_ns))
        text_format(text, " (%s of GPU time)", units_time(shape->warmup_gpu_ns).text);
    if (summary->left_out_frames > 0)
        text_format(text, "; --skip 0 includes %s", them);
    else
        text_format(text, "; --skip %" PRIu64 " leaves %s out", shape->first_warm_frame, them);
}

static void describe_run(struct text *text, const struct summary *summary)
{
    static const char *const nouns[2][2] = {{"frame", "submit"},
                                            {"sampled frame", "sampled submit"}};
    sentence_add_count(text, summary_frames(summary) + summary->left_out_frames,
                       nouns[summary->has_budget][summary->shape.never_presents]);
    text_format(text, " of %s", summary->program);
    if (summary->shape.warmup_frames > 0)
        text_add(text, ", with the start-up");
    text_format(text, "; detail: %s", detail_names[summary->detail]);
}

static const char *partial_mark(const struct summary *summary)
{
    return summary_is_partial(summary) ? "partial: at least " : "";
}

static void describe_busy(struct text *text, const struct summary *summary, double percent)
{
    text_format(text, "; busy %s%s of the time", summary_is_partial(summary) ? "at least " : "",
                units_value(percent, UNIT_PERCENT).text);
}

static void describe_run_time(struct text *text, const struct summary *summary)
{
    if (summary_counts_shaders(summary) && summary->columns.items[summary->time_column].collected)
        text_add(text, "no total times or shader counts, because work is either timed or counted");
    else if (isnan(summary->run_time))
        text_add(text, "time not measured");
    else
        text_format(text, "%s%s in all", partial_mark(summary), units_time(summary->run_time).text);
    if (!isnan(summary->steady_busy_percent) && !summary_counts_shaders(summary)) {
        describe_busy(text, summary, summary->steady_busy_percent);
        text_add(text, summary->shape.warmup_frames > 0 ? " after the start-up" : "");
    }
}

static void describe_rate(struct text *text, const struct summary *summary)
{
    const struct quantiles *time = &summary->frame_time;
    if (time->mean > 0)
        text_format(text, "%s %s; ", units_count((double)NS_PER_SECOND / time->mean).text,
                    summary->shape.never_presents ? "submits/s" : "fps");
    text_format(text, "frame time %s", units_time(time->median).text);
    if (time->count > 1) {
        bool has_p99 = !isnan(time->p99);
        text_format(text, " median, %s %s, %s max",
                    units_time(has_p99 ? time->p99 : time->p95).text, has_p99 ? "p99" : "p95",
                    units_time(time->max).text);
    }
}

static void describe_gpu(struct text *text, const struct summary *summary)
{
    const struct stats *frame = &summary->paths.items[SUMMARY_ROOT].stats;
    double busy = summary_busy_percent(summary);
    text_add(text, frame->time.count ? partial_mark(summary) : "");
    text_add(text, frame->time.count ? units_time(frame->time.median).text : "time not measured");
    if (frame->time.count > 1)
        text_format(text, " median, %s p95, %s max", units_time(frame->time.p95).text,
                    units_time(frame->time.max).text);
    if (!isnan(busy))
        describe_busy(text, summary, busy);
}

static void describe_overhead(struct text *text, const struct layer_cost *cost)
{
    double submits = cost->submits ? (double)cost->submits : 1;
    text_format(
        text, "%s per submit, %s of worker CPU time, %s plus the driver's memory",
        units_time(round((double)cost->submit_cpu_ns / submits)).text,
        units_time((double)cost->worker_cpu_ns).text,
        units_value((double)cost->host_bytes + (double)cost->device_bytes, UNIT_BYTES).text);
    if (cost->dropped_samples > 0) {
        text_add(text, ", ");
        sentence_add_count(text, cost->dropped_samples, "dropped sample");
    }
}

static void describe_budget(struct text *text, const struct summary *summary)
{
    const char *noun = summary->shape.never_presents ? "submit" : "frame";
    uint64_t sampled = summary_frames(summary) + summary->left_out_frames;
    uint64_t all = sampled + summary->unsampled_frames;
    text_format(text, "%s; sampled ", summary_setting(summary, "budget"));
    if (summary->unsampled_frames == 0) {
        sentence_add_count(text, sampled, noun);
        return;
    }
    text_format(text, "%s of ", units_count((double)sampled).text);
    sentence_add_count(text, all, noun);
    text_format(text, " (%s)", units_share((double)sampled / (double)all).text);
}

static void describe_shaders(struct text *text, const struct summary *summary)
{
    const char *noun = summary->shape.never_presents ? "submit" : "frame";
    if (summary->pass_count > 1)
        text_format(text, "counted in 1 of every %u %ss, apart from the other counters",
                    summary->pass_count, noun);
    else
        text_format(text, "counted in every sampled %s", noun);
    if (!isnan(summary_mean(summary, &summary->paths.items[SUMMARY_ROOT].stats,
                            COUNTER_GPU_BUSY_PERCENT)))
        text_format(text, "; %s lengths include the slower counting %ss", noun, noun);
}

static void end_line(struct head *head, const char *prefix)
{
    head->read(head->context, prefix, text_string(&head->text));
    head->text.length = 0;
}

static void add_frame_offer(struct head *head, const struct summary *summary)
{
    uint32_t label = frame_offer_find(summary);
    if (label == SUMMARY_NONE)
        return;
    text_add(&head->text, "The program never presents, but a label repeats. For its frames, add");
    end_line(head, "Hint");
    frame_offer_write(&head->text, summary, label);
    end_line(head, "");
}

static void add_frames(struct head *head, const struct summary *summary)
{
    describe_frames(&head->text, summary);
    end_line(head, "Frames");
    if (summary->shape.warmup_frames > 0) {
        describe_startup(&head->text, summary);
        end_line(head, "Start-up");
    }
    if (summary->frame_time.count > 0) {
        describe_rate(&head->text, summary);
        end_line(head, "Rate");
    }
    describe_gpu(&head->text, summary);
    end_line(head, "GPU");
}

bool report_head_walk(const struct report *report, report_head_reader *read, void *context)
{
    const struct summary *summary = report->summary;
    struct head head = {.read = read, .context = context};
    text_format(&head.text, "%s; %s", summary->device, summary->driver);
    end_line(&head, "Device");
    if (summary_frames(summary) == 0 && summary->has_budget) {
        text_format(&head.text, "none: the budget sampled none of these frames of %s",
                    summary->program);
        end_line(&head, "Frames");
    } else if (summary_frames(summary) == 0) {
        text_format(&head.text,
                    "none: the capture of %s has no complete frame. Was sampling paused, or did "
                    "the program exit before the range given to --frames?",
                    summary->program);
        end_line(&head, "Frames");
    } else if (report->per == REPORT_PER_FRAME) {
        add_frames(&head, summary);
    } else {
        describe_run(&head.text, summary);
        end_line(&head, "Run");
        describe_run_time(&head.text, summary);
        end_line(&head, "GPU");
    }
    if (verdict_of(summary) != LIMIT_COUNT) {
        verdict_add_shares(&head.text, summary);
        end_line(&head, "Limit");
    }
    /* Without calls, the line about the GPU has all the evidence. */
    if (verdict_of(summary) != LIMIT_COUNT && summary->has_calls) {
        verdict_add_evidence(&head.text, summary);
        end_line(&head, "Evidence");
    }
    if (summary_counts_shaders(summary)) {
        describe_shaders(&head.text, summary);
        end_line(&head, "Shaders");
    }
    if (summary->has_budget) {
        describe_budget(&head.text, summary);
        end_line(&head, "Budget");
    }
    if (sampling_cost_is_known(&summary->sampling)) {
        sampling_cost_describe(&head.text, summary);
        end_line(&head, "Sampling");
    }
    if (summary->has_cost) {
        describe_overhead(&head.text, &summary->cost);
        end_line(&head, "Overhead");
    }
    if (report->exact_pattern) {
        text_format(&head.text, "exact, because no merged path matches \"%s\"",
                    report->exact_pattern);
        end_line(&head, "Paths");
    }
    add_frame_offer(&head, summary);
    return text_finish(&head.text);
}

struct printed_head {
    struct page *page;
    size_t lines;
};

static void print_line(void *context, const char *prefix, const char *text)
{
    struct printed_head *head = context;
    if (*prefix)
        page_paragraph(head->page, STYLE_BOLD, prefix, PREFIX_WIDTH, "%s", text);
    else /* never wrapped, so that it can be pasted */
        fprintf(head->page->out, "%*s%s\n", PREFIX_WIDTH, "", text);
    head->lines++;
}

bool report_head_print(struct page *page, const struct report *report, size_t *lines)
{
    struct printed_head head = {.page = page};
    bool ok = report_head_walk(report, print_line, &head);
    *lines = head.lines;
    return ok;
}
