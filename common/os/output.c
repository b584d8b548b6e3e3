#include "common/os/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/os/os.h"
#include "common/os/path.h"

#define FILE_MODE 0644
#define LINKS_MAX 40
/* The most that Linux allows a user by default. It holds several whole chunks. */
#define PIPE_SIZE (1 << 20)

static bool is_trusted_owner(uid_t owner)
{
    return owner == geteuid() || owner == 0;
}

/* The first `end` bytes of `path` name a symbolic link. Replaces them with the link's target. */
static bool splice_link(char path[PATH_MAX], size_t end)
{
    char joined[PATH_MAX], target[PATH_MAX];
    snprintf(joined, sizeof(joined), "%.*s", (int)end, path);
    ssize_t length = readlink(joined, target, sizeof(target));
    if (length <= 0)
        return false;
    const char *slash = target[0] == '/' ? NULL : strrchr(joined, '/');
    int folder = slash ? (int)(slash - joined) + 1 : 0;
    if (snprintf(joined, sizeof(joined), "%.*s%.*s%s", folder, path, (int)length, target,
                 path + end) >= PATH_MAX)
        return false;
    memcpy(path, joined, PATH_MAX);
    return true;
}

/* Resolves the first `length` bytes of `path` link by link, and checks the owner of each. */
static bool has_foreign_link(const char *path, size_t length)
{
    char resolved[PATH_MAX];
    snprintf(resolved, sizeof(resolved), "%.*s", (int)length, path);
    int links = 0;
    for (size_t end = 0; resolved[end] && links < LINKS_MAX;) {
        end += 1 + strcspn(resolved + end + 1, "/");
        char after = resolved[end];
        resolved[end] = '\0';
        struct stat status;
        bool is_link = lstat(resolved, &status) == 0 && S_ISLNK(status.st_mode);
        resolved[end] = after;
        if (!is_link)
            continue;
        if (!is_trusted_owner(status.st_uid) || !splice_link(resolved, end))
            return true;
        links++;
        end = 0;
    }
    return false;
}

bool os_output_folder_is_trusted(const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash || !has_foreign_link(path, (size_t)(slash - path));
}

static bool take_lock(os_file file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

static bool means_locked_by_other(int error)
{
    return error == EAGAIN || error == EACCES;
}

/* Makes `output` the owner of an empty, locked file. */
static bool adopt(struct os_output *output, os_file file)
{
    /* If the program has closed a standard stream, the file may have got that descriptor, and
     * whatever the program prints would land in it. */
    if (file <= STDERR_FILENO) {
        os_file moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        os_file_close(file);
        file = moved;
    }
    struct os_file_info info;
    if (file == OS_NO_FILE || !os_file_get_info(file, &info)) {
        os_file_close(file);
        return false;
    }
    *output = (struct os_output){.file = file,
                                 .process = os_process_id(),
                                 .id = info.id,
                                 .is_pipe = info.kind == OS_FILE_PIPE};
    /* What is in the pipe reaches the reader even after the program has ended. */
    if (output->is_pipe && fcntl(file, F_GETPIPE_SZ) < PIPE_SIZE)
        fcntl(file, F_SETPIPE_SZ, PIPE_SIZE);
    return true;
}

bool os_output_create(struct os_output *output, const char *path)
{
    os_file file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (file == OS_NO_FILE)
        return false;
    /* Another process may have found the new file empty and taken it over before we lock it. Other
     * failures to lock are ignored, because a file system may have no locks. */
    bool lost = !take_lock(file) && means_locked_by_other(errno);
    if (!lost && lseek(file, 0, SEEK_END) == 0 && lseek(file, 0, SEEK_SET) == 0)
        return adopt(output, file);
    close(file);
    errno = EEXIST;
    return false;
}

/* Locks and empties an existing file. Returns NULL, or the reason why the file must be kept. */
static const char *lock_and_truncate(os_file file, os_output_check *check, const void *context)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return "cannot be examined";
    if (S_ISCHR(status.st_mode))
        return NULL;
    if (status.st_uid != geteuid())
        return "belongs to another user";
    if (!take_lock(file))
        return means_locked_by_other(errno) ? "is still being written" : "cannot be locked";
    if (S_ISFIFO(status.st_mode))
        return NULL;
    if (!S_ISREG(status.st_mode))
        return "is not a regular file";

    const char *reason = check(file, context);
    if (reason)
        return reason;
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) && fchmod(file, status.st_mode & FILE_MODE) != 0)
        return "can be written by others";
    return ftruncate(file, 0) == 0 ? NULL : "cannot be replaced";
}

bool os_output_replace(struct os_output *output, const char *path, os_output_check *check,
                       const void *context, const char **reason_to_keep)
{
    if (has_foreign_link(path, strlen(path))) {
        *reason_to_keep = "is another user's symbolic link";
        return false;
    }
    struct stat link, status;
    bool is_trusted_link =
        lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && is_trusted_owner(link.st_uid);
    bool is_regular = stat(path, &status) != 0 || S_ISREG(status.st_mode);
    int flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (is_trusted_link ? O_CREAT : O_NOFOLLOW);
    os_file file = open(path, flags | (is_regular ? O_RDWR : O_WRONLY), FILE_MODE);
    if (file == OS_NO_FILE) {
        *reason_to_keep = is_regular ? "cannot be replaced" : NULL;
        return false;
    }
    *reason_to_keep = lock_and_truncate(file, check, context);
    if (!*reason_to_keep)
        return adopt(output, file);
    close(file);
    return false;
}

bool os_output_remove(const char *path, os_output_check *check, const void *context)
{
    char target[PATH_MAX];
    struct stat status;
    if (has_foreign_link(path, strlen(path)) || !realpath(path, target) ||
        stat(target, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return false;
    os_file file = open(target, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW);
    bool removed =
        file != OS_NO_FILE && take_lock(file) && !check(file, context) && unlink(target) == 0;
    os_file_close(file);
    return removed;
}

const char *os_output_error_text(int error)
{
    return error == ENXIO ? "nothing reads the pipe" : strerror(error);
}

/* Some programs close descriptors that they did not open. The number then goes to another file. */
static bool still_owns_descriptor(const struct os_output *output, struct os_file_info *info)
{
    return os_file_get_info(output->file, info) && os_file_id_equal(info->id, output->id);
}

/* A non-blocking pipe accepts up to PIPE_BUF bytes either completely or not at all. */
static bool write_to_pipe(struct os_output *output, const uint8_t *bytes, size_t size)
{
    while (size > 0) {
        size_t count = size < PIPE_BUF ? size : PIPE_BUF;
        if (!os_write_all(output->file, bytes, count))
            return errno == EAGAIN;
        output->size += count;
        bytes += count;
        size -= count;
    }
    return true;
}

/* Returns NULL, or what went wrong. */
static const char *try_append(struct os_output *output, const void *bytes, size_t size)
{
    struct os_file_info info;
    if (!still_owns_descriptor(output, &info))
        return "the program has closed its descriptor";
    if (info.kind == OS_FILE_REGULAR && info.size != output->size)
        return "something else has changed the file";
    if (output->is_pipe)
        return write_to_pipe(output, bytes, size) ? NULL : os_output_error_text(errno);
    output->size += size;
    return os_write_all(output->file, bytes, size) ? NULL : os_output_error_text(errno);
}

const char *os_output_append(struct os_output *output, const void *bytes, size_t size)
{
    /* A child that was created without the fork handlers must not write to its parent's file. */
    if (output->process != os_process_id())
        os_output_close(output);
    if (output->file == OS_NO_FILE)
        return NULL;
    const char *problem = try_append(output, bytes, size);
    if (problem)
        os_output_close(output);
    return problem;
}

void os_output_await_room(const struct os_output *output, uint64_t timeout_ns)
{
    poll(&(struct pollfd){output->file, POLLOUT, 0}, 1, (int)(timeout_ns / 1000000) + 1);
}

static uint64_t free_space_of(os_file file)
{
    struct statvfs disk;
    /* Some file systems have no size. */
    if (fstatvfs(file, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)disk.f_bavail * disk.f_frsize;
}

uint64_t os_output_free_space(const struct os_output *output)
{
    struct os_file_info info;
    bool is_on_disk = still_owns_descriptor(output, &info) && info.kind == OS_FILE_REGULAR;
    return is_on_disk ? free_space_of(output->file) : UINT64_MAX;
}

uint64_t os_output_free_space_at(const char *path)
{
    struct os_file_info info;
    if (os_path_get_info(path, &info) && info.kind != OS_FILE_REGULAR)
        return UINT64_MAX;
    char copy[PATH_MAX];
    snprintf(copy, sizeof(copy), "%s", path);
    os_file folder = open(os_path_folder(copy), O_PATH | O_CLOEXEC);
    uint64_t free_bytes = free_space_of(folder);
    os_file_close(folder);
    return free_bytes;
}

void os_output_close(struct os_output *output)
{
    struct os_file_info info;
    if (output->file != OS_NO_FILE && still_owns_descriptor(output, &info))
        close(output->file);
    output->file = OS_NO_FILE;
}
