/*
 * How the tool reaches a running program: an anonymous memory file that the layer maps, and that
 * the tool finds among the process's descriptors in /proc. This needs no socket, signal or path, so
 * nothing is left behind, nobody can plant a link, and the kernel lets only the owner of the
 * process reach the file.
 *
 * The tool must work with the layer of any other release, so a change of a file's content needs a
 * new name.
 */
#pragma once

#include "common/os/file.h"
#include "common/os/process.h"

struct control_file {
    void *content; /* NULL if there is no file */
    size_t size;
    os_file file;
    struct os_file_id id;
};

/* On failure it sets errno, and `control` is valid without a file. */
bool control_file_init(struct control_file *control, const char *name, const void *content,
                       size_t size);
void control_file_finish(struct control_file *control);
/* Puts the file out of the tool's reach, and leaves it mapped. Safe in a fork handler. */
void control_file_hide(struct control_file *control);

/*
 * For the tool. `file` is open for reading and writing, and `path` leads to it for as long as the
 * process has it.
 */
typedef void control_file_visitor(os_file file, const char *path, void *context);
/*
 * Visits each file of that name in a process. Returns their count, or -1 with errno set. `visit`
 * may be NULL.
 */
int control_file_each(os_pid process, const char *name, control_file_visitor *visit, void *context);
