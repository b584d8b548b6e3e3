/*
 * Turns a finished execution into events. It follows the operations of each recording, with the
 * secondaries in their places, and fills in the query results. Only the worker uses it.
 */
#pragma once

#include "common/model/events.h"
#include "common/util/memory.h"
#include "layer/worker/pipeline_objects.h"
#include "layer/worker/shader_tallies.h"
#include "layer/worker/timeline.h"

struct queue;
struct execution;

/*
 * Memory for the events, which is reused from one execution to the next. All zeros is an empty one.
 */
struct event_buffer {
    ARRAY(struct event) events;
    ARRAY(uint64_t) values;
    struct pipeline_objects pipelines;
    struct shader_tallies shaders;
    bool has_skipped_work; /* some submit so far has no record */
};

void event_buffer_finish(struct event_buffer *buffer);

/* Sets the events of the execution's record. They stay valid until the next call. The pipelines
 * that they use go to `writer`, which may be NULL. */
void event_builder_run(struct event_buffer *buffer, struct queue *queue,
                       struct execution *execution, struct timeline_span *span,
                       struct capture_writer *writer);
