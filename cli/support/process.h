/* Running programs, as the command line names them. */
#pragma once

#include "common/os/process.h"

/* False unless all of the text is a number that a process can have as its id. */
bool process_parse(const char *text, os_pid *process);

/* Does something to a process's devices. Returns how many it reached, or -1 with errno set. */
typedef int process_action(os_pid process, void *context);

/*
 * Applies `action` to a process and its descendants, since the id that a user has at hand is often
 * that of `vktally run`, a script or a launcher. Returns the sum, or -1 if the process itself
 * cannot be reached.
 */
int process_apply(os_pid process, process_action *action, void *context);
/* The same for a command's operand. It prints an error before it returns -1. */
int process_apply_to_operand(const char *operand, process_action *action, void *context);
/* Prints that there is no device to reach, and returns STATUS_ERROR. */
int process_report_no_device(const char *operand);
