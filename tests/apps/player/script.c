/* Reads the script, and runs its steps. */
#include "tests/apps/player/player.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long line_number(struct line *line)
{
    KIT_EXPECT(line->next < line->count);
    return line->numbers[line->next++];
}

uint32_t line_below(struct line *line, uint32_t limit)
{
    long number = line_number(line);
    KIT_EXPECT(number >= 0 && (unsigned long)number < limit);
    return (uint32_t)number;
}

uint32_t line_unsigned(struct line *line)
{
    return line_below(line, UINT32_MAX);
}

bool line_has(const struct line *line, const char *word)
{
    return line->text && strstr(line->text, word);
}

static const char *decode_text(char *text)
{
    char *out = text;
    for (const char *in = text; *in && *in != '\n'; out++) {
        if (in[0] == '%' && in[1] && in[2]) {
            *out = (char)strtol((char[]){in[1], in[2], 0}, NULL, 16);
            in += 3;
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
    return text;
}

static void parse_arguments(char *text, struct line *line)
{
    line->count = line->next = 0;
    for (;;) {
        char *end;
        long number = strtol(text, &end, 10);
        if (end == text)
            break;
        KIT_EXPECT(line->count < PLAYER_NUMBERS_MAX);
        line->numbers[line->count++] = number;
        text = end;
    }
    char *apostrophe = strchr(text, '\'');
    line->text = apostrophe ? decode_text(apostrophe + 1) : NULL;
}

static const struct step *find_step(const struct step *const *tables, const char *name,
                                    size_t length)
{
    for (; *tables; tables++) {
        for (const struct step *step = *tables; step->name; step++) {
            if (strncmp(step->name, name, length) == 0 && !step->name[length])
                return step;
        }
    }
    kit_fail("no such step: %s", name);
}

void player_run(struct player *player, const struct step *const *tables)
{
    static struct line line;
    static char *text;
    size_t capacity = 0;
    while (getline(&text, &capacity, stdin) > 0) {
        size_t length = strcspn(text, " \n");
        const struct step *step = find_step(tables, text, length);
        KIT_EXPECT(player->kit || strcmp(step->name, "device") == 0);
        parse_arguments(text + length, &line);
        step->run(player, &line);
    }
    free(text);
}
