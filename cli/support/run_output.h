/*
 * Sees to it that after `vktally run` the output name holds this run's main capture, or no capture.
 *
 * The layer gives the name to the device that submits first, which may be a launcher's or a trial
 * device. Only the tool sees the whole run, so it exchanges the files afterwards. The main capture
 * is the one with the most draws and dispatches: unlike times, these are the same in every run.
 */
#pragma once

#include <limits.h>

#include "cli/support/run_notes.h"

struct run_output {
    /* Empty if the name depends on the program's name, process id or working directory. */
    char name[PATH_MAX];
    bool emptied; /* it held a capture of an earlier run */
};

/*
 * Call it before the program starts. It empties an earlier run's capture at the name, and removes
 * the numbered captures which that run left beside it.
 */
void run_output_prepare(struct run_output *output, const struct settings *settings);
/* Call it after the program has ended or failed to start. With several captures it lists them, and
 * returns true. */
bool run_output_settle(const struct run_output *output, const struct run_notes *notes);
