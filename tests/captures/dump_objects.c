/*
 * dump_objects FILE: prints what no export shows yet, as one line of words for each of these:
 *
 *     thread TYPE THREAD BEGIN END KEY=HEX...   a thread record
 *     object TYPE ID KEY=HEX...                 an object, as it stands at the end of the capture
 *     use ID FOUND                              a record or a begin that refers to an object
 *     unknown LIST                              what the reader of objects and threads skipped
 */
#include <inttypes.h>
#include <stdio.h>

#include "common/format/reader.h"
#include "common/format/unordered_reader.h"

static void print_attributes(const struct attribute *attributes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf(" %u=", attributes[i].key);
        for (size_t at = 0; at < attributes[i].size; at++)
            printf("%02x", ((const uint8_t *)attributes[i].bytes)[at]);
    }
    putchar('\n');
}

static void print_use(const struct unordered_reader *objects, uint64_t id)
{
    if (id)
        printf("use %" PRIu64 " %d\n", id, unordered_reader_find(objects, id) != NULL);
}

static void print_capture(const struct capture_file *file, struct unordered_reader *objects,
                          struct capture_reader *reader)
{
    unordered_reader_keep_memory(objects);
    for (const struct thread_record *record; (record = unordered_reader_next(objects));) {
        printf("thread %u %" PRIu64 " %" PRIu64 " %" PRIu64, record->type, record->thread,
               record->begin_ns - file->info.start_ns, record->end_ns - file->info.start_ns);
        print_attributes(record->attributes, record->attribute_count);
    }
    const struct capture_object *object;
    for (size_t i = 0; (object = unordered_reader_object(objects, i)); i++) {
        printf("object %u %" PRIu64, object->type, object->id);
        print_attributes(object->attributes, object->attribute_count);
    }
    for (struct record record; capture_reader_record(reader, &record) == READER_RECORD;) {
        print_use(objects, record.object);
        for (const struct event *event; (event = capture_reader_event(reader));)
            print_use(objects, (event->type == EVENT_BEGIN || event->type == EVENT_MARK)
                                   ? event->edge.object
                                   : 0);
    }
    char unknown[CAPTURE_MESSAGE_SIZE];
    unknown_content_text(unordered_reader_status(objects)->unknown, unknown);
    printf("unknown %s\n", unknown);
}

int main(int argc, char **argv)
{
    struct capture_file *file = argc == 2 ? capture_file_open(argv[1], NULL) : NULL;
    struct unordered_reader *objects = file ? unordered_reader_create(file) : NULL;
    struct capture_reader *reader = objects ? capture_reader_create(file, false) : NULL;
    if (reader)
        print_capture(file, objects, reader);
    bool good = reader && unordered_reader_status(objects)->state == CAPTURE_READING;
    capture_reader_destroy(reader);
    unordered_reader_destroy(objects);
    capture_file_close(file);
    return good ? 0 : 1;
}
