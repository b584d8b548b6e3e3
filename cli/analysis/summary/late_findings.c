#include "cli/analysis/summary/late_findings.h"

#include <inttypes.h>

#include "cli/analysis/summary/outlier.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/support/units.h"

/* docs/frame-pace.md lists these thresholds. */
#define CAUSE_SHARE_MIN 0.1
#define UNUSUAL_OVER_MEDIAN 2.0
#define UNUSUAL_BYTES_MIN 1048576.0

/* A set of enum call_class. */
#define CLASS_BIT(class) (1U << (class))
#define WAIT_CLASSES (CLASS_BIT(CALL_CLASS_WAIT_GPU) | CLASS_BIT(CALL_CLASS_WAIT_DISPLAY))

/* A finding that is being written. */
struct late_finding {
    const struct summary *summary;
    const struct late_frame *frame;
    struct text *text;
    const struct slow_frame *awaited; /* set if it waited for the work of a slow frame */
    bool awaits_gpu;
};

static double excess_of(const struct late_finding *finding, size_t value)
{
    return finding->frame->own.values[value] - finding->summary->pace.medians[value];
}

/* The command of some classes in which a thread spent the most time. */
static enum call_type longest_type(const struct call_amounts by_type[CALL_TYPE_COUNT],
                                   uint32_t classes)
{
    enum call_type longest = CALL_TYPE_COUNT;
    for (enum call_type type = 0; type < CALL_TYPE_COUNT; type++) {
        if (classes & CLASS_BIT(call_type_class(type)) &&
            (longest == CALL_TYPE_COUNT || by_type[type].busy_ns > by_type[longest].busy_ns))
            longest = type;
    }
    return longest;
}

static struct call_amounts class_total(const struct call_amounts by_type[CALL_TYPE_COUNT],
                                       enum call_class class)
{
    struct call_amounts total = {0};
    for (enum call_type type = 0; type < CALL_TYPE_COUNT; type++) {
        if (call_type_class(type) == class)
            call_amounts_add(&total, &by_type[type]);
    }
    return total;
}

/* Appends "compiled 3 pipelines for 410 ms". Modules are told of only if there is nothing else. */
static void add_compiling(struct text *text, const struct call_amounts by_type[CALL_TYPE_COUNT])
{
    struct call_amounts total = class_total(by_type, CALL_CLASS_COMPILE);
    uint64_t shaders =
        by_type[CALL_CREATE_SHADERS].created + by_type[CALL_CREATE_SHADER_MODULE].created;
    uint64_t pipelines = total.created - shaders;
    text_add(text, "compiled ");
    sentence_add_count(text, pipelines ? pipelines : shaders, pipelines ? "pipeline" : "shader");
    if (total.cache_hits > 0)
        text_format(text, " (%s from the pipeline cache)",
                    units_count((double)total.cache_hits).text);
    text_format(text, " for %s", units_time((double)total.busy_ns).text);
}

static const struct slow_frame *find_slow_frame(const struct summary *summary, uint64_t number)
{
    for (uint32_t i = 0; i < summary->slow_frame_count; i++) {
        const struct slow_frame *frame = &summary->slow_frames[i];
        if (frame->number == number &&
            outlier_is_slow(frame->time, &summary->paths.items[SUMMARY_ROOT].stats.time))
            return frame;
    }
    return NULL;
}

static uint32_t awaited_path(const struct late_finding *finding)
{
    const struct slow_frame *slow = finding->awaited;
    return slow && slow->path != SUMMARY_ROOT ? slow->path : SUMMARY_NONE;
}

/* Notes that the frame waited for the GPU. Returns whether it could name the work. */
static bool add_awaited_work(struct late_finding *finding)
{
    const struct late_frame *frame = finding->frame;
    finding->awaits_gpu = true;
    finding->awaited = find_slow_frame(finding->summary, frame->awaited.number);
    if (awaited_path(finding) == SUMMARY_NONE)
        return false;
    text_add(finding->text, ", where ");
    sentence_add_path(finding->text, finding->summary, finding->awaited->path);
    if (frame->awaited.number != frame->own.number)
        text_format(finding->text, " of frame %" PRIu64, frame->awaited.number);
    text_format(finding->text, " ran for %s", units_time(finding->awaited->path_time).text);
    return true;
}

/* The GPU's load tells what was waited for, and not the call: any wait can be for either. */
static void explain_waits(struct late_finding *finding, double excess)
{
    const struct late_frame *frame = finding->frame;
    struct text *text = finding->text;
    uint32_t submits = finding->summary->pace.is_software ? CLASS_BIT(CALL_CLASS_SUBMIT) : 0;
    enum call_type type = longest_type(frame->on_render_thread, WAIT_CLASSES | submits);
    double gpu_excess = excess_of(finding, PACE_GPU_BUSY);
    text_format(text, " It waited %s", units_time(pace_waits(frame->own.values)).text);
    if (!(gpu_excess >= excess / 2)) {
        bool awaits_display =
            call_type_class(type) == CALL_CLASS_WAIT_DISPLAY && !frame->own.is_partial;
        text_format(text, "%s in %s",
                    awaits_display && !isnan(gpu_excess) ? " for the display" : "",
                    call_type_name(type));
        if (isnan(gpu_excess))
            text_add(text, "; the GPU's work was not timed.");
        else
            text_format(text, ", while %s worked for %s.",
                        frame->own.is_partial ? "the queues with timestamps" : "the GPU",
                        units_time(frame->own.values[PACE_GPU_BUSY]).text);
        return;
    }
    text_add(text, " for the GPU");
    if (!add_awaited_work(finding))
        text_format(text, ", in %s", call_type_name(type));
    text_char(text, '.');
}

/* If other threads were held up that long, the render thread probably waited for them. */
static void explain_outside(struct late_finding *finding, double excess)
{
    const struct late_frame *frame = finding->frame;
    struct text *text = finding->text;
    text_format(text, " %s passed outside Vulkan calls",
                units_time(frame->own.values[PACE_OUTSIDE]).text);
    if ((double)class_total(frame->on_other_threads, CALL_CLASS_COMPILE).busy_ns >= excess / 2) {
        text_add(text, ", while other threads ");
        add_compiling(text, frame->on_other_threads);
    } else if (!finding->awaits_gpu && excess_of(finding, PACE_OTHER_WAITS) >= excess / 2 &&
               excess_of(finding, PACE_GPU_BUSY) >= excess / 2) {
        text_add(text, ", while another thread waited for the GPU");
        add_awaited_work(finding);
    }
    text_char(text, '.');
}

static void explain_calls(struct late_finding *finding, enum call_class class)
{
    const struct call_amounts *by_type = finding->frame->on_render_thread;
    struct text *text = finding->text;
    if (class == CALL_CLASS_COMPILE) {
        text_add(text, " It ");
        add_compiling(text, by_type);
        text_add(text, " on the render thread.");
        return;
    }
    enum call_type type = longest_type(by_type, CLASS_BIT(class));
    text_format(text, " It spent %s in %s", units_time((double)by_type[type].busy_ns).text,
                call_type_name(type));
    if (class == CALL_CLASS_HOST_COPY && call_amounts_have_bytes(&by_type[type]))
        text_format(text, ", for %s", units_value((double)by_type[type].bytes, UNIT_BYTES).text);
    text_char(text, '.');
}

/* Gives the render thread's activities that hold much of the extra time, the largest first. */
static void explain_time(struct late_finding *finding)
{
    double excesses[PACE_OUTSIDE + 1];
    for (size_t i = 0; i <= PACE_OUTSIDE; i++)
        excesses[i] = excess_of(finding, i);
    excesses[CALL_CLASS_WAIT_GPU] += excesses[CALL_CLASS_WAIT_DISPLAY];
    excesses[CALL_CLASS_WAIT_DISPLAY] = 0;
    double least_further = fmax(CAUSE_SHARE_MIN * excess_of(finding, PACE_LENGTH),
                                finding->summary->pace.medians[PACE_LENGTH]);
    for (bool is_first = true;; is_first = false) {
        size_t cause = 0;
        for (size_t i = 0; i <= PACE_OUTSIDE; i++)
            cause = excesses[i] > excesses[cause] ? i : cause;
        if (!(excesses[cause] > (is_first ? 0 : least_further)))
            return;
        if (cause == PACE_OUTSIDE)
            explain_outside(finding, excesses[cause]);
        else if (cause == CALL_CLASS_WAIT_GPU)
            explain_waits(finding, excesses[cause]);
        else
            explain_calls(finding, (enum call_class)cause);
        excesses[cause] = 0;
    }
}

/* The bytes of a frame if they are unusually many, and else 0. Even a small download must wait. */
static double unusual_bytes(const struct summary *summary, const struct frame_pace *frame,
                            enum pace_value value)
{
    double bytes = frame->values[value], usual = summary->pace.medians[value];
    bool is_large = value == PACE_DOWNLOAD_BYTES || bytes - usual >= UNUSUAL_BYTES_MIN;
    return is_large && bytes >= UNUSUAL_OVER_MEDIAN * usual ? bytes : 0;
}

/* Gives what else the frame did that others do not, as a sentence about `subject`. */
static void add_unusual_work(struct late_finding *finding, const struct frame_pace *frame,
                             const char *subject)
{
    const struct summary *summary = finding->summary;
    double uploaded = unusual_bytes(summary, frame, PACE_UPLOAD_BYTES);
    double downloaded = unusual_bytes(summary, frame, PACE_DOWNLOAD_BYTES);
    const struct {
        const char *verb;
        double bytes;
    } amounts[] = {
        {"allocated", unusual_bytes(summary, frame, PACE_ALLOCATED_BYTES)},
        {"uploaded", uploaded},
        {"read back", downloaded},
        {"copied", uploaded + downloaded ? 0 : unusual_bytes(summary, frame, PACE_TRANSFER_BYTES)},
    };
    size_t count = frame->first_uses > 0, told = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(amounts); i++)
        count += amounts[i].bytes > 0;
    if (count == 0)
        return;
    struct text *text = finding->text;
    text_format(text, " %s", subject);
    for (size_t i = 0; i < ARRAY_LENGTH(amounts); i++) {
        if (amounts[i].bytes > 0)
            text_format(text, "%s%s %s", sentence_list_separator(told++, count), amounts[i].verb,
                        units_value(amounts[i].bytes, UNIT_BYTES).text);
    }
    if (frame->first_uses > 0)
        text_format(text, "%smade the first use of pipeline %s",
                    sentence_list_separator(told, count), frame->first_used_pipeline);
    if (frame->first_uses > 1)
        text_format(text, " and %s more", units_count((double)frame->first_uses - 1).text);
    text_char(text, '.');
}

static void explain(struct late_finding *finding)
{
    const struct late_frame *frame = finding->frame;
    double gpu_time = frame->own.values[PACE_GPU_TIME];
    if (!frame_pace_has_calls(&frame->own)) {
        if (isnan(gpu_time))
            text_add(finding->text, ". The budget did not sample it, so the cause is not known.");
        else if (frame->own.is_partial)
            text_add(finding->text, ". A queue has no timestamps, so the cause is not known.");
        else
            text_format(finding->text,
                        ", but its GPU work took %s. The program was busy on the CPU, or waiting.",
                        units_time(gpu_time).text);
        return;
    }
    text_char(finding->text, '.');
    explain_time(finding);
    add_unusual_work(finding, &frame->own, "It");
    if (finding->awaits_gpu && frame->awaited.number != frame->own.number) {
        char subject[sizeof("Frame 18446744073709551615")];
        snprintf(subject, sizeof(subject), "Frame %" PRIu64, frame->awaited.number);
        add_unusual_work(finding, &frame->awaited, subject);
    }
}

/* Without calls, only a finding about a slow frame can tell of the GPU's work. */
static bool is_late(const struct summary *summary, const struct late_frame *frame)
{
    double length = frame->own.values[PACE_LENGTH];
    if (!(length >= outlier_late_limit(summary)))
        return false;
    double gpu_excess =
        frame->recent_gpu_time - summary->paths.items[SUMMARY_ROOT].stats.time.median;
    return frame_pace_has_calls(&frame->own) ||
           !(gpu_excess > (length - summary->frame_time.median) / 2 ||
             frame->recent_gpu_time > length / 2);
}

/* Periodic work has its finding about a slow frame, and a burst of submits is waited for whole. */
static bool is_usual_wait(const struct late_finding *finding)
{
    return finding->awaited ? outlier_is_recurring(finding->summary, finding->awaited)
                            : finding->awaits_gpu && finding->summary->shape.never_presents;
}

static void mark_repeat(struct summary *summary, const struct slow_frame *slow)
{
    for (size_t i = 0; i < summary->findings.count; i++) {
        struct summary_note *other = &summary->findings.items[i];
        other->is_repeat |= strcmp(other->topic, "slow_frame") == 0 && other->frame == slow->number;
    }
}

/* Takes the longer of the two lists' next frames. Returns NULL after the last. */
static const struct late_frame *next_longest(const struct run_pace *pace, size_t *waiting,
                                             size_t *working)
{
    const struct late_frame *a =
        *waiting < pace->waiting.count ? &pace->waiting.items[*waiting] : NULL;
    const struct late_frame *b =
        *working < pace->working.count ? &pace->working.items[*working] : NULL;
    bool takes_a = a && (!b || a->own.values[PACE_LENGTH] > b->own.values[PACE_LENGTH]);
    ++*(takes_a ? waiting : working);
    return takes_a ? a : b;
}

double late_findings_add(struct summary *summary, struct text *text)
{
    const struct run_pace *pace = &summary->pace;
    double idle_time = 0;
    size_t waiting = 0, working = 0, told = 0;
    const struct late_frame *frame;
    while (told < LATE_FRAMES_MAX && (frame = next_longest(pace, &waiting, &working))) {
        if (!is_late(summary, frame))
            continue;
        double length = frame->own.values[PACE_LENGTH];
        bool is_startup = frame->own.number < summary->shape.first_warm_frame;
        struct late_finding finding = {.summary = summary, .frame = frame, .text = text};
        text_format(text, "Late frame %" PRIu64 "%s: it lasted ", frame->own.number,
                    is_startup ? ", in the start-up" : "");
        outlier_describe(text, length, &summary->frame_time);
        explain(&finding);
        if (is_usual_wait(&finding)) {
            text->length = 0;
            continue;
        }
        if (finding.awaited)
            mark_repeat(summary, finding.awaited);
        if (++told == LATE_FRAMES_MAX && pace->late_count > LATE_FRAMES_MAX)
            text_format(text, " In all, %s%s frames were late.",
                        pace->is_late_count_sampled ? "~" : "", units_count(pace->late_count).text);
        double excess = length - summary->frame_time.median;
        struct summary_note note = {.topic = "late_frame",
                                    .path = awaited_path(&finding),
                                    .frame = frame->own.number,
                                    .path_frame = frame->awaited.number,
                                    .stake = excess};
        sentence_to_finding(summary, note, text);
        if (!is_startup && !isnan(frame->own.values[PACE_GPU_BUSY]))
            idle_time += fmax(excess - fmax(excess_of(&finding, PACE_GPU_BUSY), 0), 0);
    }
    return idle_time;
}
