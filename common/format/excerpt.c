#include "common/format/excerpt.h"

#include "common/format/layout.h"
#include "common/model/objects.h"

uint8_t *excerpt_of_records(uint8_t *at, const uint8_t *payload, size_t size,
                            const struct capture_excerpt *excerpt)
{
    uint8_t *start = at;
    bool has_fragment = false;
    for (struct cursor rest = cursor_over(payload, size), body; cursor_has_more(&rest);) {
        const uint8_t *element = rest.at;
        if (take_element(&rest, &body) <= FRAGMENT_WHOLE) {
            uint64_t sequence = take_number(&body);
            if (sequence < excerpt->first_sequence || sequence >= excerpt->end_sequence)
                continue;
            has_fragment = true;
        }
        at = mempcpy(at, element, (size_t)(rest.at - element));
    }
    return has_fragment ? at : start;
}

uint8_t *excerpt_of_thread_records(uint8_t *at, const uint8_t *payload, size_t size,
                                   const struct capture_excerpt *excerpt, uint64_t start_ns)
{
    for (struct cursor rest = cursor_over(payload, size), body; cursor_has_more(&rest);) {
        const uint8_t *element = rest.at;
        take_element(&rest, &body);
        uint64_t type = take_number(&body), thread = take_number(&body);
        uint64_t begin_ns = add_difference(start_ns, take_number(&body));
        uint64_t end_ns = add_difference(begin_ns, take_number(&body));
        if (end_ns <= excerpt->from_ns && type != THREAD_RECORD_THREAD)
            continue;
        if (type != THREAD_RECORD_CALLS_KEPT || begin_ns >= excerpt->from_ns) {
            at = mempcpy(at, element, (size_t)(rest.at - element));
            continue;
        }
        /* These intervals do not overlap, so only one can begin too early. */
        uint8_t *end = put_varint(put_varint(at + 1, type), thread);
        end = put_difference(end, excerpt->from_ns, start_ns);
        end = put_difference(end, end_ns, excerpt->from_ns);
        at = element_finish(at, ELEMENT_THREAD_RECORD, end);
    }
    return at;
}
