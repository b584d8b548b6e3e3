/*
 * Runs a program so that the tool behaves like that program to whoever started it: signals sent to
 * the tool reach the program, and the tool ends the way the program ended. The tool cannot simply
 * exec the program, because it has to clean up afterwards and explain a missing capture.
 *
 * For the tool only. Call the functions in this order, from its only thread.
 */
#pragma once

/* Blocks the signals that os_child_run() forwards, so that none ends the tool before its cleanup.
 */
void os_child_block_signals(void);

/*
 * Runs arguments[0], searched in PATH, and waits for it. Returns a status for
 * os_child_propagate_status(), or -1 with errno set if the program did not start.
 */
int os_child_run(char *const *arguments);

/* Returns the program's exit status. If a signal killed it, the same signal now kills the tool. */
int os_child_propagate_status(int wait_status);
