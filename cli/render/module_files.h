/* Writes the SPIR-V modules of a table of shaders to files, for `vktally shaders --dump`. */
#pragma once

#include "cli/analysis/shaders/table.h"

/*
 * Writes each module of the shaders that `pattern` selects once, or of all if that is NULL, and
 * prints its path on `list`. Creates the folder if need be. Returns false after printing an error.
 */
bool module_files_write(const struct shader_table *table, const char *pattern, const char *folder,
                        FILE *list);
