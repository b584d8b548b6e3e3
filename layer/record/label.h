/*
 * Debug-utils labels and debug markers in command buffers. They pair up on a queue, not in a
 * command buffer, so one may end here that began elsewhere, or never end.
 */
#pragma once

#include "layer/record/recorder.h"

void label_begin(struct recorder *r, enum label_stack stack, const char *name);
void label_end(struct recorder *r, enum label_stack stack);
void label_insert(struct recorder *r, const char *name);
