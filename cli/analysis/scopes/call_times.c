#include "cli/analysis/scopes/call_times.h"

/* docs/counters.md gives this threshold. */
#define SPIN_POLLS_MIN 8
/* Bounds the search for the calls inside a spin, among those of all threads. */
#define SPIN_SEARCH_MAX 4096

bool call_is_spin(const struct call *call)
{
    return call->amounts.calls >= SPIN_POLLS_MIN &&
           call_class_is_wait(call_type_class(call->type)) && call->amounts.spin_ns > 0;
}

uint64_t call_list_time(const struct call_list *list, size_t index)
{
    const struct call *call = &list->items[index];
    if (!call_is_spin(call))
        return call->amounts.busy_ns;
    uint64_t begin_ns = call->begin_ns, others_ns = 0;
    for (size_t i = index; i-- > 0 && index - i < SPIN_SEARCH_MAX;) {
        const struct call *other = &list->items[i];
        if (other->end_ns <= begin_ns)
            break;
        if (other->thread != call->thread)
            continue;
        /* One loop may poll two things. The total that ends first then has the shared time. */
        if (call_is_spin(other))
            begin_ns = other->end_ns;
        else
            others_ns += other->amounts.busy_ns;
    }
    uint64_t span_ns = call->end_ns - begin_ns;
    uint64_t free_ns = span_ns > others_ns ? span_ns - others_ns : 0;
    uint64_t own_ns = call->amounts.busy_ns + call->amounts.spin_ns;
    return own_ns < free_ns ? own_ns : free_ns;
}

uint64_t call_list_class_time(const struct call_list *list, enum call_class class, uint32_t thread)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct call *call = &list->items[i];
        if (call_type_class(call->type) == class &&
            (thread == CALL_ANY_THREAD || call->thread == thread))
            sum += call_list_time(list, i);
    }
    return sum;
}
