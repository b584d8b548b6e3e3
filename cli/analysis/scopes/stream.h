/*
 * Reads a capture frame after frame, in bounded memory.
 *
 *     const struct scope_frame *frame;
 *     while (scope_stream_next(stream, &frame) == SCOPE_STREAM_FRAME)
 *         for (size_t i = 0; i < frame->scope_count; i++)
 *             use(&frame->scopes[i]);
 *
 * Frames come in the order of their numbers. A frame with no record in the capture is left out.
 * Damage ends the stream just as the end of the file does, so check scope_stream_status()
 * afterwards.
 *
 * One thread at a time may use a stream. Any number of streams may read the same file.
 */
#pragma once

#include "cli/analysis/scopes/options.h"
#include "cli/analysis/scopes/scope.h"
#include "common/format/info.h"
#include "common/format/status.h"
#include "common/model/kinds.h"
#include "common/os/file.h"

enum scope_stream_result {
    SCOPE_STREAM_FRAME,
    SCOPE_STREAM_END,
    /* Only with `follow`: */
    SCOPE_STREAM_WAIT,    /* the next frame is not complete yet; call again later */
    SCOPE_STREAM_RESTART, /* frames now end elsewhere, as at the first present, and restart */
};

struct capture_file;
struct scope_objects;
struct scope_stream;

/*
 * The path `-` is standard input. A pipe is first copied to a temporary file. Returns NULL on
 * failure.
 */
struct scope_stream *scope_stream_create(const char *path, const struct scope_options *options,
                                         struct capture_error *error);
/* The same for a descriptor from spool_open(). The stream owns it, also after a failure. */
struct scope_stream *scope_stream_create_from(os_file descriptor,
                                              const struct scope_options *options,
                                              struct capture_error *error);
void scope_stream_destroy(struct scope_stream *stream);

enum scope_stream_result scope_stream_next(struct scope_stream *stream,
                                           const struct scope_frame **frame);
/* Starts again at the first frame, with the same ids. Returns false when memory runs out. */
bool scope_stream_rewind(struct scope_stream *stream);
/* The same, and makes these paths from then on. */
bool scope_stream_rewind_for(struct scope_stream *stream, enum scope_paths paths);
/*
 * Merged paths depend on what the whole run does; see merger.h. This applies what the frames so far
 * have shown, and returns whether that changes any merged path or group name. All earlier merged
 * names and ids are then void. Call it only between frames.
 */
bool scope_stream_learn(struct scope_stream *stream);

/* The catalog in it also has the counters of the options' `definitions`. */
const struct capture_info *scope_stream_info(const struct scope_stream *stream);
/* For a pass of the caller's own over the file. It lives as long as the stream. */
const struct capture_file *scope_stream_file(const struct scope_stream *stream);
/* The capture's objects. They are read by scope_stream_next(), and valid until its next call. */
const struct scope_objects *scope_stream_objects(const struct scope_stream *stream);
/* The name of a thread of the frames so far, or "". It is valid until the next frame is read. */
const char *scope_stream_thread_name(const struct scope_stream *stream, uint32_t thread);
/* Returns a reader of all the capture's calls, or NULL. Destroy it before the stream. */
struct call_reader *scope_stream_create_call_reader(const struct scope_stream *stream);
const struct capture_status *scope_stream_status(const struct scope_stream *stream);
/* Returns what ends the frames, which is never FRAME_END_AUTO. */
enum frame_end scope_stream_frame_end(const struct scope_stream *stream);
/* Whether its options select only some frames. */
bool scope_stream_has_frame_range(const struct scope_stream *stream);
/* How many windows have presented. It is also 0 if the capture does not know its windows. */
uint32_t scope_stream_window_count(const struct scope_stream *stream);
/* The window whose presents end the frames, from 1. It is 0 if no known window does. */
uint32_t scope_stream_window(const struct scope_stream *stream);

uint32_t scope_stream_column_count(const struct scope_stream *stream);
const struct scope_column *scope_stream_columns(const struct scope_stream *stream);
/* Finds a counter by its name in any letter case. Returns SCOPE_COLUMN_NONE if there is none. */
uint32_t scope_stream_find_column(const struct scope_stream *stream, const char *name);

/*
 * Returns the path of a scope of the current frame as text, such as "commands/shadows/vkCmdDraw#2".
 * It is valid until the next call. Returns NULL when memory runs out. `length` may be NULL.
 */
const char *scope_stream_scope_path(struct scope_stream *stream, const struct scope *scope,
                                    size_t *length);
/* The same for its merged path, such as "shadows/depth only". */
const char *scope_stream_merged_path(struct scope_stream *stream, const struct scope *scope);
/* Writes the name of a merged level with every number folded that varies in the run. */
void scope_stream_group_name(struct scope_stream *stream, const struct scope *scope,
                             char name[SCOPE_NAME_MAX + 1]);

/* The merged name of a label that the program leaves open frame after frame, or NULL. */
const char *scope_stream_leaked_label(const struct scope_stream *stream);
/* Whether so many labels have been open at once that the layer would leave out further ones. */
bool scope_stream_reached_label_limit(const struct scope_stream *stream);
