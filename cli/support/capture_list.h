/*
 * The captures that are on disk for one output name: NAME itself, and NAME-2.tally, NAME-3.tally
 * and so on, which the layer takes when NAME is in use.
 */
#pragma once

#include <limits.h>

#include "common/format/file.h"

struct listed_capture {
    char *path;
    uint64_t number; /* 1 for NAME itself */
    struct file_header header;
    uint64_t size;
    bool being_written;
    /* From its description. They are NULL if that cannot be read. */
    char *program, *output_setting;
};

struct capture_list {
    ARRAY(struct listed_capture) captures; /* by their numbers */
};

/*
 * Lists only regular files that begin as a capture does, and opens no other kind of file. NAME may
 * be a symbolic link. Returns false when memory runs out; finish the list either way.
 */
bool capture_list_init(struct capture_list *list, const char *name);
/*
 * Lists instead the captures of this `vktally run` in the folder of an output pattern. They have no
 * numbers, and come in the order of their paths.
 */
bool capture_list_init_of_run(struct capture_list *list, const char *pattern);
void capture_list_finish(struct capture_list *list);

/* The capture at NAME itself, or NULL. */
const struct listed_capture *capture_list_named(const struct capture_list *list);
/* Logs "ROLE, of PROGRAM: PATH". */
void capture_list_announce(const char *role, const struct listed_capture *capture,
                           const char *path);
