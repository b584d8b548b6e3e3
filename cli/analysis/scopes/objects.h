/*
 * Turns the capture's objects into the `object` of each scope.
 *
 * The objects are read ahead of the frames, so a scope gets a name that lies later in the file.
 * While a file grows, an object's name may therefore change between two frames; its address stays.
 */
#pragma once

#include "cli/analysis/scopes/paths.h"
#include "common/format/unordered_reader.h"

/* A name that pipelines have before any suffix. */
struct pipeline_name {
    uint64_t text_hash;
    uint32_t code_hash; /* of the first pipeline with this name */
    bool is_shared;     /* by pipelines of different code */
};

struct scope_objects {
    const struct capture_file *file;
    struct paths *paths;
    struct unordered_reader *reader;
    uint64_t size_read, revision; /* of the file and of `reader`, at the last update */

    ARRAY(struct pipeline_name) pipeline_names;
    struct hash_index name_index;
    ARRAY(struct object_entry *) entries; /* of the objects that scopes have asked for */
    struct hash_index entry_index;
    const struct object_entry *latest;
    struct arena arena;
    bool out_of_memory;
};

/* `file` and `paths` must outlive `objects`. Call scope_objects_finish() even after a failure. */
bool scope_objects_init(struct scope_objects *objects, const struct capture_file *file,
                        struct paths *paths);
void scope_objects_finish(struct scope_objects *objects);

/*
 * Reads the objects that the file has gained. Those of `scopes`, which have begun already, are
 * removed if their name was taken back. Returns false when memory runs out.
 */
bool scope_objects_update(struct scope_objects *objects, struct scope *scopes, size_t scope_count);
/* Writes the name that the scopes of one of the reader's objects show. */
void scope_objects_name(const struct scope_objects *objects, const struct capture_object *object,
                        char name[SCOPE_NAME_MAX + 1]);
/*
 * Returns what `scope->object` is to be, for the begin of a scope that refers to an object. Check
 * `out_of_memory` afterwards.
 */
const struct scope_object *scope_objects_find(struct scope_objects *objects,
                                              const struct event *begin);
