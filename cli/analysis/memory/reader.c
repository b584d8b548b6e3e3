#include "cli/analysis/memory/reader.h"

#include "common/format/attribute.h"
#include "common/format/memory_records.h"
#include "common/format/unordered_reader.h"
#include "common/model/events.h"
#include "common/util/map.h"
#include "common/util/memory.h"

struct live_object {
    struct live_object *older, *newer;
    struct memory_object object;
};

struct memory_pass {
    const struct memory_visitor *visitor;
    struct map by_id;
    struct live_object list; /* the ends of a ring */
    /* It has ended, but its element may go on in the next chunk. */
    struct live_object *ended;
};

static bool end_object(struct memory_pass *pass, struct live_object *live, bool is_wanted)
{
    const struct memory_visitor *visitor = pass->visitor;
    /* Without that time, the capture lacks the element that describes the object. */
    bool ok =
        !is_wanted || !live->object.created_ns || visitor->object(visitor->context, &live->object);
    map_remove(&pass->by_id, live->object.id);
    live->older->newer = live->newer;
    live->newer->older = live->older;
    memory_free(live->object.name);
    memory_free(live);
    return ok;
}

/* Returns NULL when memory runs out. */
static struct live_object *find_or_add(struct memory_pass *pass,
                                       const struct capture_object *update)
{
    struct live_object *live = map_find(&pass->by_id, update->id);
    if (live)
        return live;
    live = memory_alloc(1, sizeof(*live));
    if (!live || !map_insert(&pass->by_id, update->id, live)) {
        memory_free(live);
        return NULL;
    }
    live->object.id = update->id;
    live->object.type = update->type;
    live->older = pass->list.older;
    live->newer = &pass->list;
    live->older->newer = pass->list.older = live;
    return live;
}

static bool update_name(struct memory_object *object, const struct capture_object *update)
{
    const struct attribute *name =
        attribute_find(update->attributes, update->attribute_count, ATTRIBUTE_NAME);
    if (!name)
        return true;
    size_t length = strnlen(name->bytes, name->size < SCOPE_NAME_MAX ? name->size : SCOPE_NAME_MAX);
    memory_free(object->name);
    object->name = length > 0 ? memory_alloc(length + 1, 1) : NULL;
    if (object->name)
        memcpy(object->name, name->bytes, length);
    return object->name || length == 0;
}

static bool take_update(void *context, const struct capture_object *update)
{
    struct memory_pass *pass = context;
    const struct memory_visitor *visitor = pass->visitor;
    if (update->type == CAPTURE_OBJECT_HEAPS && visitor->heaps)
        memory_heaps_read(update, visitor->heaps);
    if (!update->id || !capture_object_is_of_memory(update->type) ||
        (visitor->only_allocations && update->type != CAPTURE_OBJECT_MEMORY))
        return true;
    struct live_object *ended = pass->ended;
    pass->ended = NULL;
    if (ended && ended->object.id != update->id && !end_object(pass, ended, true))
        return false;
    struct live_object *live = find_or_add(pass, update);
    if (!live)
        return false;
    memory_object_update(&live->object, update);
    pass->ended = live->object.destroyed_ns ? live : NULL;
    return update_name(&live->object, update);
}

bool memory_read(const struct capture_file *file, const struct memory_visitor *visitor)
{
    struct unordered_reader *reader = unordered_reader_create(file);
    if (!reader)
        return false;
    struct memory_pass pass = {.visitor = visitor, .by_id = MAP_INITIALIZER};
    pass.list.older = pass.list.newer = &pass.list;
    unordered_reader_pass_objects(reader, take_update, &pass);
    bool ok = true;
    for (const struct thread_record *record; ok && (record = unordered_reader_next(reader));) {
        struct budget_sample sample;
        if (visitor->budget && budget_sample_read(record, &sample))
            ok = visitor->budget(visitor->context, &sample);
    }
    ok = ok && !unordered_reader_is_out_of_memory(reader) &&
         (!pass.ended || end_object(&pass, pass.ended, true));
    for (struct live_object *live = pass.list.newer, *newer; live != &pass.list; live = newer) {
        newer = live->newer;
        ok = end_object(&pass, live, ok) && ok;
    }
    map_finish(&pass.by_id, NULL);
    unordered_reader_destroy(reader);
    return ok;
}
