/*
 * An append-only file that the layer writes from inside someone else's process.
 *
 * That process may run as root in a shared folder, close descriptors that it did not open, or fork.
 * So this module never follows a symbolic link of another user (root's links are trusted), never
 * overwrites another user's file, and checks before each write that the descriptor still refers to
 * its own file and that the caller is the process that opened it.
 *
 * The file is locked while it is open. The kernel releases the lock however the writer ends, which
 * lets readers (os_file_has_writer) and later writers tell whether the file is finished.
 *
 * One thread at a time may use an object.
 */
#pragma once

#include "common/os/file.h"

struct os_output {
    os_file file;     /* OS_NO_FILE while closed */
    uint64_t size;    /* the bytes appended so far */
    uint32_t process; /* the one that opened the file */
    struct os_file_id id;
    bool is_pipe;
};

/* False if the folder of `path` is reached through another user's link. Check this first. */
bool os_output_folder_is_trusted(const char *path);

/* Creates a new file. On failure errno is set, to EEXIST if the name is taken. */
bool os_output_create(struct os_output *output, const char *path);

/* Reads a locked regular file. Returns NULL if it may be replaced, or the reason to keep it. */
typedef const char *os_output_check(os_file file, const void *context);

/*
 * Opens what already exists at `path`: a character device, a pipe, or a regular file, which is
 * emptied if `check` allows it. On failure, `*reason_to_keep` completes the sentence "PATH ..." if
 * the caller should try another name. Otherwise it is NULL and errno is set.
 */
bool os_output_replace(struct os_output *output, const char *path, os_output_check *check,
                       const void *context, const char **reason_to_keep);

/*
 * Removes a regular file that os_output_replace() would empty, or the target of a link to one. Its
 * contents stay under any other name that it has.
 */
bool os_output_remove(const char *path, os_output_check *check, const void *context);

/* Like strerror(), with clearer words for the errors of pipes. */
const char *os_output_error_text(int error);

/*
 * Returns NULL, or what went wrong, in which case the output is now closed. Appending to a closed
 * output does nothing and returns NULL. It never waits for a pipe, which takes only as many bytes
 * as `output->size` grows by.
 */
const char *os_output_append(struct os_output *output, const void *bytes, size_t size);
/* Waits until a pipe takes more, or has lost its reader. */
void os_output_await_room(const struct os_output *output, uint64_t timeout_ns);

/* The bytes that this user may still write to the file's disk. UINT64_MAX if it is on none. */
uint64_t os_output_free_space(const struct os_output *output);
/* The same for a file that is yet to be made. */
uint64_t os_output_free_space_at(const char *path);

/* Safe in a fork handler. A descriptor that the program has reused for another file stays open. */
void os_output_close(struct os_output *output);
