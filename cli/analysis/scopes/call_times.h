/* How long calls held up their threads. */
#pragma once

#include "cli/analysis/scopes/call_reader.h"

/* Whether it is a total of waits that follow each other so closely that the thread was spinning. */
bool call_is_spin(const struct call *call);
/*
 * The time inside one of the list's calls. For a spin it also has the short gaps between the
 * polls, without the thread's other calls in them.
 */
uint64_t call_list_time(const struct call_list *list, size_t index);

#define CALL_ANY_THREAD 0
/* The sum of that time over the calls of one class. */
uint64_t call_list_class_time(const struct call_list *list, enum call_class class, uint32_t thread);
