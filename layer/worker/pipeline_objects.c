#include "layer/worker/pipeline_objects.h"

#include "common/format/attribute.h"
#include "common/format/writer.h"
#include "common/util/hash.h"
#include "layer/device/pipeline_description.h"

/* Then it starts anew, since writing an object twice does no harm. */
#define REMEMBERED_MAX (1 << 16)

static void write_object(struct capture_writer *writer, const struct pipeline_use *pipeline)
{
    uint64_t spans[3 * SHADER_SPANS_MAX], *span = spans;
    for (uint32_t i = 0; i < pipeline->span_count; i++) {
        *span++ = pipeline->spans[i].shader;
        *span++ = pipeline->spans[i].offset;
        *span++ = pipeline->spans[i].length;
    }
    uint8_t hash_storage[VARINT_SIZE_MAX], span_storage[ARRAY_LENGTH(spans) * VARINT_SIZE_MAX];
    const char *name = pipeline_use_name(pipeline);
    const struct attribute attributes[] = {
        {ATTRIBUTE_NAME, strlen(name), name},
        attribute_from_numbers(ATTRIBUTE_CODE_HASH, &(uint64_t){pipeline->code_hash}, 1,
                               hash_storage),
        attribute_from_numbers(ATTRIBUTE_SHADER_SPANS, spans, (size_t)(span - spans), span_storage),
    };
    capture_writer_object(writer,
                          &(struct capture_object){pipeline->object, CAPTURE_OBJECT_PIPELINE,
                                                   ARRAY_LENGTH(attributes), attributes});
}

bool pipeline_objects_is_new(struct pipeline_objects *objects, uint64_t key)
{
    /* The hash and the item together stand for the key. */
    uint32_t hash = hash_number(key), low_bits = key & INT32_MAX;
    for (uint32_t step = 0, item;
         (item = hash_index_next(&objects->written, hash, &step)) != HASH_INDEX_NONE;) {
        if (item == low_bits)
            return false;
    }
    if (objects->written.count == REMEMBERED_MAX)
        hash_index_clear(&objects->written);
    (void)hash_index_add(&objects->written, hash, low_bits);
    return true;
}

void pipeline_objects_write(struct pipeline_objects *objects, struct capture_writer *writer,
                            const struct pipeline_use *pipeline)
{
    if (pipeline_objects_is_new(objects, pipeline->object))
        write_object(writer, pipeline);
}

void pipeline_objects_finish(struct pipeline_objects *objects)
{
    hash_index_finish(&objects->written);
}
