#include "common/format/call_record.h"

#include "common/format/attribute.h"
#include "common/format/writer.h"

/* The numbers of ATTRIBUTE_CALL. Zeros at the end are left out, so the usual ones come first. */
enum call_number {
    NUMBER_TYPE,
    NUMBER_OBJECT,
    NUMBER_MORE_CALLS, /* after the first */
    NUMBER_BETWEEN_NS, /* the time between those calls, and in the layer */
    NUMBER_RESULT,
    NUMBER_BYTES,
    NUMBER_SIZED_CALLS,
    NUMBER_CREATED,
    NUMBER_WITH_FEEDBACK,
    NUMBER_CACHE_HITS,
    NUMBER_FEEDBACK_NS,
    NUMBER_SPIN_NS,
    NUMBER_COUNT,
};

void call_record_write(struct capture_writer *writer, const struct call *call)
{
    const struct call_amounts *amounts = &call->amounts;
    const uint64_t numbers[NUMBER_COUNT] = {
        [NUMBER_TYPE] = call->type,
        [NUMBER_OBJECT] = call->object,
        [NUMBER_MORE_CALLS] = amounts->calls - 1,
        [NUMBER_BETWEEN_NS] = call->end_ns - call->begin_ns - amounts->busy_ns,
        [NUMBER_RESULT] = (uint32_t)call->result,
        [NUMBER_BYTES] = amounts->bytes,
        [NUMBER_SIZED_CALLS] = amounts->sized_calls,
        [NUMBER_CREATED] = amounts->created,
        [NUMBER_WITH_FEEDBACK] = amounts->with_feedback,
        [NUMBER_CACHE_HITS] = amounts->cache_hits,
        [NUMBER_FEEDBACK_NS] = amounts->feedback_ns,
        [NUMBER_SPIN_NS] = amounts->spin_ns,
    };
    size_t count = NUMBER_COUNT;
    while (count > 1 && numbers[count - 1] == 0)
        count--;
    uint8_t storage[NUMBER_COUNT * VARINT_SIZE_MAX];
    struct attribute attribute = attribute_from_numbers(ATTRIBUTE_CALL, numbers, count, storage);
    capture_writer_thread_record(writer, &(struct thread_record){THREAD_RECORD_CALL, call->thread,
                                                                 call->begin_ns, call->end_ns, 1,
                                                                 &attribute});
}

bool call_record_read(const struct thread_record *record, struct call *call)
{
    const struct attribute *attribute =
        attribute_find(record->attributes, record->attribute_count, ATTRIBUTE_CALL);
    uint64_t numbers[NUMBER_COUNT] = {0};
    if (record->type != THREAD_RECORD_CALL || !attribute || record->end_ns < record->begin_ns)
        return false;
    attribute_to_numbers(attribute, numbers, NUMBER_COUNT);
    uint64_t length_ns = record->end_ns - record->begin_ns;
    if (numbers[NUMBER_TYPE] >= CALL_TYPE_COUNT || numbers[NUMBER_BETWEEN_NS] > length_ns ||
        numbers[NUMBER_SPIN_NS] > numbers[NUMBER_BETWEEN_NS])
        return false;
    *call = (struct call){
        .type = (enum call_type)numbers[NUMBER_TYPE],
        .thread = (uint32_t)record->thread,
        .begin_ns = record->begin_ns,
        .end_ns = record->end_ns,
        .object = numbers[NUMBER_OBJECT],
        .result = (int32_t)(uint32_t)numbers[NUMBER_RESULT],
        .amounts.calls = numbers[NUMBER_MORE_CALLS] + 1,
        .amounts.busy_ns = length_ns - numbers[NUMBER_BETWEEN_NS],
        .amounts.bytes = numbers[NUMBER_BYTES],
        .amounts.sized_calls = numbers[NUMBER_SIZED_CALLS],
        .amounts.created = numbers[NUMBER_CREATED],
        .amounts.with_feedback = numbers[NUMBER_WITH_FEEDBACK],
        .amounts.cache_hits = numbers[NUMBER_CACHE_HITS],
        .amounts.feedback_ns = numbers[NUMBER_FEEDBACK_NS],
        .amounts.spin_ns = numbers[NUMBER_SPIN_NS],
    };
    return true;
}
