#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/support/command.h"
#include "cli/support/help.h"
#include "common/util/memory.h"

/* In the order of --help. Each NAME stands for a `const struct command NAME_command`. */
/* clang-format off */
#define COMMANDS(X) \
    X(run)          \
    X(report)       \
    X(shaders)      \
    X(annotate)     \
    X(export)       \
    X(baseline)     \
    X(diff)         \
    X(counters)     \
    X(top)          \
    X(start)        \
    X(stop)         \
    X(save)         \
    X(doctor)
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
COMMANDS(DECLARE)

#define ADDRESS(name) &name##_command,
static const struct command *const commands[] = {COMMANDS(ADDRESS)};

static int run_named_command(const char *name, int word_count, char **words)
{
    char allowed[256] = "";
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return command_main(commands[i], word_count, words);
        size_t used = strlen(allowed);
        snprintf(allowed + used, sizeof(allowed) - used, "%s%s", i ? ", " : "", commands[i]->name);
    }
    return command_error("unknown command \"%s\"; allowed: %s", name, allowed);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return command_error("a command is needed; see `vktally --help`");
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) {
        puts("vktally " VKTALLY_VERSION);
        return STATUS_DONE;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0)
        return run_named_command(word, argc - 2, argv + 2);
    if (argc > 2)
        return run_named_command(argv[2], 1, (char *[]){"--help", NULL});
    help_print_tool(commands, ARRAY_LENGTH(commands));
    return STATUS_DONE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    errno = EIO; /* for a write that failed earlier and left only the error flag */
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != STATUS_ERROR)
        return command_error("cannot write to standard output: %s", strerror(errno));
    return status;
}
