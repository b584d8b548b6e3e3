#include "layer/worker/flight_recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/util/run_note.h"
#include "layer/device/device.h"
#include "layer/submit/queue.h"
#include "layer/worker/device_capture.h"
#include "layer/worker/unfinished_work.h"

#define WAIT_NS_MAX NS_PER_SECOND
#define TRIM_PERIOD_NS (NS_PER_SECOND / 50)
#define BYTES_PER_POLL (4 << 20)
/* A slow frame is saved with a quarter of `keep` after it and before it, but no more than this. */
#define CONTEXT_NS_MAX (2 * NS_PER_SECOND)
/* Otherwise a program that keeps stuttering would write as much as it does without `keep`. */
#define SLOW_SAVES_MAX 20

_Static_assert(SETTING_VALUE_MAX < PATH_MAX, "`output` is copied into a path");

static void change_holds(void *context, uint64_t id, int change)
{
    struct flight_recorder *recorder = context;
    kept_objects_hold(&recorder->kept.objects, id, change, os_monotonic_ns());
}

void flight_recorder_init(struct flight_recorder *recorder, struct device *device,
                          struct queue *queues, uint32_t queue_count)
{
    *recorder = (struct flight_recorder){.enabled = device->frames.watch.enabled,
                                         .device = device,
                                         .queues = queues,
                                         .requests.lock = OS_MUTEX_INITIALIZER,
                                         .queue_count = queue_count};
    if (!recorder->enabled)
        return;
    device->object_log.change_holds = change_holds;
    device->object_log.holds_context = recorder;
    if (!save_channel_init(&recorder->channel))
        log_warn_once("`vktally save` cannot reach this program: %s", strerror(errno));
}

void flight_recorder_finish(struct flight_recorder *recorder)
{
    save_channel_finish(&recorder->channel);
}

void flight_recorder_abandon(struct flight_recorder *recorder)
{
    capture_writer_abandon(recorder->file);
    control_file_hide(&recorder->channel.control);
}

bool flight_recorder_take_forgotten(struct flight_recorder *recorder)
{
    bool has_forgotten = recorder->kept.objects.has_forgotten_pipeline;
    recorder->kept.objects.has_forgotten_pipeline = false;
    return has_forgotten;
}

struct capture_writer *flight_recorder_open(struct flight_recorder *recorder)
{
    struct device *device = recorder->device;
    snprintf(recorder->output, sizeof(recorder->output), "%s", device->settings->output);
    output_file_anchor_pattern(recorder->output);
    struct capture_target target = {.sink = kept_run_sink(&recorder->kept)};
    if (kept_run_init(&recorder->kept, &device->frames, recorder->queue_count))
        recorder->writer =
            device_capture_open(device, recorder->queues, recorder->queue_count, &target, NULL);
    else
        log_warn("out of memory; no capture is written");
    if (!recorder->writer) {
        kept_run_finish(&recorder->kept);
        control_file_hide(&recorder->channel.control);
        return NULL;
    }
    save_channel_listen(&recorder->channel);
    run_note(RUN_NOTE_KEEP, NULL);
    return recorder->writer;
}

static uint64_t context_ns(const struct flight_recorder *recorder)
{
    uint64_t quarter = recorder->kept.keep_ns / 4;
    return quarter < CONTEXT_NS_MAX ? quarter : CONTEXT_NS_MAX;
}

/* What came after this stays, however old it gets. */
static uint64_t pinned_ns(const struct flight_recorder *recorder)
{
    uint64_t pinned = recorder->save.stage == SAVE_NONE ? UINT64_MAX : recorder->save.pinned_ns;
    if (!recorder->slow.to_ns)
        return pinned;
    uint64_t slow_ns = recorder->slow.from_ns - context_ns(recorder);
    return slow_ns < pinned ? slow_ns : pinned;
}

/* Of the slow frames between two saves, the first names the file. The others follow it there. */
static void take_slow_frame(struct flight_recorder *recorder)
{
    struct watched_frame slow;
    if (!frame_watch_take_slow_frame(&recorder->device->frames.watch, &slow) ||
        recorder->slow.to_ns)
        return;
    if (recorder->slow_saves >= SLOW_SAVES_MAX) {
        log_warn_once("save_above: %d slow frames were saved, and no more will be; `vktally save` "
                      "still works",
                      SLOW_SAVES_MAX);
        return;
    }
    recorder->slow = slow;
    recorder->added_at_slow = recorder->kept.added_bytes;
}

static void trim(struct flight_recorder *recorder)
{
    if (recorder->save.stage == SAVE_WRITES)
        return;
    take_slow_frame(recorder);
    kept_run_trim(&recorder->kept, pinned_ns(recorder));
    recorder->trimmed_ns = os_monotonic_ns();
}

/* No record from `end` on has been added yet. */
static void end_save_at(struct flight_recorder *recorder, const struct frame_origin *end)
{
    struct save *save = &recorder->save;
    save->stage = SAVE_AWAITS_WORK;
    save->deadline_ns = os_monotonic_ns() + WAIT_NS_MAX;
    save->excerpt.end_sequence = end->origin.sequence;
    save->missing_records = end->origin.sequence - recorder->kept.record_count;
    if (save->reason == SAVE_ON_REQUEST)
        save->frame = end->frame - 1;
}

static void take_origin(struct flight_recorder *recorder)
{
    struct frame_origin place;
    if (!frame_watch_take_origin(&recorder->device->frames.watch, &place))
        return;
    kept_run_add_origin(&recorder->kept, &place);
    if (recorder->save.stage == SAVE_AWAITS_FRAME_END && recorder->save.reason != SAVE_LOST_DEVICE)
        end_save_at(recorder, &place);
}

void flight_recorder_add(struct flight_recorder *recorder, const struct record *record)
{
    struct save *save = &recorder->save;
    take_origin(recorder);
    if (save->stage == SAVE_AWAITS_WORK && record->sequence < save->excerpt.end_sequence)
        save->missing_records--;
    kept_run_follow(&recorder->kept, record);
    capture_writer_record(recorder->writer, record);
    if (kept_run_is_too_large(&recorder->kept))
        trim(recorder);
}

/* The following polls carry it out. No other save may be under way. */
static void begin_save(struct flight_recorder *recorder, enum save_reason reason)
{
    /* This brings the lengths of the latest frames that a budget left unsampled. */
    struct record note;
    if (frames_close(&recorder->device->frames, &note))
        flight_recorder_add(recorder, &note);
    take_origin(recorder);
    trim(recorder);
    recorder->save = (struct save){
        .stage = SAVE_AWAITS_FRAME_END,
        .reason = reason,
        .frame = reason == SAVE_SLOW_FRAME ? recorder->slow.number
                                           : (uint64_t)recorder->device->frames.frame,
        .pinned_ns = recorder->kept.origins.items[0].from_ns,
        .deadline_ns = os_monotonic_ns() + WAIT_NS_MAX,
        .excerpt.end_sequence = UINT64_MAX,
    };
    /* A slow frame still gets its own file after a request. One from now on gets another file. */
    if (reason != SAVE_ON_REQUEST) {
        recorder->save.slow = recorder->slow;
        recorder->slow = (struct watched_frame){0};
    }
}

static void end_save(struct flight_recorder *recorder)
{
    struct save *save = &recorder->save;
    capture_writer_destroy(atomic_exchange(&recorder->file, NULL));
    char text[SAVE_ANSWER_SIZE];
    if (save->outcome.problem)
        snprintf(text, sizeof(text), "cannot write the capture %s: %s", save->outcome.path,
                 save->outcome.problem);
    const char *answer = save->outcome.problem ? text : save->outcome.path;
    save_channel_answer(&recorder->channel, !save->outcome.problem, answer);
    save_requests_answer(&recorder->requests, !save->outcome.problem, answer);
    save->stage = SAVE_NONE;
}

static void describe_occasion(const struct flight_recorder *recorder, char *text, size_t size)
{
    const struct watched_frame *slow = &recorder->save.slow;
    if (recorder->device->lost)
        snprintf(text, size, "saving the frames before the device was lost");
    else if (slow->to_ns)
        snprintf(text, size, "frame %" PRIu64 " took %" PRIu64 " ms", slow->number,
                 (slow->to_ns - slow->from_ns + 500000) / 1000000);
    else
        snprintf(text, size, "saving the latest frames");
}

static bool is_last(const struct save *save)
{
    return save->reason == SAVE_AT_END || save->reason == SAVE_LOST_DEVICE;
}

/*
 * The last save has the output's own name, as an ordinary capture would. Returns whether the name
 * is one of the save's own.
 */
static bool choose_name(const struct flight_recorder *recorder, char name[PATH_MAX])
{
    struct os_file_info info;
    bool is_stream = os_path_get_info(recorder->output, &info) && info.kind != OS_FILE_REGULAR;
    if (!is_last(&recorder->save) && !is_stream &&
        output_file_frame_name(recorder->output, recorder->save.frame, name))
        return true;
    memcpy(name, recorder->output, PATH_MAX);
    return false;
}

/* On a disk that is nearly full, the latest frames matter most. */
static void fit_to_disk(struct flight_recorder *recorder, const char *name)
{
    uint64_t free_bytes = os_output_free_space_at(name);
    if (!recorder->disk_reserve)
        recorder->disk_reserve = capture_disk_reserve(free_bytes);
    uint64_t room = free_bytes > recorder->disk_reserve ? free_bytes - recorder->disk_reserve : 0;
    size_t origin_count = recorder->kept.origins.count;
    kept_run_shorten(&recorder->kept, room);
    if (recorder->kept.origins.count < origin_count)
        log_warn("keep: saving fewer frames, because the disk is nearly full");
}

static struct capture_writer *open_file(struct flight_recorder *recorder)
{
    struct device *device = recorder->device;
    const struct kept_run *kept = &recorder->kept;
    char name[PATH_MAX], occasion[80];
    bool has_own_name = choose_name(recorder, name);
    describe_occasion(recorder, occasion, sizeof(occasion));
    struct capture_outcome *outcome = &recorder->save.outcome;
    memcpy(outcome->path, name, PATH_MAX);
    outcome->problem = "out of memory";
    if (!kept_run_is_whole(kept))
        return NULL;
    fit_to_disk(recorder, name);

    /* A first frame that may lack work is left out, unless there is no other. */
    const struct frame_origin *place = &kept->origins.items[0].place;
    bool skips_frame = place->is_in_work && device->frames.frame > place->frame;
    struct capture_start start = {kept_run_origin(kept), skips_frame ? place->frame + 1 : 0};
    struct capture_target target = {.output = {name, occasion, has_own_name},
                                    .max_size = device->settings->max_size,
                                    .disk_reserve = recorder->disk_reserve,
                                    .outcome = outcome};
    return device_capture_open(device, recorder->queues, recorder->queue_count, &target, &start);
}

void flight_recorder_start_file(struct flight_recorder *recorder)
{
    struct save *save = &recorder->save;
    struct kept_run *kept = &recorder->kept;
    trim(recorder);
    struct capture_writer *file = open_file(recorder);
    recorder->file = file;
    if (!file) {
        end_save(recorder);
        return;
    }
    if (!is_last(save))
        run_note(RUN_NOTE_SAVED, capture_writer_path(file));
    save->stage = SAVE_WRITES;
    save->excerpt.first_sequence = kept->origins.items[0].place.origin.sequence;
    save->excerpt.from_ns = kept->origins.items[0].from_ns;
    save->next_chunk = kept->oldest;
    save->last_chunk = kept->newest;
    capture_writer_inherit(file, recorder->writer);
    kept_run_write_start(kept, file);
    for (uint32_t i = 0; i < recorder->queue_count; i++)
        unfinished_work_write(&recorder->queues[i], file, &save->excerpt);
}

static void write_chunks(struct flight_recorder *recorder, uint64_t bytes_max)
{
    struct save *save = &recorder->save;
    for (uint64_t bytes = 0; save->next_chunk && bytes < bytes_max;) {
        const struct kept_chunk *chunk = save->next_chunk;
        capture_writer_copy_chunk(recorder->file, chunk->type, chunk->payload, chunk->size,
                                  &save->excerpt);
        bytes += chunk->size;
        save->next_chunk = chunk == save->last_chunk ? NULL : chunk->newer;
    }
    if (!save->next_chunk)
        end_save(recorder);
}

static bool is_slow_frame_due(const struct flight_recorder *recorder, uint64_t now_ns)
{
    const struct kept_run *kept = &recorder->kept;
    bool has_waited = now_ns >= recorder->next_slow_save_ns &&
                      now_ns >= recorder->slow.to_ns + context_ns(recorder);
    bool may_be_pushed_out = kept->added_bytes - recorder->added_at_slow > kept->max_bytes / 4;
    return recorder->slow.to_ns && (has_waited || may_be_pushed_out);
}

static void look_for_reason(struct flight_recorder *recorder, uint64_t now_ns)
{
    if (recorder->device->lost && !recorder->has_saved_loss) {
        recorder->has_saved_loss = true;
        begin_save(recorder, SAVE_LOST_DEVICE);
    } else if (is_slow_frame_due(recorder, now_ns)) {
        recorder->slow_saves++;
        recorder->next_slow_save_ns = now_ns + recorder->kept.keep_ns;
        begin_save(recorder, SAVE_SLOW_FRAME);
    } else if (recorder->kept.record_count > 0 && save_requests_accept(&recorder->requests)) {
        begin_save(recorder, SAVE_ON_REQUEST);
    } else if (save_channel_accept(&recorder->channel)) {
        if (recorder->kept.record_count > 0)
            begin_save(recorder, SAVE_ON_REQUEST);
        else
            save_channel_answer(&recorder->channel, false, "it has sampled no frame yet");
    }
}

static void look_for_frame_end(struct flight_recorder *recorder)
{
    struct frames *frames = &recorder->device->frames;
    struct frame_origin end;
    if (frames_try_origin(frames, recorder->save.reason == SAVE_LOST_DEVICE, &end))
        end_save_at(recorder, &end);
    else
        frame_watch_want_origin(&frames->watch);
}

bool flight_recorder_poll(struct flight_recorder *recorder)
{
    struct save *save = &recorder->save;
    uint64_t now_ns = os_monotonic_ns();
    take_origin(recorder);
    take_slow_frame(recorder);
    if (now_ns - recorder->trimmed_ns > TRIM_PERIOD_NS || kept_run_is_too_large(&recorder->kept))
        trim(recorder);

    if (save->stage == SAVE_NONE)
        look_for_reason(recorder, now_ns);
    if (save->stage == SAVE_AWAITS_FRAME_END)
        look_for_frame_end(recorder);
    if (save->stage == SAVE_WRITES)
        write_chunks(recorder, BYTES_PER_POLL);
    if (save->stage == SAVE_NONE || save->stage == SAVE_WRITES)
        return false;
    return now_ns >= save->deadline_ns ||
           (save->stage == SAVE_AWAITS_WORK && save->missing_records == 0);
}

static void complete_save(struct flight_recorder *recorder)
{
    struct save *save = &recorder->save;
    if (save->stage != SAVE_NONE && save->stage != SAVE_WRITES)
        flight_recorder_start_file(recorder);
    if (save->stage == SAVE_WRITES)
        write_chunks(recorder, UINT64_MAX);
}

void flight_recorder_close(struct flight_recorder *recorder)
{
    const struct frame_watch *watch = &recorder->device->frames.watch;
    complete_save(recorder);
    if (!recorder->has_saved_loss) {
        save_channel_accept(&recorder->channel);
        begin_save(recorder, SAVE_AT_END);
        capture_writer_flush(recorder->writer);
        complete_save(recorder);
    }
    if (watch->has_slow_startup && watch->steady_frames < STEADY_FRAMES)
        log_warn("save_above: the program never had %d shorter frames in a row, so all its frames "
                 "counted as start-up",
                 STEADY_FRAMES);
    kept_run_finish(&recorder->kept);
    recorder->writer = NULL;
}
