#include "common/format/output_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/os/os.h"
#include "common/os/path.h"
#include "common/util/hash.h"
#include "common/util/log.h"
#include "common/util/run_note.h"

#define EXTENSION ".tally"
#define NAME_NUMBER_MAX 100000
#define PIPE_WAIT_NS (5 * NS_PER_SECOND)

static bool expand_pattern(const char *pattern, char path[PATH_MAX])
{
    char program[OS_PROGRAM_NAME_SIZE];
    os_program_name(program);
    size_t length = 0;
    path[0] = '\0';
    for (const char *at = pattern; *at && length < PATH_MAX; at++) {
        char *end = path + length;
        size_t room = PATH_MAX - length;
        bool is_code = at[0] == '%' && at[1] && strchr("ep%", at[1]);
        at += is_code;
        if (is_code && *at == 'e')
            length += (size_t)snprintf(end, room, "%.128s", program);
        else if (is_code && *at == 'p')
            length += (size_t)snprintf(end, room, "%" PRIu32, os_process_id());
        else
            length += (size_t)snprintf(end, room, "%c", *at);
    }
    return length < PATH_MAX;
}

bool output_file_fixed_name(const char *pattern, char path[PATH_MAX])
{
    for (const char *at = strchr(pattern, '%'); at && at[1]; at = strchr(at + 2, '%')) {
        if (at[1] == 'e' || at[1] == 'p')
            return false;
    }
    return expand_pattern(pattern, path);
}

void output_file_anchor_pattern(char pattern[PATH_MAX])
{
    char folder[PATH_MAX], absolute[3 * PATH_MAX];
    if (!*pattern || *pattern == '/' || !os_working_directory(folder))
        return;
    char *end = absolute;
    for (const char *at = folder; *at; at++) {
        if (*at == '%')
            *end++ = '%';
        *end++ = *at;
    }
    end = stpcpy(stpcpy(end, "/"), pattern);
    if (end - absolute < PATH_MAX)
        memcpy(pattern, absolute, (size_t)(end - absolute) + 1);
}

static bool add_to_name(const char *wanted, const char *word, uint64_t number, char path[PATH_MAX])
{
    size_t stem = strlen(wanted);
    if (stem > strlen(EXTENSION) && strcmp(wanted + stem - strlen(EXTENSION), EXTENSION) == 0)
        stem -= strlen(EXTENSION);
    return snprintf(path, PATH_MAX, "%.*s-%s%" PRIu64 EXTENSION, (int)stem, wanted, word, number) <
           PATH_MAX;
}

bool output_file_frame_name(const char *wanted, uint64_t frame, char path[PATH_MAX])
{
    return add_to_name(wanted, "frame", frame, path);
}

bool output_file_numbered_name(const char *wanted, uint64_t number, char path[PATH_MAX])
{
    return add_to_name(wanted, "", number, path);
}

bool output_file_read_header(os_file file, struct file_header *header)
{
    uint8_t bytes[FILE_HEADER_SIZE] = {0};
    os_file_read_at(file, 0, bytes, sizeof(bytes));
    file_header_decode(bytes, header);
    return memcmp(bytes, FORMAT_MAGIC, FORMAT_MAGIC_SIZE) == 0;
}

uint64_t output_file_run_hash(void)
{
    const char *run = run_id();
    return run ? hash_bytes(run, strlen(run), 0) : 0;
}

/* An os_output_check: only an empty file or a capture of an earlier run may be replaced. */
static const char *check_existing_file(os_file existing, const void *new_header)
{
    const struct file_header *new = new_header;
    struct file_header old;
    if (!output_file_read_header(existing, &old)) {
        uint8_t byte;
        return os_file_read_at(existing, 0, &byte, 1) == 0 ? NULL : "is not a capture";
    }
    if (old.process == new->process)
        return "came from this process";
    if (new->run && old.run == new->run)
        return "came from this run";
    return NULL;
}

static bool create_numbered(struct output_file *file, const char *wanted)
{
    for (uint64_t number = 2; number <= NAME_NUMBER_MAX; number++) {
        if (!output_file_numbered_name(wanted, number, file->path)) {
            errno = ENAMETOOLONG;
            return false;
        }
        if (os_output_create(&file->output, file->path))
            return true;
        if (errno != EEXIST)
            return false;
    }
    return false;
}

/* Sets `*reason_to_keep` if a file at `wanted` made it choose another name. */
static bool open_free_name(struct output_file *file, const char *wanted, bool never_replaces,
                           const char **reason_to_keep)
{
    memcpy(file->path, wanted, PATH_MAX);
    if (!os_output_folder_is_trusted(wanted)) {
        file->problem = "its folder is behind another user's symbolic link";
        return false;
    }
    bool opened = os_output_create(&file->output, wanted);
    if (!opened && errno == EEXIST && never_replaces)
        *reason_to_keep = "exists";
    else if (!opened && errno == EEXIST)
        opened = os_output_replace(&file->output, wanted, check_existing_file, &file->header,
                                   reason_to_keep);
    if (*reason_to_keep)
        opened = create_numbered(file, wanted);
    if (!opened)
        file->problem = os_output_error_text(errno);
    return opened;
}

/* The tool may have another working directory than the program. */
static void note_taken_name(const char *wanted)
{
    char path[PATH_MAX];
    if (*wanted == '/') {
        run_note(RUN_NOTE_TAKEN, wanted);
    } else if (os_working_directory(path) && strlen(path) + 1 + strlen(wanted) < PATH_MAX) {
        stpcpy(stpcpy(path + strlen(path), "/"), wanted);
        run_note(RUN_NOTE_TAKEN, path);
    }
}

static void note_problem(const char *path, const char *problem)
{
    char text[PATH_MAX];
    snprintf(text, sizeof(text), "the layer could not write %.3000s: %s", path, problem);
    run_note(RUN_NOTE_PROBLEM, text);
}

bool output_file_open(struct output_file *file, const struct output_request *request,
                      uint32_t nonce)
{
    char process[OS_PROCESS_KEY_SIZE];
    os_process_key(process);
    file->output = (struct os_output){.file = OS_NO_FILE};
    file->header = (struct file_header){
        .version = FORMAT_VERSION,
        .nonce = nonce,
        .process = hash_bytes(process, strlen(process), 0),
        .run = output_file_run_hash(),
    };

    char wanted[PATH_MAX];
    if (!expand_pattern(request->pattern, wanted)) {
        log_warn("cannot write the capture: its path has more than %d bytes", PATH_MAX - 1);
        file->problem = strerror(ENAMETOOLONG);
        note_problem(request->pattern, file->problem);
        return false;
    }
    const char *reason_to_keep = NULL;
    if (!open_free_name(file, wanted, request->never_replaces, &reason_to_keep)) {
        log_warn("cannot write the capture %s: %s", file->path, file->problem);
        note_problem(file->path, file->problem);
        return false;
    }

    uint8_t bytes[FILE_HEADER_SIZE];
    file_header_encode(&file->header, bytes);
    output_file_write(file, bytes, sizeof(bytes));
    if (!output_file_is_open(file))
        return false;

    const char *lead = request->occasion ? request->occasion : "", *separator = *lead ? "; " : "";
    if (reason_to_keep) {
        log_warn("%s%s%s %s; writing %s", lead, separator, wanted, reason_to_keep, file->path);
        if (!request->never_replaces)
            note_taken_name(wanted);
    } else {
        log_warn("%s%swriting %s", lead, separator, file->path);
    }
    run_note(RUN_NOTE_CAPTURE, file->path);
    return true;
}

void output_file_write(struct output_file *file, const void *bytes, size_t size)
{
    const char *problem = backlog_write(&file->backlog, &file->output, bytes, size);
    if (problem)
        output_file_give_up(file, problem);
}

void output_file_send(struct output_file *file)
{
    const char *problem = backlog_send(&file->backlog, &file->output);
    if (problem)
        output_file_give_up(file, problem);
}

void output_file_drain(struct output_file *file)
{
    for (output_file_send(file); file->backlog.size && output_file_is_open(file);) {
        if (file->waited_ns >= PIPE_WAIT_NS) {
            output_file_give_up(file, "the pipe's reader is too slow, so the rest is dropped");
            return;
        }
        uint64_t begin_ns = os_monotonic_ns();
        os_output_await_room(&file->output, PIPE_WAIT_NS - file->waited_ns);
        output_file_send(file);
        file->waited_ns += os_monotonic_ns() - begin_ns;
    }
}

void output_file_give_up(struct output_file *file, const char *problem)
{
    log_warn("cannot write the capture %s any further: %s", file->path, problem);
    file->problem = problem;
    note_problem(file->path, problem);
    output_file_close(file);
}

void output_file_close(struct output_file *file)
{
    os_output_close(&file->output);
    backlog_finish(&file->backlog);
}

void output_file_abandon(struct output_file *file)
{
    os_output_close(&file->output);
}
