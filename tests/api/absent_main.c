#include <stdio.h>

#include "tests/api/absent.h"
#include "tests/apps/kit/kit.h"

int main(void)
{
    struct kit *kit = kit_create(NULL);
    printf("%d\n", call_everything(kit->device, vkGetDeviceProcAddr));
    kit_destroy(kit);
    return 0;
}
