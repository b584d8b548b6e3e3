/* Reads the table of shaders for a command that shows nothing else. */
#pragma once

#include "cli/analysis/shaders/table.h"
#include "cli/analysis/summary/load.h"

/* For a command's table of options; summary_options_read() reads them. */
#define SHADER_COMMAND_OPTIONS FRAMES_COMMAND_OPTION, SKIP_COMMAND_OPTION, FRAME_END_COMMAND_OPTION

enum shader_frames {
    SHADER_FRAMES_STEADY, /* those that `report` shows: no start-up, unless the options choose */
    SHADER_FRAMES_ALL,    /* also the start-up and the work after the last frame, as for coverage */
};

/*
 * Returns a table with at least one shader, for shader_table_destroy(). Otherwise it prints an
 * error and returns NULL; then exit with 2. `arguments` has the SHADER_COMMAND_OPTIONS.
 */
struct shader_table *shader_table_load(const char *path, const struct arguments *arguments,
                                       enum shader_frames frames);
/*
 * The table of a report's summary is made for its findings. If the steady frames' table would
 * differ from it, this sets `other` to a summary that has that one, and else to NULL. `options` are
 * those of `summary`. Returns false after printing an error.
 */
bool shader_summary_load(struct summary **other, struct summary_source *source,
                         const struct summary *summary, const struct summary_options *options,
                         bool chose_frames);
