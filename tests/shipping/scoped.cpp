#include "scoped.h"

#include <type_traits>

#include <vktally/vktally.hpp>

static_assert(!std::is_move_constructible<vktally::scoped_tag>::value, "it would end twice");
static_assert(!std::is_move_constructible<vktally::scoped_sample>::value, "it would end twice");
static_assert(!std::is_move_constructible<vktally::scoped_snapshot>::value, "it would end twice");

void record_scoped_tags(vktally_collector collector, VkCommandBuffer commands,
                        dispatch_function dispatch)
{
    {
        vktally::scoped_tag scene(collector, commands, "scene");
        {
            vktally::scoped_tag first(collector, commands, 0);
            dispatch(commands, 1);
        }
        {
            vktally::scoped_tag refused(collector, commands, VKTALLY_TAGS_MAX);
            printf("a tag too high: %s\n", vktally_status_text(refused.status()));
            dispatch(commands, 10);
        }
        dispatch(commands, 100);
    }
    dispatch(commands, 1000);
}

void record_scoped_samples(vktally_session session, VkCommandBuffer commands,
                           dispatch_function dispatch)
{
    {
        vktally::scoped_sample outer(session, commands, 1);
        {
            vktally::scoped_sample inner(session, commands, 2);
            dispatch(commands, 1);
        }
        {
            vktally::scoped_sample refused(session, commands, 1);
            printf("sample 1 again: %s\n", vktally_status_text(refused.status()));
            dispatch(commands, 10);
        }
        dispatch(commands, 100);
    }
    dispatch(commands, 1000);
}

static void print_labels(vktally_device device, const vktally::scoped_snapshot &frame)
{
    uint32_t counter;
    vktally_counter_find(device, "cs_invocations", &counter);
    printf("snapshot: %s\n", vktally_status_text(frame.status()));
    for (const vktally_row &row : frame) {
        vktally_value value;
        vktally_snapshot_value(frame.get(), &row - frame.begin(), counter, &value);
        if (row.kind == VKTALLY_ROW_LABEL)
            printf("%s: %.0f\n", row.name, value.number);
    }
}

void print_scoped_snapshots(vktally_device device)
{
    vktally_snapshot handle;
    {
        const vktally::scoped_snapshot last(device, VKTALLY_LAST_FRAME, VKTALLY_FOREVER);
        print_labels(device, last);
        print_labels(device, vktally::scoped_snapshot(device));
        handle = last.get();
    }
    printf("afterwards: %s\n", vktally_status_text(vktally_snapshot_print(handle, stdout)));
}
