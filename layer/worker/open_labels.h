/*
 * The labels that a reader of the records so far would have open on one queue. A capture that
 * begins in mid-run restates them, and the API's frames nest under them. Only the worker uses it.
 */
#pragma once

#include "common/model/events.h"
#include "common/util/memory.h"

/* All zeros is an empty one. A label for which memory runs out is left out. */
struct open_labels {
    ARRAY(struct event) begins; /* the outermost first; it owns their names */
    bool is_incomplete;         /* that has happened */
};

void open_labels_finish(struct open_labels *labels);
void open_labels_follow(struct open_labels *labels, const struct record *record);
/* `copy` must be empty. */
void open_labels_copy(struct open_labels *copy, const struct open_labels *labels);
