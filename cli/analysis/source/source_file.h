/*
 * Finds and reads the source files that a module names.
 *
 * A capture may come from anywhere, and what is read gets printed. So a name only ever selects a
 * regular file below a folder of the user's choice, and never a hidden one.
 */
#pragma once

#include <limits.h>

#include "cli/support/command.h"
#include "cli/support/text.h"
#include "common/util/memory.h"

#define SOURCE_FILE_BYTES_MAX (16 << 20)

struct source_folders {
    ARRAY(const char *) paths;
};

/*
 * Reads each --source-dir into empty `folders`. Without one it takes `fallback`, which may be NULL.
 * Returns false after printing an error. Finish them either way.
 */
bool source_folders_read(struct source_folders *folders, const struct arguments *arguments,
                         const char *fallback);
void source_folders_finish(struct source_folders *folders);

/*
 * For "/src/fx/water.frag" it tries "src/fx/water.frag", then "fx/water.frag", then "water.frag",
 * each in all folders. A backslash also separates the parts of a name.
 */
bool source_file_find(struct source_folders folders, const char *name, char path[PATH_MAX]);

/* Appends the file. False if it is no regular file, is too large, or cannot be read. */
bool source_file_read(const char *path, struct text *out);
