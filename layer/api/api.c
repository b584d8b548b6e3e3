#include "layer/api/api.h"

#include "layer/api/calls.h"
#include "layer/api/cmd_binding.h"
#include "layer/api/collect.h"
#include "layer/api/snapshot.h"
#include "layer/api/submission.h"
#include "layer/api/tag_collector.h"

const struct api_callbacks api_callbacks = {
    .begin_secondary = api_secondary_begin,
    .execute_secondary = api_secondary_execute,
    .end_recording = api_recording_end,
    .abandon_recording = api_recording_abandon,
    .clear_recording = api_recording_clear,
    .create_submission = api_submission_create,
    .cancel_submission = api_submission_cancel,
    .collect = api_collect,
    .publish_frame = api_snapshot_publish,
};

#define ENTRY(name) .name = api_##name,
#define INDEX(name) INDEX_##name,

enum {
    API_CALLS(INDEX) CALL_COUNT
};
_Static_assert(sizeof(vktally_functions) == sizeof(size_t) + CALL_COUNT * sizeof(void (*)(void)),
               "a function of the public table is missing from API_CALLS");

static VKAPI_ATTR const vktally_functions *VKAPI_CALL get_functions(void)
{
    static const vktally_functions functions = {.size = sizeof(functions), API_CALLS(ENTRY)};
    return &functions;
}

PFN_vkVoidFunction api_find_entry_point(const char *name)
{
    return strcmp(name, VKTALLY_ENTRY_POINT_) == 0 ? (PFN_vkVoidFunction)get_functions : NULL;
}

void api_device_finish(struct device *device)
{
    if (device->api)
        handle_destroy_all(device->api);
}
