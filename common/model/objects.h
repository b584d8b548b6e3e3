/*
 * What a capture holds apart from the queues' records: objects, and the records of threads.
 *
 * Neither has a sequence number, so the program's threads need no shared lock to produce them. Both
 * are described by a list of attributes, and the format code treats an attribute as plain bytes. A
 * new type or attribute is therefore one more row here and one in docs/capture-format.md.
 *
 * Captures store a row's position, so add rows at the end only.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* clang-format off */

/* Each table's rows are X(enumerator, the word for it in the manual and the tests). */
#define CAPTURE_OBJECT_TYPES(X) \
    X(CAPTURE_OBJECT_PIPELINE,    "pipeline") \
    X(CAPTURE_OBJECT_SHADER,      "shader") \
    X(CAPTURE_OBJECT_MEMORY,      "memory") \
    X(CAPTURE_OBJECT_BUFFER,      "buffer") \
    X(CAPTURE_OBJECT_IMAGE,       "image") \
    X(CAPTURE_OBJECT_SWAPCHAIN,   "swapchain") \
    X(CAPTURE_OBJECT_RECORDING,   "recording") /* of a command buffer */ \
    X(CAPTURE_OBJECT_RENDER_PASS, "render_pass") \
    X(CAPTURE_OBJECT_MODULE,      "module") /* SPIR-V, once for all shaders that have it */ \
    X(CAPTURE_OBJECT_STAGE,       "stage")  /* one shader of a pipeline, or a shader object */ \
    X(CAPTURE_OBJECT_HEAPS,       "heaps")  /* the device's memory heaps */

#define THREAD_RECORD_TYPES(X) \
    X(THREAD_RECORD_CALL,       "call")       /* see calls.h */ \
    X(THREAD_RECORD_THREAD,     "thread")     /* gives the thread's name */ \
    X(THREAD_RECORD_CALLS_KEPT, "calls_kept") /* every call that returned in its time precedes it */ \
    X(THREAD_RECORD_MEMORY_BUDGET, "memory_budget") /* see device_memory.h */

#define ATTRIBUTE_KEYS(X) \
    X(ATTRIBUTE_NAME,         "name")         /* bytes, without a terminator */ \
    X(ATTRIBUTE_OBJECTS,      "objects")      /* numbers: the ids of the objects that it uses */ \
    X(ATTRIBUTE_SIZE,         "size")         /* a number of bytes */ \
    X(ATTRIBUTE_CODE,         "code")         /* bytes: a SPIR-V module */ \
    X(ATTRIBUTE_CODE_HASH,    "code_hash")    /* a number: of a pipeline's shaders and constants */ \
    X(ATTRIBUTE_LATE_NAME,    "late_name")    /* bytes: a name given after its use; may be empty */ \
    X(ATTRIBUTE_SHADER_SPANS, "shader_spans") /* numbers: see docs/capture-format.md */ \
    X(ATTRIBUTE_STAGE,        "stage")        /* a number: an enum shader_stage */ \
    X(ATTRIBUTE_ENTRY_POINT,  "entry_point")  /* bytes */ \
    X(ATTRIBUTE_SOURCE_FILE,  "source_file")  /* bytes */ \
    X(ATTRIBUTE_DEBUG_NAME,   "debug_name")   /* bytes */ \
    X(ATTRIBUTE_WORKGROUP,    "workgroup")    /* three numbers */ \
    X(ATTRIBUTE_STATIC,       "static")       /* numbers, by enum static_count */ \
    X(ATTRIBUTE_CODE_SPANS,   "code_spans")   /* numbers, two for each struct code_span */ \
    X(ATTRIBUTE_STATE,        "state")        /* numbers, by enum pipeline_state */ \
    X(ATTRIBUTE_STATISTICS,   "statistics")   /* texts: see docs/capture-format.md */ \
    X(ATTRIBUTE_UNCOUNTED,    "uncounted")    /* bytes: why a pipeline has no counting twin */ \
    X(ATTRIBUTE_CALL,         "call")         /* numbers: see common/format/call_record.c */ \
    X(ATTRIBUTE_FIRST_USE,    "first_use")    /* a number: when a pipeline was first submitted */ \
    X(ATTRIBUTE_EXTENT,       "extent")       /* numbers: width, height, depth */ \
    X(ATTRIBUTE_PRESENT_MODE, "present_mode") /* a number: a VkPresentModeKHR */ \
    X(ATTRIBUTE_CREATED,      "created")      /* a number: a time on CLOCK_MONOTONIC */ \
    X(ATTRIBUTE_DESTROYED,    "destroyed")    /* the same */ \
    X(ATTRIBUTE_MEMORY_FLAGS, "memory_flags") /* a number: enum memory_flag */ \
    X(ATTRIBUTE_MEMORY_TYPE,  "memory_type")  /* numbers: heap, VkMemoryPropertyFlags */ \
    X(ATTRIBUTE_USAGE,        "usage")        /* a number: a buffer's or an image's flags */ \
    X(ATTRIBUTE_IMAGE,        "image")        /* numbers: format, levels, layers, samples */ \
    X(ATTRIBUTE_BINDINGS,     "bindings")     /* numbers: see docs/capture-format.md */ \
    X(ATTRIBUTE_HEAPS,        "heaps")        /* numbers: the size and flags of each */ \
    X(ATTRIBUTE_LOSSES,       "losses")       /* numbers: struct memory_losses */ \
    X(ATTRIBUTE_BUDGET,       "budget")       /* numbers: a struct heap_budget for each heap */

#define OBJECTS_ENUMERATOR(name, word) name,

enum capture_object_type { CAPTURE_OBJECT_TYPES(OBJECTS_ENUMERATOR) CAPTURE_OBJECT_TYPE_COUNT };
enum thread_record_type { THREAD_RECORD_TYPES(OBJECTS_ENUMERATOR) THREAD_RECORD_TYPE_COUNT };
enum attribute_key { ATTRIBUTE_KEYS(OBJECTS_ENUMERATOR) ATTRIBUTE_KEY_COUNT };

/* clang-format on */

/* common/format/attribute.h converts between numbers and an attribute's bytes. */
struct attribute {
    enum attribute_key key;
    size_t size;
    const void *bytes;
};

struct capture_object {
    uint64_t id; /* chosen by the writer; unique in the capture, and never 0 */
    enum capture_object_type type;
    size_t attribute_count;
    const struct attribute *attributes;
};

/* Something that one thread of the program did on the CPU. */
struct thread_record {
    enum thread_record_type type;
    uint64_t thread;           /* the system's id of the thread */
    uint64_t begin_ns, end_ns; /* on CLOCK_MONOTONIC */
    size_t attribute_count;
    const struct attribute *attributes;
};
