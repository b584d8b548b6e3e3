#include "cli/support/process.h"

#include <errno.h>
#include <string.h>

#include "cli/support/command.h"
#include "common/util/scan.h"

bool process_parse(const char *text, os_pid *process)
{
    uint64_t number;
    if (!scan_uint64(&text, &number) || *text || number == 0 || number > OS_PID_MAX)
        return false;
    *process = (os_pid)number;
    return true;
}

struct descent {
    process_action *action;
    void *context;
    int count;
};

static void apply_to_descendant(os_pid process, void *context)
{
    struct descent *descent = context;
    int count = descent->action(process, descent->context);
    descent->count += count > 0 ? count : 0;
}

int process_apply(os_pid process, process_action *action, void *context)
{
    struct descent descent = {action, context, action(process, context)};
    if (descent.count >= 0)
        os_process_each_descendant(process, apply_to_descendant, &descent);
    return descent.count;
}

int process_apply_to_operand(const char *operand, process_action *action, void *context)
{
    os_pid process;
    if (!process_parse(operand, &process)) {
        command_error("\"%s\" is not a process id", operand);
        return -1;
    }
    int count = process_apply(process, action, context);
    if (count < 0 && errno == ENOENT)
        command_error("there is no process %s", operand);
    else if (count < 0)
        command_error("cannot reach process %s: %s", operand, strerror(errno));
    return count;
}

int process_report_no_device(const char *operand)
{
    return command_error("process %s has no Vulkan device under vktally, and neither have its "
                         "children; the program must be started with `vktally run` or "
                         "VKTALLY=1, and must already have created its device",
                         operand);
}
