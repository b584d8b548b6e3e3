/* The member `memory` of a report in JSON. docs/baseline-format.md lists its fields. */
#pragma once

#include "cli/analysis/memory/usage.h"
#include "cli/support/json_writer.h"

void memory_json_put(struct json_writer *json, const struct memory_usage *usage);
