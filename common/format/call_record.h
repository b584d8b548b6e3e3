/* Converts between a `struct call` and the thread record that stores it. */
#pragma once

#include "common/model/calls.h"
#include "common/model/objects.h"

struct capture_writer;

void call_record_write(struct capture_writer *writer, const struct call *call);
/* Returns false for another type of record, and for a type of call that this release lacks. */
bool call_record_read(const struct thread_record *record, struct call *call);
