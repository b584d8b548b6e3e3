/* The calls that a frame's threads made, for its timeline. */
#pragma once

#include "cli/analysis/scopes/stream.h"
#include "cli/support/json_writer.h"

/* Adds members to the open object. Their times count from `origin_ns`, on CLOCK_MONOTONIC. */
void html_put_threads(struct json_writer *json, const struct scope_stream *stream,
                      const struct scope_frame *frame, uint64_t origin_ns);
