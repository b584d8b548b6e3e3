/*
 * The kinds of scopes and their flags, in one table each. The enums, the words that users see and
 * the masks all come from these tables, and the tests read them too, so a new kind or flag is one
 * more row here and one in docs/capture-format.md.
 *
 * Captures store a row's position, and scripts rely on its word. Add rows at the end only.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */

/*
 * X(enumerator, word, trait). A COMMAND is a single vkCmd* call; a GROUP holds any number of them.
 * No event has the kind SCOPE_FRAME, because the reader makes the frames.
 */
#define SCOPE_KINDS(X) \
    X(SCOPE_FRAME,          "frame",          GROUP) \
    X(SCOPE_COMMAND_BUFFER, "command_buffer", GROUP) \
    X(SCOPE_SECONDARY,      "secondary",      GROUP) \
    X(SCOPE_LABEL,          "label",          GROUP) \
    X(SCOPE_RENDER_PASS,    "render_pass",    GROUP) \
    X(SCOPE_SUBPASS,        "subpass",        GROUP) \
    X(SCOPE_BATCH,          "batch",          GROUP) \
    X(SCOPE_DRAW,           "draw",           COMMAND) \
    X(SCOPE_DISPATCH,       "dispatch",       COMMAND) \
    X(SCOPE_TRACE_RAYS,     "trace_rays",     COMMAND) \
    X(SCOPE_TRANSFER,       "transfer",       COMMAND) \
    X(SCOPE_BUILD,          "build",          COMMAND) \
    X(SCOPE_SAMPLE,         "sample",         GROUP)

/*
 * X(enumerator, word, trait, explanation). A REASON says why a value is absent. A REMARK says how
 * to read a value that is present.
 *
 * A new reason never makes a value absent by itself, because an older reader does not know it and
 * would show the value as measured. The writer must also mark the value: a count in the segment's
 * masks of missing counters, or a time with EVENT_TIME_ABSENT. SCOPE_INCOMPLETE on a segment marks
 * all its CPU counts.
 */
#define SCOPE_FLAGS(X) \
    X(SCOPE_NOT_SAMPLED, "not_sampled", REASON, \
      "it was recorded or submitted while sampling was off") \
    X(SCOPE_FILTERED, "filtered", REASON, \
      "it lies outside the labels that the `labels` setting names") \
    X(SCOPE_SIMULTANEOUS_USE, "simultaneous_use", REASON, \
      "executions of a simultaneous-use command buffer would share queries") \
    X(SCOPE_NESTED, "nested", REASON, \
      "nesting may repeat this secondary command buffer within a render pass") \
    X(SCOPE_PROGRAM_QUERY, "program_query", REASON, \
      "the program's own query of that type was active") \
    X(SCOPE_SECONDARY_CONTENTS, "secondary_contents", REASON, \
      "the subpass allows nothing but secondary command buffers") \
    X(SCOPE_SUSPENDED, "suspended", REASON, \
      "nothing may be measured between a suspended render pass and its resumption") \
    X(SCOPE_PROTECTED, "protected", REASON, \
      "protected work allows no queries") \
    X(SCOPE_NO_TIMESTAMPS, "no_timestamps", REASON, \
      "the queue family has no usable timestamps") \
    X(SCOPE_UNSUPPORTED, "unsupported", REASON, \
      "the device cannot count this, or not here") \
    X(SCOPE_MESH_DRAW, "mesh_draw", REASON, \
      "mesh draws allow no clipping statistics") \
    X(SCOPE_GENERATED, "generated", REASON, \
      "the kind of work in generated commands is not known") \
    X(SCOPE_UNKNOWN_COMMAND, "unknown_command", REASON, \
      "it holds a command that is newer than this build of the layer") \
    X(SCOPE_OTHER_PASS, "other_pass", REASON, \
      "another counter pass collects it") \
    X(SCOPE_DROPPED, "dropped", REASON, \
      "the layer lacked memory or query slots") \
    X(SCOPE_PER_TILE, "per_tile", REASON, \
      "per-tile execution allows no queries") \
    X(SCOPE_WRAPPED, "wrapped", REASON, \
      "it ran for longer than the timestamp counter can tell") \
    X(SCOPE_REVERSED, "reversed", REASON, \
      "the driver's end time is before its begin time") \
    X(SCOPE_DEVICE_LOST, "device_lost", REASON, \
      "the device was lost before the work finished") \
    X(SCOPE_NOT_ADDITIVE, "not_additive", REASON, \
      "it has several parts, and the counter's parts cannot be added") \
    X(SCOPE_INCOMPLETE, "incomplete", REASON, \
      "part of the frame is not in the capture") \
    X(SCOPE_CONDITIONAL, "conditional", REMARK, \
      "under conditional rendering, so work may have been skipped") \
    X(SCOPE_APPROXIMATE, "approximate", REMARK, \
      "its start is not calibrated to the CPU's clock; its duration is exact") \
    X(SCOPE_CONTINUED, "continued", REMARK, \
      "this frame's part of a scope that began earlier") \
    X(SCOPE_CONTINUES, "continues", REMARK, \
      "this frame's part of a scope that was still open") \
    X(SCOPE_REPLAYED, "replayed", REASON, \
      "under a budget, a command buffer that may be submitted again gets no queries") \
    X(SCOPE_UNKNOWN_TRANSFER, "unknown_transfer", REASON, \
      "the size of a transfer, or the kind of memory that it uses, is not known") \
    X(SCOPE_UNCOUNTED_SHADER, "uncounted_shader", REASON, \
      "it runs a shader that could not be rewritten for counting") \
    X(SCOPE_SHARED_SHADER, "shared_shader", REASON, \
      "other draws of the render pass, or another queue, add to the same shader's counts") \
    X(SCOPE_HIDDEN_FRAGMENTS, "hidden_fragments", REMARK, \
      "its shader counts may include fragments that fail the depth or stencil test") \
    X(SCOPE_TILED, "tiled", REASON, \
      "the GPU renders in tiles, so only whole render passes can be timed") \
    X(SCOPE_PARTIAL, "partial", REMARK, \
      "the frame's GPU time leaves out its work on queues without timestamps")

#define SCOPE_TRAIT_GROUP 0
#define SCOPE_TRAIT_COMMAND 1
#define SCOPE_TRAIT_REASON 0
#define SCOPE_TRAIT_REMARK 1

#define SCOPE_KIND_ENUMERATOR(name, word, trait) name,
#define SCOPE_KIND_IF_COMMAND(name, word, trait) | (uint64_t)SCOPE_TRAIT_##trait << (name)
#define SCOPE_FLAG_BIT(name, word, trait, explanation) name##_BIT,
#define SCOPE_FLAG_ENUMERATOR(name, word, trait, explanation) name = (int)(1U << name##_BIT),
#define SCOPE_FLAG_IF_REMARK(name, word, trait, explanation) \
    | (uint32_t)SCOPE_TRAIT_##trait << name##_BIT
#define SCOPE_FLAG_WORD(name, word, trait, explanation) word "|"

enum scope_kind { SCOPE_KINDS(SCOPE_KIND_ENUMERATOR) SCOPE_KIND_COUNT };
enum { SCOPE_FLAGS(SCOPE_FLAG_BIT) SCOPE_FLAG_COUNT };
enum scope_flag { SCOPE_FLAGS(SCOPE_FLAG_ENUMERATOR) };

/* clang-format on */

/* The file has room for 64 flags, so widening the fields in memory needs no new format. The 32nd
 * is a negative int: convert it to uint32_t before anything wider. */
_Static_assert(SCOPE_FLAG_COUNT <= 32, "flags are enumerators, and are kept in uint32_t fields");

#define SCOPE_FLAGS_ALL (UINT32_MAX >> (32 - SCOPE_FLAG_COUNT))
#define SCOPE_FLAGS_REMARKS ((uint32_t)(0 SCOPE_FLAGS(SCOPE_FLAG_IF_REMARK)))
#define SCOPE_FLAGS_REASONS (SCOPE_FLAGS_ALL & ~SCOPE_FLAGS_REMARKS)
/* The reasons that only the user's settings cause. */
#define SCOPE_FLAGS_OF_SETTINGS ((uint32_t)(SCOPE_NOT_SAMPLED | SCOPE_FILTERED | SCOPE_REPLAYED))
/* The reasons that only a time can have. */
#define SCOPE_FLAGS_OF_TIMES \
    ((uint32_t)(SCOPE_NO_TIMESTAMPS | SCOPE_WRAPPED | SCOPE_REVERSED | SCOPE_TILED))
#define SCOPE_FLAGS_TEXT_SIZE sizeof(SCOPE_FLAGS(SCOPE_FLAG_WORD))

/* Whether a scope of this kind is a single vkCmd* call. `kind` is below SCOPE_KIND_COUNT. */
static inline bool scope_kind_is_single_command(enum scope_kind kind)
{
    return (0 SCOPE_KINDS(SCOPE_KIND_IF_COMMAND)) >> kind & 1;
}

/* Returns the kind's word, such as "render_pass", or "unknown" past the last kind. */
const char *scope_kind_name(enum scope_kind kind);
/* Returns SCOPE_KIND_COUNT if no kind has this word. */
enum scope_kind scope_kind_find(const char *name);

/* Return the word of the flag `1 << bit`, and a clause that explains it. NULL past the last. */
const char *scope_flag_name(unsigned bit);
const char *scope_flag_explanation(unsigned bit);
/* Writes a text such as "program_query|conditional" and returns its length. */
size_t scope_flags_text(uint32_t flags, char text[SCOPE_FLAGS_TEXT_SIZE]);
