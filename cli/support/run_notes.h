/*
 * Reads the progress notes of common/util/run_note.h after the program has ended, and tells the
 * user why a run left no capture or an empty one.
 */
#pragma once

#include <limits.h>

#include "common/settings/settings.h"
#include "common/util/memory.h"

/* Which notes the processes of the run have written. */
struct run_progress {
    bool instance, device, submit, sampled, keep;
    size_t capture_count;
};

struct run_notes {
    char path[PATH_MAX];
    bool exists; /* if the file could not be created, the run goes on without notes */

    /* From run_notes_read(). */
    bool has_progress;
    struct run_progress progress;
    ARRAY(char *) taken_names; /* the names that a capture wanted and did not get, each once */
    ARRAY(char *) saved_paths; /* of what flight recorders saved while the program ran */
};

/* Creates the file and puts its path into the environment. */
void run_notes_init(struct run_notes *notes);
void run_notes_finish(struct run_notes *notes);

/* Call it once, after the program has ended. */
void run_notes_read(struct run_notes *notes);
/* Logs one warning if there is no capture or an empty one, and lists a flight recorder's saves. */
void run_notes_explain(const struct run_notes *notes, const struct settings *settings);
