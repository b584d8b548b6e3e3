/*
 * The layer's side of the public header, vktally.h. This file is all that the hooks need from this
 * folder. Recording, submitting and the worker reach it only through `api_callbacks`.
 *
 * The API has no queries of its own. A sample or a tag is a pair of scope edges in a recording,
 * like a debug label, and its values are sums over the same events that the capture gets. What this
 * folder adds is the bookkeeping that takes those sums to the right session or frame:
 *
 *     session or collector                                recording
 *             | one for each run or frame                     | one for each attach
 *             v                                               v
 *         result_set ---> pending_result <-------------- cmd_binding
 *                             | one for each execution        | one for each sample or tag
 *                             v                               v
 *                      binding_execution                 sample_range
 *                             | one for each range
 *                             v
 *                       sample_result
 *
 * "Pass" in this folder always means a counter pass: one run of the program's work that collects
 * one subset of the enabled counters. A render pass is always called that.
 *
 * While recording, attaching a command buffer creates a cmd_binding in the recording and a
 * pending_result in the result set. Each sample or tag adds a sample_range to the binding. Outside
 * a collector's passes no frame expects the binding, so it has no pending_result.
 *
 * At a submit, submission.c creates a binding_execution each time that a binding will run, and adds
 * it to a pending_result. That is normally the binding's own. It is another one if the program gave
 * this execution new sample ids, if a secondary runs in a primary of the same collector, or if the
 * command buffer joins the frame in which it is submitted.
 *
 * When the GPU has finished, the worker (collect.c) sums the events into one sample_result for each
 * range. When the program reads a value, totals.c merges those and evaluates the formulas.
 *
 * Snapshots need none of that bookkeeping. The worker sums each frame into a tree
 * (worker/live_frames.h), and snapshot.c lists its rows for the program.
 */
#pragma once

#include <stdbool.h>

#include "layer/device/vulkan.h"
#include "layer/record/api_callbacks.h"

extern const struct api_callbacks api_callbacks;

/* Returns the API's entry point if `name` is its name, else NULL. For vkGetDeviceProcAddr. */
PFN_vkVoidFunction api_find_entry_point(const char *name);
/*
 * Destroys the device's remaining API objects. Call it after the device's recordings and executions
 * are gone, and before its counter catalog is destroyed.
 */
void api_device_finish(struct device *device);
