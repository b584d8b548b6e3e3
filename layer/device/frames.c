#include "layer/device/frames.h"

#include <errno.h>
#include <string.h>

#include "common/model/frame_label.h"
#include "common/os/os.h"
#include "common/util/peak.h"

enum {
    /* A program that could present may make this many submits while it loads. After that, the layer
     * assumes that it never presents, and counts each submit as a frame. */
    LOADING_SUBMITS_MAX = 4096,
    /* After this many frames, a large `record_ahead` is forgotten. Otherwise one command buffer
     * that stayed open for long would delay every later `vktally start`. */
    RECORD_AHEAD_MEMORY_FRAMES = 64,
};

/* How long the ends of unsampled frames may wait for a record, so that `top` keeps moving. */
#define FRAME_ENDS_DELAY_NS (NS_PER_SECOND / 4)

static bool has_budget(const struct frames *frames)
{
    return frames->settings->budget > 0;
}

void frames_init(struct frames *frames, const struct settings *settings, bool enabled,
                 bool may_present)
{
    bool has_label_pattern = frame_label_has_wildcard(settings->frame_end_label);
    *frames = (struct frames){
        .settings = settings,
        .enabled = enabled,
        .may_present = may_present,
        .has_label_pattern = has_label_pattern,
        .lock = OS_MUTEX_INITIALIZER,
        .count.frame_end =
            settings->frame_end == FRAME_END_AUTO ? FRAME_END_SUBMIT : settings->frame_end,
        .count.window = settings->frame_end_window,
        .count.by_pattern = has_label_pattern,
        .until = settings->paused ? 0 : UINT64_MAX,
        .paused = settings->paused,
        .watch.enabled = enabled && settings_keep_ns(settings) > 0,
        .watch.slow_ns = settings->save_above_ns,
    };
    budget_init(&frames->budget, settings->budget);
    if (!pause_switch_init(&frames->pause_switch, settings->paused) && settings->paused)
        log_warn_once("`vktally start` cannot reach this program: %s", strerror(errno));
}

void frames_finish(struct frames *frames)
{
    pause_switch_finish(&frames->pause_switch);
}

/* Copies what recording threads and the worker need, so that neither takes the lock. */
static void publish_budget(struct frames *frames)
{
    const struct budget *budget = &frames->budget;
    frames->turn = budget->turn;
    frames->in_burst = budget_wants_queries(budget);
    if (frames->measured.bursts == budget->measured_bursts)
        return;
    double slowdown, variance;
    budget_measured_slowdown(budget, &slowdown, &variance);
    frames->measured.length_ppm = slowdown > -1 ? (uint64_t)((1 + slowdown) * 1e6) : 0;
    frames->measured.variance_ppm = (uint64_t)(variance * 1e6);
    frames->measured.bursts = budget->measured_bursts;
}

static void restart_count(struct frames *frames, struct frame_count count)
{
    frames->count = count;
    frames->frame = frame_number(count, &frames->position);
    frames->from = frames->record_ahead = frames->queries_from = 0;
    frames->record_ahead_frame = 0;
    frames->skipped.ends.count = 0;
    frames->frame_from_ns = 0;
    frame_watch_restart(&frames->watch);
    budget_init(&frames->budget, frames->settings->budget);
    publish_budget(frames);
    frames->until = frames->paused ? 0 : UINT64_MAX;
}

/* With `auto`, presents take over from submits, and frame boundaries take over from both. */
static void switch_frame_end(struct frames *frames, enum frame_end frame_end)
{
    if (frames->settings->frame_end == FRAME_END_AUTO && frames->count.frame_end != frame_end &&
        frames->count.frame_end != FRAME_END_BOUNDARY)
        restart_count(frames, (struct frame_count){.frame_end = frame_end});
}

/*
 * How many frames before the window recordings need queries. It is one more than was observed,
 * because threads that record ahead do not keep an exact pace.
 */
static uint64_t margin(const struct frames *frames)
{
    uint64_t record_ahead = frames->record_ahead;
    return record_ahead ? record_ahead + 1 : 0;
}

/* The first frame that has not begun, and whose command buffers are all recorded with queries. */
static uint64_t first_whole_frame(const struct frames *frames)
{
    uint64_t next = frames->frame + frames->frame_has_work;
    uint64_t with_queries = frames->queries_from + margin(frames);
    return next > with_queries ? next : with_queries;
}

/* Applies `vktally start` and `vktally stop`. Sampling changes only between frames. */
static void follow_pause_switch(struct frames *frames)
{
    bool paused = pause_switch_is_paused(&frames->pause_switch);
    if (paused == frames->paused)
        return;
    if (paused) {
        frames->until = frames->frame + frames->frame_has_work;
    } else {
        if (frames->until <= frames->frame)
            frames->from = first_whole_frame(frames);
        frames->until = UINT64_MAX;
    }
    frames->paused = paused;
}

void frames_add_reader(struct frames *frames)
{
    if (frames->has_reader)
        return;
    os_mutex_lock(&frames->lock);
    if (!frames_are_wanted(frames))
        frames->from = first_whole_frame(frames);
    frames->has_reader = true;
    os_mutex_unlock(&frames->lock);
}

struct frame_progress frames_progress(struct frames *frames)
{
    os_mutex_lock(&frames->lock);
    struct frame_progress progress = frames->progress;
    os_mutex_unlock(&frames->lock);
    return progress;
}

bool frames_have_records(struct frames *frames)
{
    os_mutex_lock(&frames->lock);
    bool has_records = frames->sequence > 0;
    os_mutex_unlock(&frames->lock);
    return has_records;
}

bool frames_may_join_first_frame(const struct frames *frames, const struct frame_place *place)
{
    return frames->settings->frame_end == FRAME_END_AUTO &&
           place->rule.frame_end == FRAME_END_SUBMIT &&
           place->first.id.number < LOADING_SUBMITS_MAX;
}

/* If the program presents later, everything that it has submitted so far becomes frame 0. */
static bool may_be_loading(const struct frames *frames, uint64_t frame)
{
    return frames->settings->frame_end == FRAME_END_AUTO && frames->may_present &&
           frames->count.frame_end == FRAME_END_SUBMIT && frame < LOADING_SUBMITS_MAX;
}

static bool samples_any(const struct frames *frames, uint64_t first, uint64_t last)
{
    const struct frame_range *window = &frames->settings->frames;
    if (!frames_are_wanted(frames) || last < frames->from || first >= frames->until)
        return false;
    if (last >= window->first && first <= window->last)
        return true;
    return window->first == 0 && may_be_loading(frames, first);
}

bool frames_recording_needs_queries(struct frames *frames, bool follows_frames, uint64_t *frame)
{
    if ((frames->has_stopped && !frames->has_reader) || (has_budget(frames) && !frames->in_burst)) {
        *frame = frames->frame;
        return false;
    }
    bool switched = pause_switch_is_paused(&frames->pause_switch) != frames->paused;
    /* In the usual case, inside the sampled window, recording threads take no lock. */
    if (!switched && frames_are_wanted(frames)) {
        *frame = frames->frame;
        const struct frame_range *window = &frames->settings->frames;
        if (!follows_frames ||
            (!frames->paused && *frame >= window->first && *frame <= window->last))
            return true;
    }

    os_mutex_lock(&frames->lock);
    follow_pause_switch(frames);
    *frame = frames->frame;
    /* Before the first submit nothing shows how far ahead the program records, so each command
     * buffer so far may be a frame of its own. */
    uint64_t last =
        *frame + (frames->position.submits ? margin(frames) : frames->first_recordings++);
    if (frames->count.frame_end == FRAME_END_LABEL && frames->position.submits == 0)
        last = UINT64_MAX; /* with labels, one command buffer may hold any number of frames */
    if (frames->from > last && frames->from > *frame)
        last = frames->from;
    bool with_queries =
        frames_are_wanted(frames) && (!follows_frames || samples_any(frames, *frame, last));
    if (!with_queries)
        frames->queries_from = *frame + 1;
    os_mutex_unlock(&frames->lock);
    return with_queries;
}

bool frames_are_sampled_now_or_next(const struct frames *frames)
{
    const struct frame_range *window = &frames->settings->frames;
    uint64_t frame = frames->frame;
    return frame < frames->until && frame + 1 >= window->first && frame <= window->last;
}

uint64_t frames_turn(const struct frames *frames)
{
    return has_budget(frames) ? frames->turn : frames->frame;
}

bool frames_pick_for_draw_detail(struct frames *frames)
{
    double share = frames->settings->draw_share;
    if (share < 1e-9)
        return false;
    uint64_t period = (uint64_t)(1 / share);
    if ((double)period * share < 1 - 1e-9)
        period++;
    /* Within `period` frames, every render pass is picked once. Each period starts at a different
     * offset, so that the rotation cannot lock onto a program whose frames alternate. */
    uint64_t frame = frames_turn(frames);
    uint64_t start = (frame / period * UINT64_C(0x9E3779B97F4A7C15)) >> 40;
    double place = (double)(frames->detail_candidates++ + (frame + start) % period);
    return (uint64_t)((place + 1) * share + 1e-9) > (uint64_t)(place * share + 1e-9);
}

bool frames_is_end_label(const struct frames *frames, const char *name)
{
    const char *label = frames->settings->frame_end_label;
    return label[0] && frame_label_matches(label, false, name);
}

bool frames_matches_label_pattern(const struct frames *frames, const char *name)
{
    return frames->has_label_pattern &&
           frame_label_matches(frames->settings->frame_end_label, true, name);
}

static void add_skipped_call(struct frames *frames, const struct frame_call *call, uint32_t why)
{
    struct skipped_calls *skipped = &frames->skipped;
    skipped->flags |= why;
    skipped->cpu_ns = call->cpu_ns;
    if (call->type == RECORD_SUBMIT) {
        if (!skipped->has_work)
            skipped->first = frames->position;
        skipped->last = frames->position;
        skipped->has_work = true;
    }
    /* Work may follow the last frame end in the call. Only a budget skips such a call before a
     * sampled frame. */
    if (call->type == RECORD_SUBMIT && has_budget(frames)) {
        skipped->last.boundaries += call->inner_boundaries;
        skipped->last.labels += call->label_ends;
        skipped->last.label_matches += call->label_matches;
    }
}

static void note_record_ahead(struct frames *frames, uint64_t record_ahead)
{
    if (record_ahead < frames->record_ahead &&
        frames->frame - frames->record_ahead_frame < RECORD_AHEAD_MEMORY_FRAMES)
        return;
    frames->record_ahead = record_ahead;
    frames->record_ahead_frame = frames->frame;
    uint64_t with_queries = frames->queries_from + margin(frames);
    if (frames->from > frames->frame + 1 && frames->from > with_queries)
        frames->from = with_queries > frames->frame ? with_queries : frames->frame + 1;
}

static struct frame_position after(struct frame_position position, const struct frame_call *call)
{
    position.submits += call->type == RECORD_SUBMIT;
    if (call->type == RECORD_PRESENT)
        position_add_present(&position, call->windows);
    position.boundaries += call->inner_boundaries + call->ends_boundary;
    position.labels += call->label_ends;
    position.label_matches += call->label_matches;
    return position;
}

static void advance(struct frames *frames, const struct frame_call *call)
{
    frames->position = after(frames->position, call);
    frames->frame_has_work |= call->type == RECORD_SUBMIT;
    uint64_t frame = frame_number(frames->count, &frames->position);
    if (frame != frames->frame) {
        frames->frame = frame;
        frames->frame_has_work = false;
        frames->detail_candidates = 0;
    }
}

/* The call has ended the frames from `first` up to the current one. */
static void add_frame_ends(struct frames *frames, uint64_t first, uint64_t from_ns, uint64_t cpu_ns)
{
    struct frame_ends *ends = &frames->skipped.ends;
    struct frame_count rule = frames->count;
    if (rule.frame_end == FRAME_END_PRESENT && !rule.window)
        rule.window = position_busiest_window(&frames->position);
    if (ends->count > 0 &&
        (ends->first_frame + ends->count != first || !frame_count_equal(ends->rule, rule))) {
        frames->ends_are_due = true;
        return;
    }
    if (ends->count == 0) {
        ends->rule = rule;
        ends->first_frame = first;
        ends->from_ns = from_ns;
    }
    while (ends->count < FRAME_ENDS_MAX && ends->first_frame + ends->count < frames->frame)
        ends->cpu_ns[ends->count++] = cpu_ns;
    if (ends->count == FRAME_ENDS_MAX || cpu_ns > ends->cpu_ns[0] + FRAME_ENDS_DELAY_NS ||
        frames->watch.wants_origin)
        frames->ends_are_due = true;
}

/* The call has ended one frame or more, from `first` on. To the budget they are one. */
static void follow_budget(struct frames *frames, uint64_t first, const struct frame_call *call,
                          bool in_window, enum frame_verdict verdict)
{
    uint64_t from_ns = frames->frame_from_ns, cpu_ns = call->cpu_ns;
    frames->frame_from_ns = cpu_ns;
    /* The calls of two threads may come here in another order than they began. */
    uint64_t own_ns = call->own_ns > frames->own_from_ns ? call->own_ns - frames->own_from_ns : 0;
    frames->own_from_ns += own_ns;
    if (!in_window) {
        frames->ends_are_due = frames->skipped.ends.count > 0;
        return;
    }
    if (verdict != FRAME_CAPTURED)
        add_frame_ends(frames, first, from_ns, cpu_ns);
    if (frames->latency_ns)
        budget_note_latency(&frames->budget, atomic_exchange(&frames->latency_ns, 0));
    if (frames->has_possible_replay) {
        frames->has_possible_replay = false;
        budget_put_off_burst(&frames->budget);
    }
    if (from_ns && cpu_ns >= from_ns) {
        budget_add_own_time(&frames->budget, own_ns);
        budget_end_frame(&frames->budget, cpu_ns - from_ns, frames->record_ahead);
    }
    publish_budget(frames);
}

static void take_sequence(struct frames *frames, struct record *record)
{
    record->sequence = frames->sequence++;
    record->skipped = frames->skipped;
    frames->skipped = (struct skipped_calls){0};
}

enum frame_verdict frames_count(struct frames *frames, const struct frame_call *call,
                                struct record *record, struct frame_place *place)
{
    os_mutex_lock(&frames->lock);
    struct frame_count earlier_rule = frames->count;
    if (frames->watch.enabled && !frames->skipped.flags)
        frame_watch_offer_origin(&frames->watch, call, frames->sequence);
    if (call->type == RECORD_PRESENT)
        switch_frame_end(frames, FRAME_END_PRESENT);
    if (call->has_boundary)
        switch_frame_end(frames, FRAME_END_BOUNDARY);
    if (call->label_ends && frames->count.by_pattern)
        restart_count(frames, (struct frame_count){.frame_end = FRAME_END_LABEL});
    if (!frame_count_equal(earlier_rule, frames->count))
        frame_progress_restart(&frames->progress);
    follow_pause_switch(frames);

    uint64_t frame = frames->frame;
    uint32_t label_ends = frames->count.by_pattern ? call->label_matches : call->label_ends;
    /* One call may end several frames, and work may follow the last of them. */
    uint64_t last = frame + (call->type == RECORD_SUBMIT ? label_ends : 0) +
                    (frames->count.frame_end == FRAME_END_BOUNDARY ? call->inner_boundaries : 0);
    if (call->oldest_recording != UINT64_MAX)
        note_record_ahead(frames,
                          call->oldest_recording < last ? last - call->oldest_recording : 0);
    bool in_window = samples_any(frames, frame, last);
    bool is_sampled = in_window && !call->has_unsampled_work &&
                      (!has_budget(frames) || budget_wants_results(&frames->budget));
    enum frame_verdict verdict = !is_sampled        ? FRAME_SKIPPED
                                 : call->can_record ? FRAME_CAPTURED
                                                    : FRAME_DROPPED;
    *record = (struct record){
        .type = call->type,
        .position = frames->position,
        .windows = call->windows,
        .ends_boundary = call->ends_boundary,
        .cpu_begin_ns = call->cpu_ns,
        .cpu_end_ns = call->cpu_ns,
        .thread = call->thread,
    };
    if (verdict == FRAME_CAPTURED)
        take_sequence(frames, record);
    else
        add_skipped_call(frames, call,
                         verdict == FRAME_DROPPED ? SCOPE_DROPPED : SCOPE_NOT_SAMPLED);
    advance(frames, call);
    *place = (struct frame_place){.is_read = verdict == FRAME_CAPTURED && frames->has_reader,
                                  .rule = frames->count,
                                  .last = last,
                                  .next = frames->frame};
    frame_progress_add_call(&frames->progress, place, call->type == RECORD_SUBMIT, call->cpu_ns);
    if (frames->watch.enabled)
        frame_watch_add_call(&frames->watch, call, frames->count, &record->position,
                             &frames->position, in_window && !may_be_loading(frames, frame));
    if (has_budget(frames) && frames->frame > frame)
        follow_budget(frames, frame, call, in_window, verdict);
    os_mutex_unlock(&frames->lock);
    return verdict;
}

void frames_roll_back(struct frames *frames, const struct frame_call *call,
                      const struct frame_position *before, struct frame_place *place)
{
    struct frame_position expected = after(*before, call);
    os_mutex_lock(&frames->lock);
    if (memcmp(&frames->position, &expected, sizeof(expected)) == 0) {
        frames->position = *before;
        frames->frame = frame_number(frames->count, &frames->position);
        frames->watch.latest.origin.position = *before;
        frames->watch.is_between_frames = false;
        frame_progress_roll_back(&frames->progress, place);
    }
    os_mutex_unlock(&frames->lock);
}

static void take_note(struct frames *frames, struct record *record)
{
    uint64_t now = os_monotonic_ns();
    *record = (struct record){
        .type = RECORD_NOTE, .position = frames->position, .cpu_begin_ns = now, .cpu_end_ns = now};
    take_sequence(frames, record);
}

bool frames_take_ends(struct frames *frames, struct record *record)
{
    os_mutex_lock(&frames->lock);
    bool has_ends = frames->skipped.ends.count > 0;
    if (has_ends)
        take_note(frames, record);
    frames->ends_are_due = false;
    os_mutex_unlock(&frames->lock);
    return has_ends;
}

bool frames_try_origin(struct frames *frames, bool anywhere, struct frame_origin *origin)
{
    if (!os_mutex_try_lock(&frames->lock))
        return false;
    bool found = anywhere || frames->watch.is_between_frames;
    *origin = frames->watch.latest;
    origin->origin.sequence = frames->sequence;
    os_mutex_unlock(&frames->lock);
    return found;
}

void frames_note_latency(struct frames *frames, uint64_t latency_ns)
{
    peak_raise(&frames->latency_ns, latency_ns);
}

void frames_note_possible_replay(struct frames *frames)
{
    if (!frames->has_possible_replay)
        frames->has_possible_replay = true;
}

void frames_note_replayed_queries(struct frames *frames)
{
    if (has_budget(frames) && !atomic_exchange(&frames->has_replayed_queries, true))
        log_warn_once("the budget may not hold: a command buffer that was expected to run once "
                      "runs again, with its queries");
}

void frames_describe_cost(const struct frames *frames, struct layer_cost *cost)
{
    if (frames->has_replayed_queries)
        return;
    cost->bursts = frames->measured.bursts;
    cost->sampled_length_ppm = frames->measured.length_ppm;
    cost->sampled_length_variance_ppm = frames->measured.variance_ppm;
}

bool frames_close(struct frames *frames, struct record *record)
{
    /* A signal handler that calls exit() may have interrupted the lock's holder. */
    if (!os_mutex_try_lock(&frames->lock))
        return false;
    bool has_skipped =
        frames->skipped.flags && (frames->sequence > 0 || frames->skipped.ends.count > 0 ||
                                  (frames->skipped.flags & SCOPE_DROPPED));
    if (has_skipped)
        take_note(frames, record);
    os_mutex_unlock(&frames->lock);
    return has_skipped;
}
