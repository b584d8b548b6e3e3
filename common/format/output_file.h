/*
 * The file that a capture is written to: chooses its name, decides whether an existing file may be
 * replaced, and writes the file header. common/os/output.h makes the writing safe for the program.
 *
 * In a name, %e is the program's name, %p its process id and %% a percent sign. A finished capture
 * of an earlier run is replaced. Any other file that holds data is kept, and the new capture takes
 * the first free name among NAME-2.tally, NAME-3.tally and so on.
 *
 * One thread at a time may use an object.
 */
#pragma once

#include <limits.h>

#include "common/format/backlog.h"
#include "common/format/format.h"
#include "common/os/output.h"

struct output_file {
    struct os_output output;
    struct backlog backlog;
    uint64_t waited_ns; /* for the reader of a pipe, in all */
    struct file_header header;
    char path[PATH_MAX];
    const char *problem; /* why it could not be opened or written, or NULL */
};

struct output_request {
    const char *pattern;  /* as the setting `output` */
    const char *occasion; /* begins the line that names the file; may be NULL */
    bool never_replaces;  /* not even a capture of an earlier run */
};

/* Expands a pattern. Returns false if it has %e or %p, or is too long. */
bool output_file_fixed_name(const char *pattern, char path[PATH_MAX]);
/*
 * Makes a relative pattern start at the working directory, so that it stays right if that changes.
 * It is left as it is if the result would not fit.
 */
void output_file_anchor_pattern(char pattern[PATH_MAX]);
/* Writes a name or pattern such as NAME-frame35.tally. Returns false if that is too long. */
bool output_file_frame_name(const char *wanted, uint64_t frame, char path[PATH_MAX]);
/* Writes a name such as NAME-2.tally. Returns false if that is too long. */
bool output_file_numbered_name(const char *wanted, uint64_t number, char path[PATH_MAX]);
/* Returns false unless the file begins as a capture does. The header may still be damaged. */
bool output_file_read_header(os_file file, struct file_header *header);
/* What the headers of this `vktally run` have as their `run`; 0 outside one. */
uint64_t output_file_run_hash(void);

/* Opens the file, writes its header and logs its name. On failure it logs why and returns false. */
bool output_file_open(struct output_file *file, const struct output_request *request,
                      uint32_t nonce);
/* Logs why nothing more is written, and closes the file. */
void output_file_give_up(struct output_file *file, const char *problem);
/*
 * The first failure is logged and closes the file. Later calls do nothing. What a pipe does not
 * take at once goes to the backlog.
 */
void output_file_write(struct output_file *file, const void *bytes, size_t size);
/* Passes on as much of the backlog as the pipe takes now. */
void output_file_send(struct output_file *file);
/* Waits until the backlog is empty. Gives up once all such waits for the file add up to 5 s. */
void output_file_drain(struct output_file *file);
/* Drops the backlog. */
void output_file_close(struct output_file *file);
/* Closes the file and frees nothing, so it is safe in a fork handler. */
void output_file_abandon(struct output_file *file);

static inline bool output_file_is_open(const struct output_file *file)
{
    return file->output.file != OS_NO_FILE;
}

/* The offset at which the next write will land. */
static inline uint64_t output_file_size(const struct output_file *file)
{
    return file->output.size + file->backlog.size;
}
