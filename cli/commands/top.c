/* `vktally top`: follows a capture while it is written. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/analysis/scopes/input.h"
#include "cli/render/top/screen.h"
#include "cli/support/command.h"
#include "cli/support/locate.h"
#include "cli/support/process.h"
#include "common/os/file.h"
#include "common/os/os.h"
#include "common/os/save_channel.h"
#include "common/os/terminal.h"

#define NS_PER_MS UINT64_C(1000000)
/* The layer flushes its capture every 100 ms, but a person cannot read a table that fast. */
#define REFRESH_MS 250
/* Reading pauses after this long, so that keys work while `top` catches up with a large file. */
#define READ_NS_MAX (100 * NS_PER_MS)
#define WINDOW_MS_DEFAULT 2000
#define WINDOW_MS_MAX 86400000
#define PATHS_MAX 65536

struct top {
    const char *operand;
    os_pid process; /* 0 if the operand is a file */
    struct summary_options options;
    struct located_capture located;
    char process_name[32];

    struct window window;
    struct screen_input shown;
    bool ended;
    uint64_t latest_frame_ns;
    struct capture_error error; /* printed after the terminal is restored */
};

static bool top_reset_window(struct top *top)
{
    struct counter_error error;
    return window_reset(&top->window, top->shown.stream, &error) ||
           capture_fail(&top->error, CAPTURE_FAULT_OPTION, "%s", error.message);
}

static int count_flight_recorders(os_pid process, void *context)
{
    (void)context;
    return save_channel_count_in_process(process);
}

/* Also returns true if there is no capture yet but one may still appear. */
static bool top_open(struct top *top)
{
    const char *path = top->operand;
    if (top->process) {
        int error = locate_capture(top->process, &top->located);
        if (error == ENOENT)
            return capture_fail(&top->error, CAPTURE_FAULT_UNREADABLE,
                                "no such file, and no such process is running");
        if (error != 0)
            return capture_fail(&top->error, CAPTURE_FAULT_UNREADABLE,
                                "cannot list the open files of the process: %s", strerror(error));
        if (top->located.count == 0 &&
            process_apply(top->process, count_flight_recorders, NULL) > 0)
            return capture_fail(&top->error, CAPTURE_FAULT_UNREADABLE,
                                "the program runs with keep, so it has no capture to follow; "
                                "`vktally save` writes its latest frames");
        if (top->located.count == 0)
            return true;
        path = top->located.path;
    }
    struct scope_options options = summary_builder_stream_options(&top->options);
    top->shown.stream = scope_stream_create(path, &options, &top->error);
    if (!top->shown.stream)
        return top->error.fault == CAPTURE_FAULT_EMPTY;
    if (top->process) {
        top->shown.source = top->located.name;
        top->shown.capture_count = top->located.count;
    }
    return top_reset_window(top);
}

static bool top_fail_for_memory(struct top *top)
{
    return capture_fail(&top->error, CAPTURE_FAULT_UNREADABLE, "%s", strerror(ENOMEM));
}

static bool top_read(struct top *top)
{
    struct scope_stream *stream = top->shown.stream;
    uint64_t start_ns = os_monotonic_ns();
    top->shown.catching_up = false;
    while (!top->ended && !top->shown.catching_up) {
        const struct scope_frame *frame;
        enum scope_stream_result result = scope_stream_next(stream, &frame);
        if (result == SCOPE_STREAM_WAIT)
            break;
        top->ended = result == SCOPE_STREAM_END;
        if (result == SCOPE_STREAM_RESTART && !top_reset_window(top))
            return false;
        if (result != SCOPE_STREAM_FRAME)
            continue;
        if (!window_add(&top->window, stream, frame))
            return top_fail_for_memory(top);
        uint64_t now_ns = os_monotonic_ns();
        if (top->window.frame_accepted)
            top->latest_frame_ns = now_ns;
        top->shown.catching_up = frame->last_part && now_ns - start_ns > READ_NS_MAX;
    }
    top->shown.idle_ns = os_monotonic_ns() - top->latest_frame_ns;

    const struct capture_status *status = scope_stream_status(stream);
    return status->state != CAPTURE_FAILED ||
           capture_fail(&top->error, CAPTURE_FAULT_UNREADABLE, "%s", status->message);
}

static bool top_follow(struct top *top, struct screen *screen)
{
    for (;;) {
        if (!top->shown.stream && !top_open(top))
            return false;
        if (top->shown.stream && !screen->frozen && !top_read(top))
            return false;
        if (!screen_draw(screen, &top->shown))
            return top_fail_for_memory(top);

        bool reads_on = top->shown.catching_up && !screen->frozen;
        if (screen_wait(screen, reads_on ? 0 : REFRESH_MS) == SCREEN_QUIT)
            return true;
    }
}

static bool top_read_options(struct top *top, const struct arguments *arguments)
{
    uint64_t window_ms = WINDOW_MS_DEFAULT;
    if (!arguments_count(arguments, "window", 1, WINDOW_MS_MAX, &window_ms))
        return false;
    top->window.length_ns = window_ms * NS_PER_MS;
    return summary_options_read(&top->options, arguments);
}

static int top_show(struct top *top)
{
    struct os_file_info file;
    bool exists = os_path_get_info(top->operand, &file);
    if (strcmp(top->operand, "-") == 0 || (exists && file.kind != OS_FILE_REGULAR))
        return command_error("%s: top can follow only a regular file", top->operand);
    if (!exists && process_parse(top->operand, &top->process)) {
        snprintf(top->process_name, sizeof(top->process_name), "process %ld", (long)top->process);
        top->shown.source = top->process_name;
    }
    if (!top_open(top))
        return command_error("%s: %s", top->operand, top->error.message);
    if (!os_stream_is_terminal(stdin) || !os_stream_is_terminal(stdout))
        return command_error("top needs a terminal; `vktally report` can also read a capture that "
                             "is still being written");

    struct screen screen;
    if (!screen_init(&screen))
        return STATUS_ERROR;
    bool done = top_follow(top, &screen);
    screen_finish(&screen);
    return done ? STATUS_DONE : command_error("%s: %s", top->operand, top->error.message);
}

static int top_run(const struct arguments *arguments)
{
    struct top top = {
        .operand = arguments->operands[0],
        .options = {.scopes = {.follow = true, .path_limit = PATHS_MAX},
                    .names = NAMES_MERGED,
                    .means_only = true},
        .window.options = &top.options,
        .shown = {.source = arguments->operands[0], .window = &top.window},
    };
    int status = top_read_options(&top, arguments) ? top_show(&top) : STATUS_ERROR;
    scope_stream_destroy(top.shown.stream);
    window_finish(&top.window);
    summary_options_finish(&top.options);
    return status;
}

static const struct command_option top_options[] = {
    {"window", 0, "MS", "Take the means over at most this many milliseconds (default 2000)"},
    FRAME_END_COMMAND_OPTION,
    DEFINE_COMMAND_OPTION,
    NAMES_COMMAND_OPTION,
    RENAME_COMMAND_OPTION,
    {0},
};

const struct command top_command = {
    .name = "top",
    .summary = "Follow a running program's capture in the terminal",
    .operands = "FILE|PID",
    .description = "Shows where the GPU time of the latest frames goes, while a program runs. Give "
                   "its capture file, its process id, or the id of an ancestor process. The last "
                   "line of the screen lists the keys; q quits.",
    .min_operands = 1,
    .max_operands = 1,
    .options = top_options,
    .run = top_run,
};
