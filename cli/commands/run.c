/* `vktally run`: checks the settings, puts them into the environment, and starts the program. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/support/command.h"
#include "cli/support/layer_path.h"
#include "cli/support/run_clocks.h"
#include "cli/support/run_notes.h"
#include "cli/support/run_output.h"
#include "cli/support/run_reasons.h"
#include "common/counters/selection.h"
#include "common/format/output_file.h"
#include "common/os/child.h"
#include "common/os/file.h"
#include "common/os/os.h"
#include "common/os/path.h"
#include "common/settings/settings_reader.h"

/* The statuses that a shell uses for these cases. */
#define STATUS_NOT_RUNNABLE 126
#define STATUS_NOT_FOUND 127

static const struct command_option *list_options(void)
{
    static char help[SETTING_COUNT][512];
    static struct command_option options[SETTING_COUNT + 2];
    for (int id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings_table[id];
        bool has_default = *setting->initial;
        snprintf(help[id], sizeof(help[id]), "%s. Allowed: %s%s%s%s", setting->help,
                 setting->allowed, has_default ? " (default " : "", setting->initial,
                 has_default ? ")" : "");
        options[id] = (struct command_option){
            .name = setting->flag,
            .letter = setting->letter,
            .value = setting->placeholder ? setting->placeholder : OPTION_ON_OFF,
            .help = setting->placeholder ? help[id] : setting->help,
        };
    }
    options[SETTING_COUNT] = (struct command_option)RUN_CLOCKS_OPTION;
    return options;
}

static void print_error(const char *message)
{
    command_error("%s", message);
}

/* Passes a flag to the layer by overwriting its variable. A repeated flag adds to a list. */
static void export_flag(struct settings_reader *reader, const struct arguments *arguments,
                        enum setting_id id)
{
    const struct setting *setting = &settings_table[id];
    char origin[64];
    snprintf(origin, sizeof(origin), "--%s", setting->flag);
    size_t position = 0, count = 0;
    for (const char *value; (value = arguments_next(arguments, setting->flag, &position));)
        settings_reader_set(reader, origin, id, value, count++ > 0);
    if (count == 0)
        return;

    if (id == SETTING_OUTPUT)
        output_file_anchor_pattern(reader->settings->output);
    char value[SETTING_VALUE_MAX + 1];
    settings_format(reader->settings, id, value);
    /* An empty variable counts as unset, and the settings file would win. Empty quotes do not. */
    if (!os_environment_set(setting->variable, *value ? value : "\"\""))
        settings_reader_error(reader, "%s: %s", origin, strerror(errno));
}

/* Only the layer can check a relative path, which depends on the program's working directory. */
static void check_output(struct settings_reader *reader)
{
    const char *output = reader->settings->output;
    char copy[SETTING_VALUE_MAX + 1];
    snprintf(copy, sizeof(copy), "%s", output);
    const char *folder = os_path_folder(copy);
    struct os_file_info info;
    if (*output == '/' && os_path_get_info(output, &info) && info.kind == OS_FILE_FOLDER)
        settings_reader_error(reader, "output: \"%s\" is a folder; allowed: a file, such as %s",
                              output, "DIR/%e-%p.tally");
    else if (*output == '/' && !strchr(folder, '%') && !os_path_is_writable(output) &&
             !os_folder_is_writable(folder))
        settings_reader_error(reader, "output: cannot write \"%s\": %s", output, strerror(errno));
}

static bool prepare_settings(const struct arguments *arguments, struct settings *settings)
{
    struct settings_reader reader = {.settings = settings, .print_error = print_error};
    settings_init(settings);
    for (int id = 0; id < SETTING_COUNT; id++)
        export_flag(&reader, arguments, (enum setting_id)id);

    char file[PATH_MAX];
    settings_reader_read_all(&reader, NULL, 0, file);
    check_output(&reader);
    struct counter_error error;
    if (!selection_check(settings->counters, *settings->define ? settings->define : NULL, &error))
        settings_reader_error(&reader, "%s", error.message);

    log_set_level(settings->log);
    if (reader.error_count == 0 && settings->draw_share < 1 && settings->detail != DETAIL_DRAW)
        log_warn("draw_share has no effect without --detail draw");
    if (reader.error_count == 0 && settings_keep_ns(settings) && !*settings->output)
        log_warn("keep and save_above have no effect with the output none");
    return reader.error_count == 0;
}

static int run(const struct arguments *arguments)
{
    struct settings settings;
    char manifest_folder[PATH_MAX];
    struct run_clocks clocks;
    if (!prepare_settings(arguments, &settings) || !run_clocks_init(&clocks, arguments))
        return STATUS_ERROR;
    if (!layer_path_enable(manifest_folder)) {
        run_clocks_finish(&clocks);
        return STATUS_ERROR;
    }
    log_info("layer manifest in %s", manifest_folder);

    os_child_block_signals();
    struct run_notes notes;
    run_notes_init(&notes);
    struct run_output output;
    run_output_prepare(&output, &settings);
    int wait_status = os_child_run(arguments->operands);
    int error = errno;
    run_clocks_finish(&clocks);
    /* Asked first, because a process that has ended by now has written all its notes. */
    bool has_survivors = run_notes_has_survivors(&notes);
    run_notes_read(&notes);
    bool has_listed = run_output_settle(&output, &notes);
    if (wait_status >= 0)
        run_reasons_print(&notes, &settings, has_listed, has_survivors);
    run_notes_finish(&notes);

    if (wait_status >= 0)
        return os_child_propagate_status(wait_status);
    command_error("cannot start \"%s\": %s", arguments->operands[0], strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a program under the layer, and write a capture",
    .operands = "PROGRAM [ARGUMENT]...",
    .description = "Runs PROGRAM with the layer enabled, also in its child processes. Each Vulkan "
                   "device that receives work writes a capture for `vktally report`. "
                   "The one with the most draws and dispatches gets the output's name, and the "
                   "others NAME-2.tally and so on.\n\n"
                   "  vktally run --detail draw --frames 100-199 -- ./game --level 3\n\n"
                   "An option overrides its VKTALLY_* variable, which overrides "
                   "vk_layer_settings.txt. Repeating --counters, --define or --labels adds to the "
                   "list. If any of these sources has a wrong setting, the program is not started. "
                   "The exit status is that of the program, or 127 if it is not found.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .runs_program = true,
    .list_options = list_options,
    .run = run,
};
