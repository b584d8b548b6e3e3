#include "cli/analysis/scopes/input.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/support/command.h"
#include "common/os/os.h"
#include "common/os/terminal.h"
#include "common/settings/settings.h"
#include "common/util/log.h"
#include "common/util/memory.h"

/* The progress line appears only after this long. */
#define PROGRESS_DELAY_NS (NS_PER_SECOND / 2)
#define PROGRESS_PERIOD_NS (NS_PER_SECOND / 10)

/* These options have the syntax of the settings with the same names. */
static bool parse_as_setting(struct settings *settings, enum setting_id id, const char *text)
{
    char error[SETTING_ERROR_SIZE];
    settings_init(settings);
    if (settings_set(settings, id, text, error))
        return true;
    command_error("--%s: %s", settings_table[id].flag, error);
    return false;
}

static bool parse_frames(struct scope_options *options, const char *text)
{
    struct settings settings;
    if (!parse_as_setting(&settings, SETTING_FRAMES, text))
        return false;
    options->has_frame_range = true;
    options->first_frame = settings.frames.first;
    options->last_frame = settings.frames.last;
    return true;
}

static bool parse_frame_end(struct scope_options *options, const char *text)
{
    struct settings settings;
    if (!parse_as_setting(&settings, SETTING_FRAME_END, text))
        return false;
    memory_free((char *)options->frame_label);
    options->overrides_frame_end = true;
    options->frame_end = settings.frame_end;
    options->frame_window = settings.frame_end_window;
    options->frame_label = memory_copy_text(settings.frame_end_label);
    if (!options->frame_label)
        command_error("out of memory");
    return options->frame_label != NULL;
}

/* The definitions are joined into one text, so that they may refer to each other in any order. */
static bool add_definition(struct scope_options *options, const char *text)
{
    size_t used = options->definitions ? strlen(options->definitions) : 0;
    size_t size = strlen(text) + 2;
    char *joined = memory_resize((char *)options->definitions, used + size);
    if (!joined) {
        command_error("out of memory");
        return false;
    }
    snprintf(joined + used, size, "%s%s", used ? ";" : "", text);
    options->definitions = joined;
    return true;
}

bool input_options_add_rename(struct scope_options *options, const char *text)
{
    char error[RENAME_ERROR_SIZE];
    if (renames_add(&options->renames, text, error))
        return true;
    command_error("--rename \"%s\": %s", text, error);
    return false;
}

bool input_options_set_frames(struct scope_options *options, const char *frames,
                              const char *frame_end)
{
    return (!frames || parse_frames(options, frames)) &&
           (!frame_end || parse_frame_end(options, frame_end));
}

bool input_options_read(struct scope_options *options, const struct arguments *arguments)
{
    bool good = input_options_set_frames(options, arguments_value(arguments, "frames"),
                                         arguments_value(arguments, "frame-end"));
    size_t position = 0;
    for (const char *text; good && (text = arguments_next(arguments, "define", &position));)
        good = add_definition(options, text);
    position = 0;
    for (const char *text; good && (text = arguments_next(arguments, "rename", &position));)
        good = input_options_add_rename(options, text);
    return good;
}

void input_options_finish(struct scope_options *options)
{
    memory_free((char *)options->definitions);
    memory_free((char *)options->frame_label);
    options->definitions = options->frame_label = NULL;
    renames_finish(&options->renames);
}

static void warn_of_missing_inputs(const struct input *input)
{
    const struct scope_column *columns = scope_stream_columns(input->stream);
    for (uint32_t index = 0; index < scope_stream_column_count(input->stream); index++) {
        const struct counter *counter = columns[index].counter;
        if (!columns[index].shown || !(counter->definition.flags & COUNTER_USER_DEFINED))
            continue;
        for (uint32_t i = 0; counter->formula && i < counter->formula->input_count; i++) {
            const struct scope_column *needed = &columns[columns[index].inputs[i]];
            if (!needed->collected)
                log_warn("%s: %s has no values, since the capture has no %s", input->path,
                         counter->definition.name, needed->counter->definition.name);
        }
    }
}

bool input_open(struct input *input, const char *path, const struct scope_options *options)
{
    return input_open_from(input, path, OS_NO_FILE, options);
}

bool input_open_from(struct input *input, const char *path, os_file descriptor,
                     const struct scope_options *options)
{
    struct capture_error error;
    *input = (struct input){
        .path = path,
        .stream = descriptor == OS_NO_FILE ? scope_stream_create(path, options, &error)
                                           : scope_stream_create_from(descriptor, options, &error),
        .show_progress = os_stream_is_terminal(stderr),
        .next_progress_ns = os_monotonic_ns() + PROGRESS_DELAY_NS,
        .overrides_frame_end = options && options->overrides_frame_end,
    };
    if (!input->stream) {
        command_error("%s: %s", error.fault == CAPTURE_FAULT_OPTION ? "--define" : path,
                      error.message);
        return false;
    }
    warn_of_missing_inputs(input);
    return true;
}

static void draw_progress(struct input *input)
{
    const struct capture_status *status = scope_stream_status(input->stream);
    if (status->bytes_read == input->bytes_seen)
        return;
    input->bytes_seen = status->bytes_read;
    uint64_t now = os_monotonic_ns();
    if (now < input->next_progress_ns)
        return;
    input->next_progress_ns = now + PROGRESS_PERIOD_NS;
    input->progress_drawn = true;
    fprintf(stderr, "\rvktally: reading, %" PRIu64 "%% of %" PRIu64 " MiB\033[K",
            100 * status->bytes_read / status->bytes_total, status->bytes_total >> 20);
}

static void erase_progress(struct input *input)
{
    if (input->progress_drawn)
        fputs("\r\033[K", stderr);
    input->progress_drawn = false;
}

const struct scope_frame *input_next(struct input *input)
{
    const struct scope_frame *frame;
    if (scope_stream_next(input->stream, &frame) != SCOPE_STREAM_FRAME) {
        erase_progress(input);
        return NULL;
    }
    input->saw_frame = true;
    /* An earlier frame has ended, even if --frames leaves it out. */
    input->saw_frame_end |= frame->ended || frame->number > 0;
    if (input->show_progress)
        draw_progress(input);
    return frame;
}

bool input_prepare_merged_paths(struct input *input)
{
    bool rewound = scope_stream_rewind_for(input->stream, SCOPE_PATHS_SURVEY);
    while (rewound && input_next(input)) {
    }
    scope_stream_learn(input->stream);
    input->saw_frame = input->saw_frame_end = false;
    if (rewound && scope_stream_rewind_for(input->stream, SCOPE_PATHS_BOTH))
        return true;
    command_error("out of memory");
    return false;
}

/* A misspelt label, or presents in a program that has none, make the whole run one frame. */
static void warn_of_endless_frame(const struct input *input)
{
    if (!input->saw_frame || input->saw_frame_end)
        return;
    if (input->overrides_frame_end)
        log_warn("%s: nothing in the capture ends a frame as --frame-end asks", input->path);
    else if (scope_stream_info(input->stream)->frame_end != FRAME_END_AUTO)
        log_warn(
            "%s: nothing in the capture ends a frame as the run's frame_end asks, so it is all "
            "one frame; use --frame-end to choose another end",
            input->path);
}

bool input_warn(struct input *input)
{
    const struct capture_status *status = scope_stream_status(input->stream);
    erase_progress(input);
    if (status->state == CAPTURE_FAILED) {
        command_error("%s: %s", input->path, status->message);
        return false;
    }
    if (status->state == CAPTURE_STOPPED)
        log_warn("%s: %s", input->path, status->message);
    else if (status->state > CAPTURE_CLOSED)
        log_warn("%s: %s; using the part that could be read", input->path, status->message);
    else if (status->lost_records > 0)
        log_warn("%s: the capture lacks the records of %" PRIu64 " of the program's calls",
                 input->path, status->lost_records);
    if (status->unknown) {
        char list[CAPTURE_MESSAGE_SIZE];
        unknown_content_text(status->unknown, list);
        log_warn("%s: a newer vktally wrote this capture; this one skipped some of its %s",
                 input->path, list);
    }
    warn_of_endless_frame(input);
    return true;
}

void input_close(struct input *input)
{
    erase_progress(input);
    scope_stream_destroy(input->stream);
    input->stream = NULL;
}
