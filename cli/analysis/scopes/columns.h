/*
 * Decides which counters are the columns of a scope stream, and fills in a scope's row.
 *
 * A column is there because the capture or the options ask for it, or because a formula needs it as
 * an input. common/counters/values.h says what each value is and why it may be absent. This module
 * only sorts the columns by kind once, so that filling a row is a few short loops.
 */
#pragma once

#include "cli/analysis/scopes/options.h"
#include "cli/analysis/scopes/scope.h"
#include "common/counters/values.h"
#include "common/format/file.h"

#define COLUMNS_MAX 4096

struct columns {
    uint32_t count;
    uint32_t words;             /* the length of a scope's `present` array */
    struct scope_column *items; /* the fixed columns, then the rest in the catalog's public order */
    uint32_t *column_of;        /* by catalog index */
    ARRAY(uint32_t) inputs;     /* the storage for each `scope_column.inputs` */
    ARRAY(uint32_t) derived;    /* the derived columns whose inputs were collected */
    ARRAY(struct hardware_slot) hardware;
    struct sum_layout layout;

    /* The collected slots of `segment_sum.counts`, as SUM_SLOT_BIT()s. The first-word slots are
     * those of the first 64 columns, whose `present` bits can be gathered in a register. */
    uint32_t first_word_slots, later_word_slots;
    uint32_t needed_slots;
    uint32_t column_of_slot[SUM_SLOT_COUNT];

    /* For each column, whether it is shown or is an input of one that is. A scope's flags explain
     * the absent values of these columns only. */
    bool *needed;
    uint32_t constant_flags; /* the reasons for the needed columns that were not collected at all */
};

/* Adds the options' definitions to the file's catalog. Finish the columns after a failure too. */
bool columns_init(struct columns *columns, struct capture_file *file,
                  const struct scope_options *options, struct capture_error *error);
void columns_finish(struct columns *columns);

/*
 * Sets the measured values. Afterwards `scope->flags` holds the remarks, and only those reasons
 * that explain an absent value.
 */
void columns_fill(const struct columns *columns, struct scope *scope, const struct segment_sum *sum,
                  const struct span *time);
/* Sets the values that only a frame has. Call it after columns_fill(). */
void columns_fill_cpu(const struct columns *columns, struct scope *frame, const struct span *cpu);
/* Sets an `enum frame_counter`, in a capture that keeps calls. Call it after columns_fill(). */
void columns_fill_from_calls(const struct columns *columns, struct scope *frame, uint32_t counter,
                             bool is_known, uint64_t value);
/* Sets the derived values. The measured values and `scope->facts` must be final. */
void columns_derive(const struct columns *columns, struct scope *scope);
