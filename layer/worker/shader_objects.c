#include "layer/worker/shader_objects.h"

#include <string.h>

#include "common/format/attribute.h"
#include "common/format/writer.h"
#include "layer/device/object_log.h"
#include "layer/shaders/rewrite.h"

/* The attributes of one object. One for which memory runs out is left out. */
struct attribute_list {
    struct arena arena;
    size_t count;
    struct attribute items[ATTRIBUTE_KEY_COUNT];
};

static void add_bytes(struct attribute_list *list, enum attribute_key key, const void *bytes,
                      size_t size)
{
    if (size)
        list->items[list->count++] = (struct attribute){key, size, bytes};
}

static void add_text(struct attribute_list *list, enum attribute_key key, const char *text)
{
    add_bytes(list, key, text, text ? strlen(text) : 0);
}

static void add_numbers(struct attribute_list *list, enum attribute_key key,
                        const uint64_t *numbers, size_t count)
{
    uint8_t *storage = numbers && count ? arena_alloc(&list->arena, count * VARINT_SIZE_MAX) : NULL;
    if (storage)
        list->items[list->count++] = attribute_from_numbers(key, numbers, count, storage);
}

static uint64_t *make_numbers(struct attribute_list *list, size_t count)
{
    return arena_alloc(&list->arena, count * sizeof(uint64_t));
}

static void add_small_numbers(struct attribute_list *list, enum attribute_key key,
                              const uint32_t *small, size_t count)
{
    uint64_t *numbers = make_numbers(list, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = small[i];
    add_numbers(list, key, numbers, count);
}

static void write_list(struct attribute_list *list, struct capture_writer *writer, uint64_t id,
                       enum capture_object_type type)
{
    capture_writer_object(writer, &(struct capture_object){id, type, list->count, list->items});
    arena_finish(&list->arena);
}

/* Returns the module's id, or 0 if the capture gets no code. */
static uint64_t write_module(struct pipeline_objects *objects, struct capture_writer *writer,
                             const struct shader_code *code)
{
    if (!code || !code->has_words)
        return 0;
    uint64_t id = object_log_id_of_hash(code->hash);
    const struct attribute words = {ATTRIBUTE_CODE, code->size, code->words};
    if (pipeline_objects_is_new(objects, id))
        capture_writer_object(writer,
                              &(struct capture_object){id, CAPTURE_OBJECT_MODULE, 1, &words});
    return id;
}

static void add_code_spans(struct attribute_list *list, const struct counting_plan *plan)
{
    size_t count = 2 * (size_t)plan->span_count;
    uint64_t *numbers = make_numbers(list, count);
    for (size_t i = 0; numbers && i < plan->span_count; i++) {
        numbers[2 * i] = plan->spans[i].offset - (i ? plan->spans[i - 1].offset : 0);
        numbers[2 * i + 1] = plan->spans[i].counter;
    }
    add_numbers(list, ATTRIBUTE_CODE_SPANS, numbers, count);
}

static void write_stage(struct pipeline_objects *objects, struct capture_writer *writer,
                        const struct stage_shader *shader)
{
    const uint64_t uses[] = {shader->named_object, write_module(objects, writer, shader->code)};
    struct attribute_list list = {0};
    add_numbers(&list, ATTRIBUTE_OBJECTS, uses, ARRAY_LENGTH(uses));
    add_numbers(&list, ATTRIBUTE_STAGE, &(uint64_t){shader_stage_of(shader->stage)}, 1);
    add_numbers(&list, ATTRIBUTE_CODE_HASH, &(uint64_t){shader->code_hash}, 1);
    add_text(&list, ATTRIBUTE_NAME, shader->name);
    add_text(&list, ATTRIBUTE_ENTRY_POINT, shader->entry_point);
    if (shader->code)
        add_numbers(&list, ATTRIBUTE_SIZE, &(uint64_t){shader->code->size}, 1);
    if (shader->has_facts) {
        add_text(&list, ATTRIBUTE_SOURCE_FILE, shader->facts.source_file);
        add_text(&list, ATTRIBUTE_DEBUG_NAME, shader->facts.debug_name);
        add_small_numbers(&list, ATTRIBUTE_STATIC, shader->facts.static_counts, STATIC_COUNT);
    }
    if (shader->facts.workgroup_size[0])
        add_small_numbers(&list, ATTRIBUTE_WORKGROUP, shader->facts.workgroup_size, 3);
    if (shader->plan)
        add_code_spans(&list, shader->plan);
    write_list(&list, writer, shader->id, CAPTURE_OBJECT_STAGE);
}

static bool has_state(const struct pipeline_shaders *pipeline)
{
    static const uint32_t unused[STATE_COUNT];
    return memcmp(pipeline->state, unused, sizeof(unused)) != 0;
}

static void write_pipeline(struct pipeline_objects *objects, struct capture_writer *writer,
                           const struct shader_set *set, uint64_t submit_ns)
{
    size_t count = 0;
    bool is_first_use = false;
    for (uint32_t part = 0; part < set->count; part++) {
        count += set->parts[part]->count;
        is_first_use |= set->parts[part]->written_id == 0;
    }
    struct attribute_list list = {0};
    if (is_first_use && submit_ns)
        add_numbers(&list, ATTRIBUTE_FIRST_USE, &submit_ns, 1);
    uint64_t *stages = make_numbers(&list, count), *next_stage = stages;
    const char *why_uncounted = NULL;
    for (uint32_t part = 0; stages && part < set->count; part++) {
        const struct pipeline_shaders *pipeline = set->parts[part];
        why_uncounted = why_uncounted ? why_uncounted : pipeline->why_uncounted;
        for (uint32_t i = 0; i < pipeline->count; i++) {
            const struct stage_shader *shader = pipeline->shaders[i];
            if (pipeline_objects_is_new(objects, shader->id))
                write_stage(objects, writer, shader);
            *next_stage++ = shader->id;
        }
    }
    add_numbers(&list, ATTRIBUTE_OBJECTS, stages, count);
    add_text(&list, ATTRIBUTE_UNCOUNTED, why_uncounted);
    /* Only a pipeline has these, and it is the one part of its set. */
    const struct pipeline_shaders *first = set->parts[0];
    if (has_state(first))
        add_small_numbers(&list, ATTRIBUTE_STATE, first->state, STATE_COUNT);
    add_bytes(&list, ATTRIBUTE_STATISTICS, first->statistics.items, first->statistics.count);
    pipeline_objects_write(objects, writer, set->use);
    write_list(&list, writer, set->use->object, CAPTURE_OBJECT_PIPELINE);
}

void shader_objects_write(struct pipeline_objects *objects, struct capture_writer *writer,
                          const struct shader_set *set, uint64_t submit_ns)
{
    /* The id itself stands for the pipeline's name. */
    if (pipeline_objects_is_new(objects, ~set->use->object))
        write_pipeline(objects, writer, set, submit_ns);
    for (uint32_t part = 0; part < set->count; part++) {
        if (set->parts[part]->written_id != set->use->object)
            set->parts[part]->written_id = set->use->object;
    }
}
