/* What a module declares about the entry point that is to be counted. */
#pragma once

#include "common/spirv/classify.h"
#include "layer/shaders/rewrite.h"

/* The built-ins that the counting code reads. */
enum counting_input {
    INPUT_HELPER,
    INPUT_SUBGROUP_SIZE,
    INPUT_POSITION, /* of the invocation in its draw or dispatch; it picks a copy of the values */
    INPUT_COUNT,
};

struct builtin_input {
    uint32_t builtin; /* an SpvBuiltIn; SpvBuiltInMax if this shader needs none */
    /* An entry point may have only one variable for a built-in. These are 0 if it has none yet. */
    uint32_t variable, type, component_type;
};

struct counted_entry {
    uint32_t offset; /* of its OpEntryPoint */
    uint32_t function;
    bool has_vulkan_memory_model;
    bool has_early_tests;
    bool needs_late_tests; /* by its modes and outputs; its code may give more reasons */
    struct builtin_input inputs[INPUT_COUNT];
};

/* `walk` has passed the whole module. Returns a refusal or NULL. */
const char *counted_entry_init(struct counted_entry *entry, const struct spirv_walk *walk,
                               const struct rewrite_request *request);
