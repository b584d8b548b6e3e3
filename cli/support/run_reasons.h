/*
 * Tells the user why a run left no capture, or an empty one.
 *
 * A note that is missing proves nothing: a sandbox may hide the notes' file or forbid opening it,
 * and a launcher may end before its game begins. So a reason is stated only if a note gives it.
 * Otherwise the message says how far the notes go.
 */
#pragma once

#include "cli/support/run_notes.h"

/*
 * Also lists a flight recorder's saves, and unless the tool `has_listed` the captures, those that
 * no note names. `has_survivors` says that processes which the program started still run.
 */
void run_reasons_print(const struct run_notes *notes, const struct settings *settings,
                       bool has_listed, bool has_survivors);
