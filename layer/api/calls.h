/*
 * Declares api_NAME() for each member NAME of the public function table, with that member's type.
 * The public header documents these functions. It also zeroes their outputs before it calls them.
 */
#pragma once

#include "include/vktally/vktally.h"

/* clang-format off */
#define API_CALLS(X) \
    X(device_open) X(device_describe) X(device_set_log) X(device_set_clocks) X(device_get_clocks) \
    X(counter_describe) X(counter_find) \
    X(choose_names) X(choose_counter) X(choose_strategy) \
    X(list_counters) X(count_passes) X(list_pass_counters) \
    X(session_create) X(session_copy) X(session_destroy) X(session_begin) X(session_check) \
    X(session_end) X(session_reset) X(session_attach) X(session_samples) \
    X(sample_begin) X(sample_continue) X(sample_end) X(rename_secondary) X(rename_next_submit) \
    X(session_wait) X(session_pass_wait) X(sample_wait) X(sample_executions) X(sample_size) \
    X(sample_read) X(sample_uint32) X(sample_uint64) X(sample_float) X(sample_double) \
    X(collector_create) X(collector_destroy) X(collector_set_repeats) \
    X(frame_begin) X(frame_end) X(pass_begin) X(pass_attach) X(pass_end) \
    X(tag_begin) X(tag_begin_named) X(tag_end) X(tag_find) X(tag_enable) X(tag_enable_all) \
    X(frame_latest) X(frame_check) X(frame_value) X(tag_value) X(tag_at) \
    X(frame_print) X(tags_print) \
    X(get_strategy) X(collector_get_repeats) X(tag_is_enabled) X(frame_wait) \
    X(snapshot_latest) X(snapshot_wait) X(snapshot_release) X(snapshot_value) X(snapshot_print) \
    X(set_sampling) X(device_end_frame) X(save_begin) X(save_wait) X(counter_define)

#define API_DECLARE(name) __typeof__(*(vktally_functions){0}.name) api_##name;
API_CALLS(API_DECLARE)
/* clang-format on */
