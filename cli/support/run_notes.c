#include "cli/support/run_notes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/os/mailbox.h"
#include "common/os/os.h"
#include "common/os/process.h"
#include "common/os/thread.h"
#include "common/util/run_note.h"
#include "common/util/scan.h"

#define SURVIVOR_GRACE_NS (NS_PER_SECOND / 4)

void run_notes_init(struct run_notes *notes)
{
    *notes = (struct run_notes){0};
    notes->exists = os_mailbox_create("vktally-run", notes->path);
    /* Even without a file, the path distinguishes this run's captures from those of another. */
    os_environment_set(RUN_VARIABLE, notes->path);
}

static void finish_paths(path_list *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        memory_free(paths->items[i]);
    array_finish(paths);
}

void run_notes_finish(struct run_notes *notes)
{
    if (notes->exists)
        os_mailbox_remove(notes->path);
    finish_paths(&notes->capture_paths);
    finish_paths(&notes->taken_names);
    finish_paths(&notes->saved_paths);
    memory_free(notes->problem);
}

/* Accepts NULL. */
static void add_path(path_list *paths, const char *path)
{
    char *copy = path ? memory_copy_text(path) : NULL;
    if (copy && !array_push(paths, copy))
        memory_free(copy);
}

static void add_taken_name(struct run_notes *notes, const char *name)
{
    for (size_t i = 0; i < notes->taken_names.count; i++) {
        if (strcmp(notes->taken_names.items[i], name) == 0)
            return;
    }
    add_path(&notes->taken_names, name);
}

bool run_notes_has_survivors(const struct run_notes *notes)
{
    /* A script such as xvfb-run kills its server, and does not wait for it. */
    uint64_t deadline_ns = os_monotonic_ns() + SURVIVOR_GRACE_NS;
    while (notes->exists && os_process_any_has_variable(RUN_VARIABLE, notes->path)) {
        if (os_monotonic_ns() >= deadline_ns)
            return true;
        os_thread_sleep(SURVIVOR_GRACE_NS / 10);
    }
    return false;
}

void run_notes_read(struct run_notes *notes)
{
    struct run_progress *progress = &notes->progress;
    FILE *stream = notes->exists ? fopen(notes->path, "re") : NULL;
    if (!stream)
        return;
    char *note = NULL;
    for (size_t size = 0; getdelim(&note, &size, '\0', stream) > 0;) {
        progress->instance |= scan_prefix(note, RUN_NOTE_INSTANCE) != NULL;
        progress->devices += scan_prefix(note, RUN_NOTE_DEVICE) != NULL;
        progress->idle_devices += scan_prefix(note, RUN_NOTE_IDLE) != NULL;
        progress->unsampled_devices += scan_prefix(note, RUN_NOTE_UNSAMPLED) != NULL;
        progress->submit |= scan_prefix(note, RUN_NOTE_SUBMIT) != NULL;
        progress->sampled |= scan_prefix(note, RUN_NOTE_SAMPLED) != NULL;
        progress->keep |= scan_prefix(note, RUN_NOTE_KEEP) != NULL;
        progress->no_output |= scan_prefix(note, RUN_NOTE_NO_OUTPUT) != NULL;
        add_path(&notes->capture_paths, scan_prefix(note, RUN_NOTE_CAPTURE " "));
        add_path(&notes->saved_paths, scan_prefix(note, RUN_NOTE_SAVED " "));
        const char *problem = scan_prefix(note, RUN_NOTE_PROBLEM " ");
        if (problem) {
            memory_free(notes->problem);
            notes->problem = memory_copy_text(problem);
        }
        const char *taken_name = scan_prefix(note, RUN_NOTE_TAKEN " ");
        if (taken_name)
            add_taken_name(notes, taken_name);
    }
    free(note);
    fclose(stream);
}
