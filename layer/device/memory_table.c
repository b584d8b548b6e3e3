#include "layer/device/memory_table.h"

#include "common/format/memory_records.h"
#include "common/util/memory.h"

static void append(struct memory_entries *list, struct memory_entry *entry)
{
    entry->older = list->newest;
    entry->newer = NULL;
    *(list->newest ? &list->newest->newer : &list->oldest) = entry;
    list->newest = entry;
    list->count++;
}

static void take_out(struct memory_entries *list, struct memory_entry *entry)
{
    *(entry->older ? &entry->older->newer : &list->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &list->newest) = entry->older;
    list->count--;
}

static void free_entry(void *any)
{
    struct memory_entry *entry = any;
    memory_free(entry->object.name);
    memory_free(entry);
}

void memory_table_init(struct memory_table *table)
{
    *table = (struct memory_table){0};
    for (size_t i = 0; i < ARRAY_LENGTH(table->by_type); i++)
        table->by_type[i] = (struct map)MAP_INITIALIZER;
}

void memory_table_finish(struct memory_table *table)
{
    for (struct memory_entry *entry = table->ended.oldest, *newer; entry; entry = newer) {
        newer = entry->newer;
        free_entry(entry);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(table->by_type); i++)
        map_finish(&table->by_type[i], free_entry);
}

static struct map *map_of(struct memory_table *table, const struct memory_event *event)
{
    return &table->by_type[event->object_type - CAPTURE_OBJECT_MEMORY];
}

static uint64_t counted_bytes(const struct memory_object *object)
{
    bool counts = object->type == CAPTURE_OBJECT_MEMORY && !(object->flags & MEMORY_FLAG_IMPORTED);
    return counts ? object->size : 0;
}

static void note_change(struct memory_table *table, struct memory_entry *entry, unsigned parts,
                        uint64_t time_ns)
{
    if (!entry->unwritten) {
        entry->event.time_ns = time_ns;
        append(&table->changed, entry);
    }
    entry->unwritten |= parts;
}

static void end_object(struct memory_table *table, const struct memory_event *event,
                       size_t ended_max)
{
    struct memory_entry *entry = map_remove(map_of(table, event), event->handle);
    if (!entry)
        return;
    table->heap_bytes[entry->object.heap] -= counted_bytes(&entry->object);
    if (entry->unwritten)
        take_out(&table->changed, entry);
    bool is_new = entry->unwritten & MEMORY_PART_CREATION;
    if (is_new && entry->object.created_ns > table->sampled_ns) {
        free_entry(entry);
    } else if (is_new && table->ended.count >= ended_max) {
        table->losses.forgotten++;
        table->losses.forgotten_ns = event->time_ns;
        free_entry(entry);
    } else {
        entry->object.destroyed_ns = event->time_ns;
        entry->unwritten |= MEMORY_PART_END;
        append(&table->ended, entry);
    }
}

static void add_object(struct memory_table *table, struct memory_entry *entry, size_t ended_max)
{
    const struct memory_event *event = &entry->event;
    /* A driver may give one handle to several equal objects. */
    if (map_find(map_of(table, event), event->handle))
        end_object(table, event, ended_max);
    if (!map_insert(map_of(table, event), event->handle, entry)) {
        if (!table->losses.stopped_ns)
            table->losses.stopped_ns = event->time_ns;
        free_entry(entry);
        return;
    }
    entry->object.created_ns = event->time_ns;
    table->heap_bytes[entry->object.heap] += counted_bytes(&entry->object);
    note_change(table, entry, MEMORY_PART_CREATION | (entry->object.flags ? MEMORY_PART_FLAGS : 0),
                event->time_ns);
}

/* Leaves in the event the name that is to be freed. */
static void change_object(struct memory_table *table, struct memory_event *event)
{
    struct memory_entry *entry = map_find(map_of(table, event), event->handle);
    if (!entry)
        return;
    struct memory_object *object = &entry->object;
    if (event->type == MEMORY_EVENT_NAME) {
        char *previous = object->name;
        object->name = event->name;
        event->name = previous;
        note_change(table, entry, MEMORY_PART_NAME, event->time_ns);
    } else if (event->type == MEMORY_EVENT_BIND && object->binding_count < MEMORY_PLANES_MAX) {
        object->bindings[object->binding_count++] = event->binding;
        object->bound_ns = event->time_ns;
        note_change(table, entry, MEMORY_PART_BINDINGS, event->time_ns);
    } else if (event->type == MEMORY_EVENT_BIND_SPARSE && !(object->flags & MEMORY_FLAG_SPARSE)) {
        object->flags |= MEMORY_FLAG_SPARSE;
        note_change(table, entry, MEMORY_PART_FLAGS, event->time_ns);
    }
}

void memory_table_apply(struct memory_table *table, struct memory_event *event, size_t ended_max)
{
    if (event->sampled_ns > table->sampled_ns)
        table->sampled_ns = event->sampled_ns;
    if (event->type == MEMORY_EVENT_CREATE) {
        add_object(table, (struct memory_entry *)event, ended_max);
        return;
    }
    if (event->type == MEMORY_EVENT_DESTROY)
        end_object(table, event, ended_max);
    else
        change_object(table, event);
    if (event->type == MEMORY_EVENT_NAME)
        memory_free(event->name);
    memory_free(event);
}

static void write_entry(struct memory_entries *list, struct memory_entry *entry,
                        struct object_log *ids, struct capture_writer *writer)
{
    take_out(list, entry);
    if (!entry->object.id)
        entry->object.id = object_log_new_id(ids, entry->object.type);
    memory_object_write(writer, &entry->object, entry->unwritten);
    entry->unwritten = 0;
}

bool memory_table_write(struct memory_table *table, struct object_log *ids,
                        struct capture_writer *writer, bool is_last)
{
    size_t waiting = table->ended.count + table->changed.count;
    for (struct memory_entry *entry = table->ended.oldest, *newer; entry; entry = newer) {
        newer = entry->newer;
        write_entry(&table->ended, entry, ids, writer);
        free_entry(entry);
    }
    for (struct memory_entry *entry = table->changed.oldest, *newer; entry; entry = newer) {
        newer = entry->newer;
        bool is_due = entry->event.time_ns <= table->sampled_ns;
        if (!is_due && !is_last)
            break;
        if (is_due || !(entry->unwritten & MEMORY_PART_CREATION))
            write_entry(&table->changed, entry, ids, writer);
    }
    return table->changed.count < waiting;
}
