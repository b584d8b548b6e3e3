/* Looks into other processes. For the tool only. */
#pragma once

#include "common/os/file.h"

typedef int os_pid;
#define OS_PID_MAX INT_MAX

/* Calls `visit` for the children of `ancestor`, for their children, and so on. */
void os_process_each_descendant(os_pid ancestor, void (*visit)(os_pid process, void *context),
                                void *context);

/* Whether another process that this user may look into was started with this variable and value. */
bool os_process_any_has_variable(const char *name, const char *value);

#define OS_PROCESS_FILE_PATH_SIZE 64

/* A regular file that another process has open for writing. */
struct os_process_file {
    /* Reaches the file while the process has it open, even if that is in a container. */
    char path[OS_PROCESS_FILE_PATH_SIZE];
    char name[PATH_MAX]; /* the path as that process sees it, for display */
};

/*
 * Calls `visit` for each such file that is not empty. Devices and pipes are skipped, because even
 * opening one could disturb the program. Returns 0 or an errno: ENOENT if the process is gone.
 */
int os_process_each_written_file(os_pid process,
                                 void (*visit)(const struct os_process_file *file, void *context),
                                 void *context);
