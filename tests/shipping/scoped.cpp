#include "scoped.h"

#include <type_traits>

#include <vktally/vktally.hpp>

static_assert(!std::is_move_constructible<vktally::scoped_tag>::value, "it would end twice");
static_assert(!std::is_move_constructible<vktally::scoped_sample>::value, "it would end twice");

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
