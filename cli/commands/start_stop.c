/* `vktally start` and `vktally stop`. */
#include "cli/support/command.h"
#include "cli/support/process.h"
#include "common/os/pause_switch.h"

static int set_switches(os_pid process, void *paused)
{
    return pause_switch_set_in_process(process, *(bool *)paused);
}

static int switch_process(const char *operand, bool paused)
{
    int count = process_apply_to_operand(operand, set_switches, &paused);
    return count > 0 ? STATUS_DONE : count < 0 ? STATUS_ERROR : process_report_no_device(operand);
}

static int start(const struct arguments *arguments)
{
    return switch_process(arguments->operands[0], false);
}

static int stop(const struct arguments *arguments)
{
    return switch_process(arguments->operands[0], true);
}

const struct command start_command = {
    .name = "start",
    .summary = "Start sampling in a program that is paused",
    .operands = "PID",
    .description =
        "Starts sampling in process PID and its children, from the next frame on. Use it on a "
        "program that was started with `vktally run --paused` or paused by `vktally stop`.",
    .min_operands = 1,
    .max_operands = 1,
    .run = start,
};

const struct command stop_command = {
    .name = "stop",
    .summary = "Pause sampling in a running program",
    .operands = "PID",
    .description =
        "Pauses sampling in process PID and its children after the current frame. The "
        "program keeps running, and its capture can be read. `vktally start` resumes sampling.",
    .min_operands = 1,
    .max_operands = 1,
    .run = stop,
};
