/* Reads the shaders that a part of a baseline stores. */
#pragma once

#include "cli/analysis/summary/baseline_fields.h"

/* Fills the table of the reader's summary. A part without shaders leaves it empty. */
void baseline_read_shaders(struct baseline_reader *reader, const json_t *part);
