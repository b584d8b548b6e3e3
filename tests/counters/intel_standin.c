/*
 * A stand-in for the files of Intel's kernel drivers, for LD_PRELOAD. Paths in /proc/sys/dev and
 * /sys/class/drm are looked up below the folder INTEL_STANDIN, and INTEL_STANDIN_USER is the
 * effective user that the program is told.
 */
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        abort();
    return value;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);

    char moved[PATH_MAX];
    bool is_moved =
        strstr(path, "/proc/sys/dev/") == path || strstr(path, "/sys/class/drm/") == path;
    snprintf(moved, sizeof(moved), "%s%s", is_moved ? variable("INTEL_STANDIN") : "", path);
    return (int)syscall(SYS_openat, AT_FDCWD, moved, flags | O_LARGEFILE, mode);
}

uid_t geteuid(void)
{
    return (uid_t)strtoul(variable("INTEL_STANDIN_USER"), NULL, 10);
}
