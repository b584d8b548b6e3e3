#include "common/os/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Process ids can be reused during the walk, so a chain of parents may contain a loop. */
#define GENERATIONS_MAX 256

/* Returns 0 if the text does not start with a number. */
static os_pid read_pid(const char *text)
{
    return (os_pid)strtol(text, NULL, 10);
}

/* Returns 0 if the process has no parent or is gone. */
static os_pid parent_of(os_pid process)
{
    char line[256];
    snprintf(line, sizeof(line), "/proc/%d/status", process);
    FILE *status = fopen(line, "re");
    if (!status)
        return 0;
    os_pid parent = 0;
    while (fgets(line, sizeof(line), status)) {
        if (strncmp(line, "PPid:", strlen("PPid:")) == 0)
            parent = read_pid(line + strlen("PPid:"));
    }
    fclose(status);
    return parent;
}

static bool descends_from(os_pid process, os_pid ancestor)
{
    for (int i = 0; i < GENERATIONS_MAX && process; i++) {
        process = parent_of(process);
        if (process == ancestor)
            return true;
    }
    return false;
}

void os_process_each_descendant(os_pid ancestor, void (*visit)(os_pid process, void *context),
                                void *context)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        os_pid process = read_pid(entry->d_name);
        if (descends_from(process, ancestor))
            visit(process, context);
    }
    closedir(processes);
}

static bool has_variable(os_pid process, const char *name, const char *value)
{
    char path[32];
    snprintf(path, sizeof(path), "/proc/%d/environ", process);
    FILE *environment = fopen(path, "re");
    if (!environment)
        return false;
    char *entry = NULL;
    size_t capacity = 0, length = strlen(name);
    bool found = false;
    while (!found && getdelim(&entry, &capacity, '\0', environment) > 0)
        found = strncmp(entry, name, length) == 0 && entry[length] == '=' &&
                strcmp(entry + length + 1, value) == 0;
    free(entry);
    fclose(environment);
    return found;
}

bool os_process_any_has_variable(const char *name, const char *value)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(processes));) {
        os_pid process = read_pid(entry->d_name);
        found = process && process != getpid() && has_variable(process, name, value);
    }
    closedir(processes);
    return found;
}

/* The permissions of a link in /proc/PID/fd tell how the descriptor was opened. */
static bool is_written_regular_file(const char *link_path)
{
    struct stat link, target;
    return lstat(link_path, &link) == 0 && (link.st_mode & S_IWUSR) &&
           stat(link_path, &target) == 0 && S_ISREG(target.st_mode) && target.st_size > 0;
}

int os_process_each_written_file(os_pid process,
                                 void (*visit)(const struct os_process_file *file, void *context),
                                 void *context)
{
    char folder[32];
    snprintf(folder, sizeof(folder), "/proc/%d/fd", process);
    DIR *descriptors = opendir(folder);
    if (!descriptors)
        return errno;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        struct os_process_file file;
        snprintf(file.path, sizeof(file.path), "%s/%.20s", folder, entry->d_name);
        if (!is_written_regular_file(file.path))
            continue;
        ssize_t length = readlink(file.path, file.name, sizeof(file.name) - 1);
        file.name[length > 0 ? length : 0] = '\0';
        visit(&file, context);
    }
    closedir(descriptors);
    return 0;
}
