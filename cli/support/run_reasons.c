#include "cli/support/run_reasons.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/capture_list.h"
#include "common/os/path.h"
#include "common/util/log.h"

/* In a sandbox the same folder may have another path, and the output may be a link. */
static bool is_noted(const struct run_notes *notes, const char *path)
{
    struct os_file_info info, noted;
    bool exists = os_path_get_info(path, &info);
    for (size_t i = 0; i < notes->capture_paths.count; i++) {
        const char *other = notes->capture_paths.items[i];
        if (strcmp(os_path_file_name(other), os_path_file_name(path)) == 0 ||
            (exists && os_path_get_info(other, &noted) && os_file_id_equal(info.id, noted.id)))
            return true;
    }
    return false;
}

/* Returns whether there are any. */
static bool list_unnoted_captures(const struct run_notes *notes, const char *output,
                                  bool has_listed)
{
    struct capture_list list;
    bool found = false;
    if (!capture_list_init_of_run(&list, output))
        log_warn("out of memory; not every capture is listed");
    for (size_t i = 0; i < list.captures.count; i++) {
        const struct listed_capture *capture = &list.captures.items[i];
        if (!is_noted(notes, capture->path)) {
            if (!has_listed)
                capture_list_announce("a capture", capture, capture->path);
            found = true;
        }
    }
    capture_list_finish(&list);
    return found;
}

static void explain_silence(const char *output)
{
    const char *filter = getenv("VK_LOADER_LAYERS_DISABLE");
    if (filter && *filter)
        log_warn("no capture was found: no process reported that it loaded the layer; "
                 "VK_LOADER_LAYERS_DISABLE=%s may have disabled it",
                 filter);
    else
        log_warn("no capture was found: no process reported that it loaded the layer. The program "
                 "may not use Vulkan, be a 32-bit program, be started by a launcher that was "
                 "already running, or run in a sandbox%s%s%s. See `vktally doctor`",
                 *output ? ", where it may have written \"" : "", output, *output ? "\"" : "");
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

static void explain_unsampled(const struct run_progress *progress, const struct settings *settings)
{
    if (progress->idle_devices + progress->unsampled_devices >= progress->devices)
        explain_empty_capture(settings);
    else if (settings->paused)
        log_warn("the capture may be empty: sampling was paused, and no sampled work was reported");
    else if (settings->frames.first > 0)
        log_warn("the capture may be empty: sampling begins at frame %" PRIu64
                 ", and no sampled work was reported",
                 settings->frames.first);
    else
        log_warn("the capture may be empty: no sampled work was reported");
}

static void explain_no_capture(const struct run_notes *notes, const char *output)
{
    const struct run_progress *progress = &notes->progress;
    if (notes->problem)
        log_warn("no capture was found: %s", notes->problem);
    else if (progress->no_output && *output)
        log_warn("no capture: the program sets `output` to none; `-o FILE` overrides its layer "
                 "settings");
    else if (!progress->instance)
        explain_silence(output);
    else if (!progress->devices)
        log_warn("no capture was found: the layer reported a Vulkan instance, but no device. The "
                 "program may have created none, or a sandbox may have stopped the reports");
    else if (!progress->submit && progress->idle_devices >= progress->devices)
        log_warn("no capture was found: the program created a Vulkan device, but submitted no work "
                 "to it. Only a process whose reports a sandbox stops could have written one");
    else if (*output)
        log_warn("no capture was found: the layer reported %s, and nothing after that. The program "
                 "may have been killed, or a sandbox may have forbidden the layer its files",
                 progress->submit ? "a submit" : "a Vulkan device");
}

static void explain_lost_frames(const struct run_notes *notes)
{
    log_warn("no capture of the last frames was found. With keep, a program that is killed, as by "
             "Ctrl-C, loses them: use `vktally save PID` first");
    if (notes->problem)
        log_warn("the last problem that was reported: %s", notes->problem);
}

static void explain(const struct run_notes *notes, const struct settings *settings,
                    bool has_survivors)
{
    const struct run_progress *progress = &notes->progress;
    bool has_capture = notes->capture_paths.count > notes->saved_paths.count;
    if (!progress->instance && getenv("VKTALLY_DISABLE"))
        log_warn("no capture: the layer was disabled by VKTALLY_DISABLE; any value disables it, "
                 "even 0, so unset it");
    else if (has_capture && !progress->sampled)
        explain_unsampled(progress, settings);
    else if (!has_capture && progress->keep)
        explain_lost_frames(notes);
    else if (!has_capture && (progress->instance || !has_survivors))
        explain_no_capture(notes, settings->output);
}

void run_reasons_print(const struct run_notes *notes, const struct settings *settings,
                       bool has_listed, bool has_survivors)
{
    const char *output = settings->output;
    for (size_t i = 0; i < notes->saved_paths.count; i++)
        log_warn("saved during the run: %s", notes->saved_paths.items[i]);
    bool has_unnoted = *output && list_unnoted_captures(notes, output, has_listed);
    if (!has_unnoted)
        explain(notes, settings, has_survivors && *output);
    if (has_survivors && *output)
        log_warn("the program has ended, but processes that it started still run. If they use "
                 "Vulkan, their capture goes to \"%s\", or to a numbered name if that is taken",
                 output);
}
