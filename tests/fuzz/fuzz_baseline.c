/*
 * Gives arbitrary bytes to `report` and `diff` as a baseline. If `report` accepts them, comparing
 * them with themselves must not fail a gate. For some inputs, one allocation is made to fail too.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/support/command.h"
#include "common/util/log.h"
#include "common/util/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

extern const struct command report_command, diff_command;

#define RUN(command, ...)                                                      \
    command_main(&(command), (int)ARRAY_LENGTH(((char *[]){__VA_ARGS__})) + 1, \
                 (char *[]){"--output=/dev/null", __VA_ARGS__, NULL})

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *const formats[] = {"--format=text", "--format=json", "--format=markdown",
                                    "--format=html"};
    static char *const views[] = {"--per=frame", "--per=run", "--group=pipeline", "--group=name"};
    /* Discard the tool's messages. libFuzzer writes to its own copy of the stream. */
    static FILE *silence;
    if (!silence)
        stderr = silence = fopen("/dev/null", "we");
    int file = memfd_create("baseline", 0);
    if (!silence || file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);

    if (RUN(report_command, formats[size % 2], path) == STATUS_DONE) {
        if (size % 5 == 0)
            memory_fail_after((long)(size / 5 % 400));
        if (RUN(diff_command, formats[size % 4], views[size / 4 % 4],
                "--fail-above=fs_invocations=0@*", "--fail-above=gpu_time_ns=0",
                "--fail-above=overdraw=0", path, path) == STATUS_GATE_FAILED)
            abort();
        memory_fail_after(-1);
    }
    close(file);
    return 0;
}
