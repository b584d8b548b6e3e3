/* `vktally save`: has a program's flight recorder write its frames. */
#include <stdio.h>

#include "cli/support/command.h"
#include "cli/support/process.h"
#include "common/os/pause_switch.h"
#include "common/os/save_channel.h"

struct saves {
    os_pid process; /* that is being asked */
    int done, failed;
};

/* A device without work is no failure if another has frames: many programs keep an idle one. */
static void report_save(enum save_result result, const char *text, void *context)
{
    struct saves *saves = context;
    saves->done += result == SAVE_DONE;
    saves->failed += result != SAVE_DONE && result != SAVE_TOO_EARLY;
    if (result == SAVE_DONE)
        puts(text);
    else if (result == SAVE_FAILED)
        command_error("process %d: %s", saves->process, text);
    else if (result == SAVE_UNANSWERED)
        command_error("process %d does not answer; if a signal or a debugger has stopped it, it "
                      "will save when it continues",
                      saves->process);
    else if (result == SAVE_ABANDONED)
        command_error("process %d or its device ended before the save was done", saves->process);
}

static int ask_process(os_pid process, void *context)
{
    struct saves *saves = context;
    saves->process = process;
    return save_channel_ask_process(process, report_save, saves);
}

static int count_devices(os_pid process, void *context)
{
    (void)context;
    return pause_switch_count_in_process(process);
}

static int explain_no_recorder(const char *operand)
{
    int devices = process_apply_to_operand(operand, count_devices, NULL);
    if (devices <= 0)
        return devices < 0 ? STATUS_ERROR : process_report_no_device(operand);
    return command_error("process %s keeps no frames to save: it must be started with keep, as by "
                         "`vktally run --keep 30s`, and with an output. Without keep, its capture "
                         "can be read while it is written",
                         operand);
}

static int save(const struct arguments *arguments)
{
    const char *operand = arguments->operands[0];
    struct saves saves = {0};
    int recorders = process_apply_to_operand(operand, ask_process, &saves);
    if (recorders < 0 || saves.failed > 0)
        return STATUS_ERROR;
    if (recorders == 0)
        return explain_no_recorder(operand);
    if (saves.done == 0)
        return command_error("process %s has submitted no work yet", operand);
    return STATUS_DONE;
}

const struct command save_command = {
    .name = "save",
    .summary = "Write the latest frames of a program that runs with --keep",
    .operands = "PID",
    .description =
        "Has process PID and its children write the frames that they keep, waits until that is "
        "done, and prints the name of each capture. The program keeps running, and need not be "
        "responding.\n\n"
        "  vktally run --keep 30s -- ./game &\n"
        "  vktally report \"$(vktally save $!)\"    # later, when it stutters",
    .min_operands = 1,
    .max_operands = 1,
    .run = save,
};
