#include "cli/analysis/comparison/gate.h"

#include <string.h>

#include "cli/support/command.h"
#include "common/util/scan.h"

static const struct suffix {
    const char *text;
    double factor;
    enum counter_unit unit;
} suffixes[] = {
    {"", 1, UNIT_COUNT},           {"k", 1e3, UNIT_COUNT},        {"M", 1e6, UNIT_COUNT},
    {"G", 1e9, UNIT_COUNT},        {"ns", 1, UNIT_NANOSECONDS},   {"us", 1e3, UNIT_NANOSECONDS},
    {"µs", 1e3, UNIT_NANOSECONDS}, {"ms", 1e6, UNIT_NANOSECONDS}, {"s", 1e9, UNIT_NANOSECONDS},
    {"B", 1, UNIT_BYTES},          {"KiB", 0x1p10, UNIT_BYTES},   {"MiB", 0x1p20, UNIT_BYTES},
    {"GiB", 0x1p30, UNIT_BYTES},
};

/* "1,000" means a thousand in some locales and one in others. */
static bool is_ambiguous(const char *number)
{
    const char *comma = number + strspn(number, "0123456789");
    return *number != '0' && *comma == ',' && strspn(comma + 1, "0123456789") == 3;
}

/* Returns NULL on success, or else a message that says what is wrong. */
static const char *parse_limit(struct gate *gate, char *text)
{
    const char *rest = text + (*text == '+');
    if (is_ambiguous(rest))
        return "write the limit without a comma: 1000, 1k or 1.0";
    if (scan_decimal(&rest, &gate->limit) && isfinite(gate->limit)) {
        const char *suffix = scan_trim(text + (rest - text));
        gate->relative = strcmp(suffix, "%") == 0;
        gate->unit = UNIT_COUNT;
        if (gate->relative) {
            gate->limit /= 100;
            return NULL;
        }
        for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
            if (strcmp(suffix, suffixes[i].text) == 0) {
                gate->limit *= suffixes[i].factor;
                gate->unit = suffixes[i].unit;
                return NULL;
            }
        }
    }
    return "the limit must be the growth allowed per frame, such as 5%, 0, 20k or 0.5ms";
}

bool gate_parse(struct gate *gate, const char *text)
{
    gate->text = text;
    gate->buffer = memory_copy_text(text);
    if (!gate->buffer) {
        command_error("out of memory");
        return false;
    }
    char *rest = gate->buffer;
    gate->name = scan_trim(strsep(&rest, "="));
    const char *problem = "expected COUNTER=LIMIT or COUNTER=LIMIT@PATTERN";
    if (rest && *gate->name && !strpbrk(gate->name, "@:/")) {
        problem = parse_limit(gate, scan_trim(strsep(&rest, "@")));
        gate->pattern = rest ? scan_trim(rest) : NULL;
        if (!problem && gate->pattern && !*gate->pattern)
            problem = "a path pattern must follow the @";
    }
    if (problem)
        command_error("--fail-above \"%s\": %s", text, problem);
    return !problem;
}

void gate_finish(struct gate *gate)
{
    memory_free(gate->buffer);
    array_finish(&gate->shaders.list);
    memory_free(gate->message);
}
