/* Folders and files by their paths. A function that fails sets errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* The absolute path without symbolic links. Fails if nothing exists at `path`. */
bool os_path_resolve(const char *path, char resolved[PATH_MAX]);
/* Cuts off the last component in place, and returns the folder: "/a" for "/a/b", "." for "b". */
const char *os_path_folder(char *path);
/* What follows the last slash. */
const char *os_path_file_name(const char *path);

bool os_path_is_link(const char *path);
bool os_path_is_readable(const char *path);
bool os_path_is_writable(const char *path);
/* Whether this user may create files in the folder. */
bool os_folder_is_writable(const char *folder);
/* Creates a folder, and those above it. One that exists is no failure. */
bool os_folder_create(const char *folder);
/* Calls `visit` with the name of each entry, in no particular order. */
void os_folder_visit(const char *folder, void (*visit)(const char *name, void *context),
                     void *context);

/*
 * Gives each of two regular files on one file system the other's name. The first name keeps its
 * permissions. A process that has either file open is not disturbed.
 */
bool os_path_exchange(const char *first, const char *second);

bool os_working_directory(char path[PATH_MAX]);
/* The resolved path of the running executable. */
bool os_executable_path(char path[PATH_MAX]);
/* The resolved path of a loaded shared library whose path contains `name`. False if none does. */
bool os_loaded_library_path(const char *name, char path[PATH_MAX]);
