/* `vktally start` and `vktally stop`. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "layer/util/control.h"
#include "layer/util/text.h"

/* Process ids can be reused while we walk, so a chain of parents need not end. */
#define GENERATIONS_MAX 256

static bool parse_process(const char *text, pid_t *process)
{
    uint64_t number;
    if (!text_read_count(&text, &number) || *text || number == 0 || number > INT_MAX)
        return false;
    *process = (pid_t)number;
    return true;
}

/* 0 if there is none, or the process is gone. */
static pid_t parent_of(pid_t process)
{
    char line[256];
    snprintf(line, sizeof(line), "/proc/%ld/status", (long)process);
    FILE *status = fopen(line, "re");
    if (!status)
        return 0;
    pid_t parent = 0;
    while (fgets(line, sizeof(line), status)) {
        if (text_after(line, "PPid:"))
            parse_process(text_trim(line + strlen("PPid:")), &parent);
    }
    fclose(status);
    return parent;
}

static bool descends_from(pid_t process, pid_t ancestor)
{
    for (int i = 0; i < GENERATIONS_MAX && process; i++) {
        process = parent_of(process);
        if (process == ancestor)
            return true;
    }
    return false;
}

/* The id that a user has at hand is often that of `vktally run`, a script or a launcher. */
static int switch_descendants(pid_t ancestor, bool paused)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    int total = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t process;
        if (!parse_process(entry->d_name, &process) || !descends_from(process, ancestor))
            continue;
        int count = control_set_paused(process, paused);
        total += count > 0 ? count : 0;
    }
    closedir(processes);
    return total;
}

static int switch_process(const char *operand, bool paused)
{
    pid_t process;
    if (!parse_process(operand, &process))
        return command_error("\"%s\" is not a process id", operand);

    int count = control_set_paused(process, paused);
    if (count < 0 && errno == ENOENT)
        return command_error("there is no process %s", operand);
    if (count < 0)
        return command_error("cannot reach process %s: %s", operand, strerror(errno));
    if (count + switch_descendants(process, paused) == 0)
        return command_error("process %s has no Vulkan device under vktally, nor has any child of "
                             "it; it must be started with `vktally run` or VKTALLY=1, and have "
                             "made its device",
                             operand);
    return STATUS_DONE;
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
    .description = "Starts sampling in process PID and its children, from the next frame on. The "
                   "program was started with `vktally run --paused`, or paused by `vktally stop`.",
    .min_operands = 1,
    .max_operands = 1,
    .run = start,
};

const struct command stop_command = {
    .name = "stop",
    .summary = "Pause sampling in a running program",
    .operands = "PID",
    .description = "Pauses sampling in process PID and its children after the current frame. The "
                   "program runs on, and its capture can be read. `vktally start` resumes.",
    .min_operands = 1,
    .max_operands = 1,
    .run = stop,
};
