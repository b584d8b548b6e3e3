#include "common/os/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool os_path_resolve(const char *path, char resolved[PATH_MAX])
{
    return realpath(path, resolved) != NULL;
}

const char *os_path_folder(char *path)
{
    return dirname(path);
}

const char *os_path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool os_path_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool os_path_is_readable(const char *path)
{
    return access(path, R_OK) == 0;
}

bool os_path_is_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

bool os_folder_is_writable(const char *folder)
{
    return access(folder, W_OK | X_OK) == 0;
}

bool os_folder_create(const char *folder)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof(path), "%s", folder) >= (int)sizeof(path)) {
        errno = ENAMETOOLONG;
        return false;
    }
    /* If one of these fails, the last call says why. */
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

void os_folder_visit(const char *folder, void (*visit)(const char *name, void *context),
                     void *context)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        visit(entry->d_name, context);
    closedir(entries);
}

/* For file systems without RENAME_EXCHANGE, such as NFS. No failure loses either file. */
static bool exchange_in_steps(const char *first, const char *second)
{
    char spare[PATH_MAX];
    if (snprintf(spare, sizeof(spare), "%s.XXXXXX", second) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    int placeholder = mkostemp(spare, O_CLOEXEC);
    if (placeholder < 0)
        return false;
    close(placeholder);
    bool set_aside = rename(first, spare) == 0;
    if (set_aside && rename(second, first) == 0)
        return rename(spare, second) == 0;
    int error = errno;
    if (set_aside)
        rename(spare, first);
    else
        unlink(spare);
    errno = error;
    return false;
}

bool os_path_exchange(const char *first, const char *second)
{
    struct stat status;
    if (stat(first, &status) != 0)
        return false;
    if (renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE) != 0 &&
        !exchange_in_steps(first, second))
        return false;
    chmod(first, status.st_mode & ACCESSPERMS);
    return true;
}

bool os_working_directory(char path[PATH_MAX])
{
    return getcwd(path, PATH_MAX) != NULL;
}

bool os_executable_path(char path[PATH_MAX])
{
    return os_path_resolve("/proc/self/exe", path);
}

struct library_search {
    const char *name;
    char *path;
};

static int match_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    const struct library_search *search = context;
    return strstr(library->dlpi_name, search->name) &&
           os_path_resolve(library->dlpi_name, search->path);
}

bool os_loaded_library_path(const char *name, char path[PATH_MAX])
{
    struct library_search search = {.name = name};
    search.path = path;
    return dl_iterate_phdr(match_library, &search) != 0;
}
