/* Reads the progress notes of common/util/run_note.h after the program has ended. */
#pragma once

#include <limits.h>

#include "common/settings/settings.h"
#include "common/util/memory.h"

/* Which notes the processes of the run have written. */
struct run_progress {
    bool instance, submit, sampled, keep, no_output;
    size_t devices, idle_devices, unsampled_devices;
};

typedef ARRAY(char *) path_list;

struct run_notes {
    char path[PATH_MAX];
    bool exists; /* if the file could not be created, the run goes on without notes */

    /* From run_notes_read(). */
    struct run_progress progress;
    char *problem; /* the last that was noted, or NULL */
    path_list capture_paths;
    path_list taken_names; /* the names that a capture wanted and did not get, each once */
    path_list saved_paths; /* of what flight recorders saved while the program ran */
};

/* Creates the file and puts its path into the environment. */
void run_notes_init(struct run_notes *notes);
void run_notes_finish(struct run_notes *notes);

/* Whether processes of the run still exist, once they have had a moment to end. */
bool run_notes_has_survivors(const struct run_notes *notes);
/* Call it once, after the program has ended. */
void run_notes_read(struct run_notes *notes);
