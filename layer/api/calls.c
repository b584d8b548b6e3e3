#include "layer/api/calls.h"

#include "layer/api/api.h"

#define ENTRY(name) .name = api_##name,
#define PLACE(name) PLACE_##name,

enum {
    API_CALLS(PLACE) CALL_COUNT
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
