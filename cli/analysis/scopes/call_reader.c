#include "cli/analysis/scopes/call_reader.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/format/attribute.h"
#include "common/format/call_record.h"
#include "common/format/unordered_reader.h"
#include "common/os/os.h"
#include "common/util/hash_index.h"

#define NAMED_THREADS_MAX (1 << 16)

struct named_thread {
    uint32_t id;
    char name[OS_THREAD_NAME_SIZE];
};

struct call_reader {
    struct unordered_reader *records;
    ARRAY(struct call) held;
    size_t first;                         /* the calls before it have been delivered */
    uint64_t kept_from_ns, kept_until_ns; /* the latest stretch of which the file has all calls */
    uint64_t lost_until_ns;               /* the latest end of a call that found no room */
    ARRAY(struct named_thread) threads;
    struct hash_index thread_index;
    bool out_of_memory;
};

struct call_reader *call_reader_create(const struct capture_file *file)
{
    struct call_reader *reader = memory_alloc(1, sizeof(*reader));
    if (reader && array_reserve(&reader->held, 1) &&
        (reader->records = unordered_reader_create(file))) {
        unordered_reader_skip_objects(reader->records);
        return reader;
    }
    call_reader_destroy(reader);
    return NULL;
}

void call_reader_destroy(struct call_reader *reader)
{
    if (!reader)
        return;
    unordered_reader_destroy(reader->records);
    array_finish(&reader->held);
    array_finish(&reader->threads);
    hash_index_finish(&reader->thread_index);
    memory_free(reader);
}

static struct named_thread *find_thread(const struct call_reader *reader, uint32_t id)
{
    for (uint32_t step = 0, item; (item = hash_index_next(&reader->thread_index, hash_number(id),
                                                          &step)) != HASH_INDEX_NONE;) {
        if (reader->threads.items[item].id == id)
            return &reader->threads.items[item];
    }
    return NULL;
}

static void take_name(struct call_reader *reader, const struct thread_record *record)
{
    const struct attribute *name =
        attribute_find(record->attributes, record->attribute_count, ATTRIBUTE_NAME);
    uint32_t id = (uint32_t)record->thread, count = (uint32_t)reader->threads.count;
    struct named_thread *thread = find_thread(reader, id);
    if (!name || (!thread && count == NAMED_THREADS_MAX))
        return;
    if (!thread) {
        if (!array_push(&reader->threads, (struct named_thread){.id = id}) ||
            !hash_index_add(&reader->thread_index, hash_number(id), count)) {
            reader->out_of_memory = true;
            return;
        }
        thread = &reader->threads.items[count];
    }
    snprintf(thread->name, sizeof(thread->name), "%.*s", (int)name->size,
             (const char *)name->bytes);
}

static void hold(struct call_reader *reader, const struct call *call)
{
    if (reader->held.count < CALL_READER_HELD_MAX)
        reader->out_of_memory |= !array_push(&reader->held, *call);
    else if (call->end_ns > reader->lost_until_ns)
        reader->lost_until_ns = call->end_ns;
}

static int compare_ends(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? 1 : -1;
    return (a->begin_ns < b->begin_ns) - (a->begin_ns > b->begin_ns);
}

/* Reads until the file has all calls up to `until_ns`, or `enough` are held. Skips those that
 * returned by `after_ns`. */
static void read_on(struct call_reader *reader, uint64_t after_ns, uint64_t until_ns, size_t enough)
{
    const struct thread_record *record = unordered_reader_next(reader->records);
    if (!record)
        return;
    reader->held.count -= reader->first;
    memmove(reader->held.items, reader->held.items + reader->first,
            reader->held.count * sizeof(struct call));
    reader->first = 0;
    do {
        struct call call;
        if (record->type == THREAD_RECORD_CALLS_KEPT) {
            if (record->begin_ns > reader->kept_until_ns)
                reader->kept_from_ns = record->begin_ns;
            reader->kept_until_ns = record->end_ns;
        } else if (record->type == THREAD_RECORD_THREAD) {
            take_name(reader, record);
        } else if (call_record_read(record, &call) && call.end_ns > after_ns) {
            hold(reader, &call);
        }
    } while (reader->kept_until_ns < until_ns && reader->held.count < enough &&
             (record = unordered_reader_next(reader->records)));
    qsort(reader->held.items, reader->held.count, sizeof(struct call), compare_ends);
}

static void pass_calls_until(struct call_reader *reader, uint64_t ns)
{
    while (reader->first < reader->held.count && reader->held.items[reader->first].end_ns <= ns)
        reader->first++;
}

struct call_list call_reader_take(struct call_reader *reader, uint64_t begin_ns, uint64_t end_ns)
{
    pass_calls_until(reader, begin_ns);
    if (reader->kept_until_ns < end_ns)
        read_on(reader, begin_ns, end_ns, SIZE_MAX);
    size_t first = reader->first;
    pass_calls_until(reader, end_ns);
    return (struct call_list){
        .begin_ns = begin_ns,
        .end_ns = end_ns,
        .is_complete = reader->kept_from_ns <= begin_ns && reader->lost_until_ns <= begin_ns &&
                       end_ns <= reader->kept_until_ns,
        .count = reader->first - first,
        .items = reader->held.items + first,
    };
}

const struct call *call_reader_next(struct call_reader *reader)
{
    while (reader->first == reader->held.count) {
        uint64_t kept_until_ns = reader->kept_until_ns;
        read_on(reader, 0, kept_until_ns + 1, CALL_READER_HELD_MAX);
        if (reader->first == reader->held.count && reader->kept_until_ns <= kept_until_ns)
            return NULL;
    }
    return &reader->held.items[reader->first++];
}

const char *call_reader_thread_name(const struct call_reader *reader, uint32_t thread)
{
    const struct named_thread *found = find_thread(reader, thread);
    return found ? found->name : "";
}

bool call_reader_is_out_of_memory(const struct call_reader *reader)
{
    return reader->out_of_memory;
}
