#include "cli/support/run_notes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/os/mailbox.h"
#include "common/os/os.h"
#include "common/util/run_note.h"
#include "common/util/scan.h"

void run_notes_init(struct run_notes *notes)
{
    *notes = (struct run_notes){0};
    notes->exists = os_mailbox_create("vktally-run", notes->path);
    /* Even without a file, the path distinguishes this run's captures from those of another. */
    os_environment_set(RUN_VARIABLE, notes->path);
}

void run_notes_finish(struct run_notes *notes)
{
    if (notes->exists)
        os_mailbox_remove(notes->path);
    for (size_t i = 0; i < notes->taken_names.count; i++)
        memory_free(notes->taken_names.items[i]);
    array_finish(&notes->taken_names);
    for (size_t i = 0; i < notes->saved_paths.count; i++)
        memory_free(notes->saved_paths.items[i]);
    array_finish(&notes->saved_paths);
}

static void add_saved_path(struct run_notes *notes, const char *path)
{
    char *copy = memory_copy_text(path);
    if (copy && !array_push(&notes->saved_paths, copy))
        memory_free(copy);
}

static void add_taken_name(struct run_notes *notes, const char *name)
{
    for (size_t i = 0; i < notes->taken_names.count; i++) {
        if (strcmp(notes->taken_names.items[i], name) == 0)
            return;
    }
    char *copy = memory_copy_text(name);
    if (copy && !array_push(&notes->taken_names, copy))
        memory_free(copy);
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
        progress->device |= scan_prefix(note, RUN_NOTE_DEVICE) != NULL;
        progress->submit |= scan_prefix(note, RUN_NOTE_SUBMIT) != NULL;
        progress->sampled |= scan_prefix(note, RUN_NOTE_SAMPLED) != NULL;
        progress->capture_count += scan_prefix(note, RUN_NOTE_CAPTURE) != NULL;
        progress->keep |= scan_prefix(note, RUN_NOTE_KEEP) != NULL;
        const char *saved_path = scan_prefix(note, RUN_NOTE_SAVED " ");
        if (saved_path)
            add_saved_path(notes, saved_path);
        const char *taken_name = scan_prefix(note, RUN_NOTE_TAKEN " ");
        if (taken_name)
            add_taken_name(notes, taken_name);
    }
    free(note);
    fclose(stream);
    notes->has_progress = true;
}

static void explain_absent_layer(void)
{
    const char *filter = getenv("VK_LOADER_LAYERS_DISABLE");
    if (getenv("VKTALLY_DISABLE"))
        log_warn("no capture: the layer was disabled by VKTALLY_DISABLE; any value disables it, "
                 "even 0, so unset it");
    else if (filter && *filter)
        log_warn("no capture: the layer was not loaded; VK_LOADER_LAYERS_DISABLE=%s may have "
                 "disabled it",
                 filter);
    else
        log_warn("no capture: the layer was never loaded into a Vulkan instance. "
                 "Either the program does not use Vulkan, or it cannot find the layer: it may run "
                 "in a sandbox, be started by a launcher that was already running, or be a 32-bit "
                 "program. See `vktally doctor`");
}

static void explain_empty_capture(const struct settings *settings)
{
    char frame_end[SETTING_VALUE_MAX + 1];
    settings_format(settings, SETTING_FRAME_END, frame_end);
    if (settings->paused)
        log_warn("the capture is empty: sampling was paused, and no work followed a "
                 "`vktally start`");
    else if (settings->frames.first > 0)
        log_warn("the capture is empty: the range of frames was never reached; the program "
                 "ended before frame %" PRIu64 ", as counted by frame_end=%s",
                 settings->frames.first, frame_end);
    else if (settings->budget > 0)
        log_warn("no frame was sampled: the run was too short for its budget");
    else
        log_warn("the capture is empty: the program submitted work, but none was sampled");
}

void run_notes_explain(const struct run_notes *notes, const struct settings *settings)
{
    struct run_progress progress = notes->progress;
    if (!notes->has_progress)
        return;

    for (size_t i = 0; i < notes->saved_paths.count; i++)
        log_warn("saved during the run: %s", notes->saved_paths.items[i]);
    if (!progress.instance)
        explain_absent_layer();
    else if (!progress.device)
        log_warn("no capture: the program created a Vulkan instance, but no device");
    else if (!progress.submit)
        log_warn("no capture: the program created a Vulkan device, but submitted no work to it");
    else if (progress.keep && progress.capture_count == notes->saved_paths.count)
        log_warn("the last frames were not saved. With keep, a program that is killed, as by "
                 "Ctrl-C, loses them: use `vktally save PID` first");
    else if (!progress.capture_count && *settings->output)
        log_warn("no capture: the layer could not write \"%s\"", settings->output);
    else if (!progress.sampled && progress.capture_count)
        explain_empty_capture(settings);
}
