/*
 * Reads a capture's thread records, and builds its table of objects on the way.
 *
 * This is a separate pass over the file, which reads only the headers of the other chunks. A caller
 * can thus learn every object's final name before it reads the first frame, and a caller that needs
 * neither objects nor thread records keeps none in memory.
 *
 * One thread at a time may use a reader.
 */
#pragma once

#include "common/format/file.h"
#include "common/model/objects.h"

/* Further objects of one type are left out, so that memory stays bounded. */
#define OBJECTS_PER_TYPE_MAX (1 << 17)

struct unordered_reader;

/* `file` must outlive the reader. Returns NULL when memory runs out. */
struct unordered_reader *unordered_reader_create(const struct capture_file *file);
void unordered_reader_destroy(struct unordered_reader *reader);
/* From now on it keeps no objects, for a caller that needs only thread records. */
void unordered_reader_skip_objects(struct unordered_reader *reader);
/*
 * From now on it keeps no objects, but gives `use` each element that adds or updates one. That is
 * valid only during the call, and its values have no terminator. `use` returns false if memory runs
 * out.
 */
void unordered_reader_pass_objects(struct unordered_reader *reader,
                                   bool (*use)(void *context, const struct capture_object *update),
                                   void *context);
/* Programs make allocations, buffers and images without end, so only this makes it keep them. */
void unordered_reader_keep_memory(struct unordered_reader *reader);

/*
 * Returns the next thread record, which is valid until the next call. Records come in the order in
 * which they were written. Returns NULL at damage or at the end of the file; if the file is still
 * growing, refresh it and call again.
 */
const struct thread_record *unordered_reader_next(struct unordered_reader *reader);

/*
 * Returns an object as it stands after all that has been read so far, or NULL. It is valid until
 * the next call of unordered_reader_next(). A zero byte follows the value of each of its
 * attributes.
 */
const struct capture_object *unordered_reader_find(const struct unordered_reader *reader,
                                                   uint64_t id);
/* Lists the objects in the order in which they first appeared. Returns NULL past the last. */
const struct capture_object *unordered_reader_object(const struct unordered_reader *reader,
                                                     size_t index);
/* A number that rises whenever an object is added or changed. */
uint64_t unordered_reader_revision(const struct unordered_reader *reader);

/* Only `state`, `message` and `unknown` are kept. The state is CAPTURE_READING unless it failed. */
const struct capture_status *unordered_reader_status(const struct unordered_reader *reader);
bool unordered_reader_is_out_of_memory(const struct unordered_reader *reader);
