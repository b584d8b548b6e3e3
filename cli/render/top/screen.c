#include "cli/render/top/screen.h"

#include <curses.h>
#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/shorten.h"
#include "cli/support/table.h"
#include "cli/support/units.h"
#include "cli/support/utf8.h"
#include "common/os/os.h"
#include "common/os/terminal.h"

enum {
    LINE_TITLE,
    LINE_FRAMES,
    LINE_HISTORY,
    LINE_STATUS,
    LINE_HEADINGS,
    LINE_FIRST_ROW,
};

#define WIDTH_NAME_MIN 24
#define WIDTH_NUMBER 9
#define WIDTH_BAR 8
#define WIDTH_SHARE 6
#define WIDTH_RUNS 5
#define WIDTH_CALLS 8
#define COLUMN_SPACING 2
#define IDLE_NS_SHOWN (2 * NS_PER_SECOND)
#define PAIR_BAR 1
#define PAIR_WARNING 2

bool screen_init(struct screen *screen)
{
    *screen = (struct screen){0};
    /*
     * ncurses can draw UTF-8 only in a locale that is installed, so unlike page_open() this asks
     * libc. LC_CTYPE sets only the encoding and the widths of characters, not the form of numbers.
     */
    setlocale(LC_CTYPE, "");
    screen->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    screen->terminal = newterm(NULL, stdout, stdin);
    if (!screen->terminal || !tigetstr("cup")) {
        screen_finish(screen);
        const char *name = getenv("TERM");
        command_error("top cannot draw on a terminal of type \"%s\"; check TERM", name ? name : "");
        return false;
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    if (!no_color_is_set() && has_colors() && start_color() == OK && use_default_colors() == OK) {
        init_pair(PAIR_BAR, COLOR_CYAN, -1);
        init_pair(PAIR_WARNING, COLOR_YELLOW, -1);
    }
    return true;
}

void screen_finish(struct screen *screen)
{
    if (screen->terminal) {
        endwin();
        delscreen(screen->terminal);
    }
    top_contents_finish(&screen->contents);
    *screen = (struct screen){0};
}

/* Escapes control characters and those that the terminal cannot show. */
static void screen_escape(const struct screen *screen, struct text *out, const char *text)
{
    struct text safe = {0};
    text_terminal(&safe, text);
    uint32_t code;
    size_t size;
    for (const char *at = text_string(&safe); *at && (size = utf8_decode(at, &code)); at += size) {
        if ((code < 0x80 || screen->unicode) && utf8_width(code) >= 0)
            text_bytes(out, at, size);
        else
            text_format(out, code > 0xffff ? "\\U%08" PRIx32 : "\\u%04" PRIx32, code);
    }
    text_finish(&safe);
}

/* Draws a name of any bytes in at most `room` cells, shortened as shorten.h says. */
static void screen_put_name(const struct screen *screen, int line, int x, int room,
                            struct name_parts parts)
{
    room = room < COLS - x ? room : COLS - x;
    if (room <= 0 || move(line, x) == ERR)
        return;
    const char **texts[] = {&parts.lead, &parts.name, &parts.remark};
    struct text escaped[ARRAY_LENGTH(texts)] = {{0}}, shown = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        screen_escape(screen, &escaped[i], *texts[i] ? *texts[i] : "");
        *texts[i] = text_string(&escaped[i]);
    }
    shorten_name(&shown, parts, (size_t)room, screen->unicode ? "\u2026" : "~");
    addstr(text_string(&shown));
    text_finish(&shown);
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        text_finish(&escaped[i]);
}

static void screen_put(const struct screen *screen, int line, int x, int room, const char *text)
{
    screen_put_name(screen, line, x, room, (struct name_parts){.name = text});
}

static void screen_put_line(const struct screen *screen, int line, int style, struct text *text)
{
    attrset(style);
    screen_put(screen, line, 0, COLS, text_string(text));
    attrset(A_NORMAL);
    text_finish(text);
}

/* Draws ASCII text right-aligned, and returns the position of the next column. */
static int screen_put_cell(const struct screen *screen, int line, int x, int width,
                           const char *text)
{
    int padding = width - (int)strlen(text);
    if (x + width <= COLS)
        screen_put(screen, line, x + (padding > 0 ? padding : 0), width, text);
    return x + width + COLUMN_SPACING;
}

/* The same for a row's number, with a `~` in front if it is an estimate. */
static int screen_put_number(const struct screen *screen, int line, int x, int width,
                             const struct report_row *row, struct number_text number)
{
    char text[sizeof(number.text) + 1];
    bool is_marked = row->stats->is_estimate && *number.text && strcmp(number.text, "-") != 0;
    snprintf(text, sizeof(text), "%s%s", is_marked ? "~" : "", number.text);
    return screen_put_cell(screen, line, x, width, text);
}

static void screen_draw_frames(const struct screen *screen, const struct summary *summary)
{
    const struct stats *frame = &summary->paths.items[SUMMARY_ROOT].stats;
    double cpu_ns = summary_mean(summary, frame, COUNTER_CPU_TIME_NS);
    double busy = summary_busy_percent(summary);
    const char *bound = summary_is_partial(summary) ? ">=" : "";
    struct text text = {0};
    text_format(&text, "Frames %" PRIu64 "-%" PRIu64 "  GPU %s%s  busy %s%s  frame time %s",
                summary->first_frame, summary->last_frame, bound,
                units_time(summary_mean(summary, frame, COUNTER_GPU_TIME_NS)).text, bound,
                units_value(busy, UNIT_PERCENT).text, units_time(cpu_ns).text);
    if (cpu_ns > 0)
        text_format(&text, "  %.1f frames/s", 1e9 / cpu_ns);
    screen_put_line(screen, LINE_FRAMES, A_NORMAL, &text);
}

/* Draws a bar chart with one cell for the GPU time of each of the latest frames. */
static void screen_draw_history(const struct screen *screen, const struct window *window)
{
    static const char *const blocks[] = {"\u2581", "\u2582", "\u2583", "\u2584",
                                         "\u2585", "\u2586", "\u2587", "\u2588"};
    static const char *const marks[] = {"_", ".", ",", "-", "=", "+", "*", "#"};
    int room = COLS - (int)sizeof(" peak ") - WIDTH_NUMBER;
    if (room <= 0 || move(LINE_HISTORY, 0) == ERR)
        return;
    uint64_t count = room < WINDOW_HISTORY ? (uint64_t)room : WINDOW_HISTORY;
    uint64_t first = window->frame_count > count ? window->frame_count - count : 0;
    double peak = NAN;
    for (uint64_t frame = first; frame < window->frame_count; frame++) {
        if (isnan(peak) || window->history[frame % WINDOW_HISTORY] > peak)
            peak = window->history[frame % WINDOW_HISTORY];
    }

    attrset(COLOR_PAIR(PAIR_BAR));
    for (uint64_t frame = first; frame < window->frame_count; frame++) {
        double time = window->history[frame % WINDOW_HISTORY];
        size_t level = time > 0 ? (size_t)(time / peak * 7.99) : 0;
        addstr(isnan(time) ? " " : screen->unicode ? blocks[level] : marks[level]);
    }
    attrset(A_NORMAL);
    printw(" peak %s", units_time(peak).text);
}

static void screen_draw_status(const struct screen *screen, const struct screen_input *input,
                               const struct summary *summary)
{
    const struct capture_status *status = scope_stream_status(input->stream);
    uint64_t incomplete = input->window->incomplete_frames;
    const char *awaited = incomplete > 0                                 ? "complete frame"
                          : scope_stream_info(input->stream)->budget_ppm ? "sampled frame"
                                                                         : "frame";
    bool ended_badly = status->state > CAPTURE_GROWING;
    struct text text = {0};
    if (screen->frozen)
        text_add(&text, "Frozen");
    else if (input->catching_up)
        text_format(&text, "Catching up, %s read",
                    units_value((double)status->bytes_read, UNIT_BYTES).text);
    else if (status->state == CAPTURE_CLOSED)
        text_add(&text, "Ended");
    else if (ended_badly)
        text_format(&text, "Ended: %s", status->message);
    else if (input->window->frame_count == 0)
        text_format(&text, "Waiting for the first %s", awaited);
    else if (input->idle_ns >= IDLE_NS_SHOWN)
        text_format(&text, "No %s for %" PRIu64 " s", awaited, input->idle_ns / NS_PER_SECOND);
    else
        text_add(&text, "Live");
    if (input->window->unsampled_frames > 0)
        text_format(&text, "; the budget left out %" PRIu64 " frames",
                    input->window->unsampled_frames);
    if (incomplete > 0)
        text_format(&text, "; %" PRIu64 " incomplete frame%s left out", incomplete,
                    incomplete == 1 ? "" : "s");

    if (status->unknown) {
        char list[CAPTURE_MESSAGE_SIZE];
        unknown_content_text(status->unknown, list);
        text_format(&text, "; skipped some %s of a newer vktally", list);
    }

    uint32_t flags = 0;
    for (size_t i = 0; i < summary->paths.count; i++)
        flags |= summary->paths.items[i].stats.flags;
    if (summary_counts_shaders(summary) && summary->pass_count == 2) {
        text_add(&text, "; every other frame counts shaders");
        flags &= ~(uint32_t)SCOPE_OTHER_PASS;
    }
    if (summary_is_partial(summary))
        text_add(&text, "; the GPU time is partial");
    char reasons[SCOPE_FLAGS_TEXT_SIZE];
    if (scope_flags_text(flags & SCOPE_FLAGS_REASONS, reasons) > 0)
        text_format(&text, "; not measured: %s", reasons);
    if (flags & SCOPE_HIDDEN_FRAGMENTS)
        text_add(&text, "; some shader counts include hidden fragments");
    if (summary->unlisted_scopes > 0)
        text_add(&text, "; too many paths to list all");
    if (input->capture_count > 1)
        text_format(&text, "; first of %u captures", input->capture_count);
    screen_put_line(screen, LINE_STATUS, ended_badly ? COLOR_PAIR(PAIR_WARNING) : A_NORMAL, &text);
}

static const struct counter_definition *counter_at(const struct screen *screen,
                                                   const struct summary *summary, size_t position)
{
    return &summary->columns.items[screen->contents.columns.items[position]].counter->definition;
}

static int column_width(const struct counter_definition *counter)
{
    int width = (int)strlen(counter->name);
    return width < WIDTH_NUMBER ? WIDTH_NUMBER : width > 24 ? 24 : width;
}

/* The counters from `first_column` to just before `end_column` fit on the screen. */
struct screen_layout {
    int name_width;
    bool has_bar, has_calls;
    size_t end_column;
};

/* Scrolls sideways as far as needed to show the sort column. */
static struct screen_layout screen_lay_out(struct screen *screen, const struct summary *summary)
{
    struct screen_layout layout = {.has_bar = COLS >= 100,
                                   .has_calls = summary->names == NAMES_MERGED};
    int fixed = column_width(counter_at(screen, summary, 0)) + WIDTH_SHARE + WIDTH_RUNS +
                3 * COLUMN_SPACING + (layout.has_bar ? WIDTH_BAR + COLUMN_SPACING : 0) +
                (layout.has_calls ? WIDTH_CALLS + COLUMN_SPACING : 0);
    size_t sorted = screen->contents.sorted_position;
    if (screen->first_column > sorted || screen->first_column == 0)
        screen->first_column = sorted > 0 ? sorted : 1;

    for (;; screen->first_column++) {
        layout.name_width = COLS - fixed;
        layout.end_column = screen->first_column;
        for (; layout.end_column < screen->contents.columns.count; layout.end_column++) {
            int width =
                column_width(counter_at(screen, summary, layout.end_column)) + COLUMN_SPACING;
            int name_width_min = COLS / 4 > WIDTH_NAME_MIN ? COLS / 4 : WIDTH_NAME_MIN;
            if (layout.name_width - width < name_width_min)
                break;
            layout.name_width -= width;
        }
        if (sorted < layout.end_column || screen->first_column >= sorted)
            break;
    }
    if (layout.name_width < WIDTH_NAME_MIN / 2)
        layout.name_width = WIDTH_NAME_MIN / 2;
    return layout;
}

static int screen_draw_heading(const struct screen *screen, int x, int width, const char *text,
                               bool is_sort_key)
{
    attrset(is_sort_key ? A_BOLD | A_UNDERLINE : A_REVERSE);
    x = screen_put_cell(screen, LINE_HEADINGS, x, width, text);
    attrset(A_REVERSE);
    return x;
}

static void screen_draw_headings(const struct screen *screen, const struct summary *summary,
                                 struct screen_layout layout)
{
    attrset(A_REVERSE);
    mvhline(LINE_HEADINGS, 0, ' ' | A_REVERSE, COLS);
    screen_put(screen, LINE_HEADINGS, 0, layout.name_width, "path");
    size_t sorted = screen->contents.sorted_position;
    const struct counter_definition *time = counter_at(screen, summary, 0);
    int x = screen_put_cell(screen, LINE_HEADINGS, layout.name_width + COLUMN_SPACING,
                            column_width(time), time->name);
    x = screen_draw_heading(screen, x, WIDTH_SHARE, "share", sorted == 0);
    x += layout.has_bar ? WIDTH_BAR + COLUMN_SPACING : 0;
    x = screen_put_cell(screen, LINE_HEADINGS, x, WIDTH_RUNS, "runs");
    if (layout.has_calls)
        x = screen_put_cell(screen, LINE_HEADINGS, x, WIDTH_CALLS, "calls");
    for (size_t position = screen->first_column; position < layout.end_column; position++) {
        const struct counter_definition *counter = counter_at(screen, summary, position);
        x = screen_draw_heading(screen, x, column_width(counter), counter->name,
                                position == sorted);
    }
    attrset(A_NORMAL);
}

static void screen_draw_name(const struct screen *screen, const struct summary *summary, int line,
                             int room, const struct report_row *row)
{
    if (screen->choice.flat) {
        char *path = summary_path_text(summary, row->path);
        screen_put_name(screen, line, 0, room, (struct name_parts){.name = path, .is_path = true});
        memory_free(path);
        return;
    }
    int indent = 2 * ((int)row->depth - 1);
    indent = indent < room / 2 ? indent : room / 2;
    screen_put(screen, line, indent, room - indent, row->name);
}

static int screen_draw_value(const struct screen *screen, const struct summary *summary, int line,
                             int x, const struct report_row *row, size_t position)
{
    const struct counter_definition *counter = counter_at(screen, summary, position);
    double mean = row->stats->by_column[screen->contents.columns.items[position]].mean;
    return screen_put_number(screen, line, x, column_width(counter), row,
                             units_value(mean, counter->unit));
}

static void screen_draw_row(const struct screen *screen, const struct summary *summary,
                            struct screen_layout layout, int line, const struct report_row *row)
{
    double share = row->stats->share;
    if (screen->contents.columns.items[0] != summary->time_column)
        share = summary_cost(summary, row->stats, false) /
                summary_cost(summary, &summary->paths.items[SUMMARY_ROOT].stats, false);
    screen_draw_name(screen, summary, line, layout.name_width, row);
    int x = screen_draw_value(screen, summary, line, layout.name_width + COLUMN_SPACING, row, 0);
    x = screen_put_number(screen, line, x, WIDTH_SHARE, row, units_share(share));
    if (layout.has_bar) {
        attrset(COLOR_PAIR(PAIR_BAR));
        for (int cell = 0; cell < WIDTH_BAR && cell + 0.5 <= share * WIDTH_BAR; cell++)
            mvaddstr(line, x + cell, screen->unicode ? "\u25a0" : "#");
        attrset(A_NORMAL);
        x += WIDTH_BAR + COLUMN_SPACING;
    }
    x = screen_put_cell(screen, line, x, WIDTH_RUNS, units_share(stats_rate(row->stats)).text);
    if (layout.has_calls)
        x = screen_put_number(screen, line, x, WIDTH_CALLS, row,
                              row->is_self ? (struct number_text){""}
                                           : units_count(row->stats->calls));
    for (size_t position = screen->first_column; position < layout.end_column; position++)
        x = screen_draw_value(screen, summary, line, x, row, position);
}

static size_t screen_page_rows(void)
{
    return LINES > LINE_FIRST_ROW + 1 ? (size_t)(LINES - LINE_FIRST_ROW - 1) : 0;
}

static bool screen_draw_table(struct screen *screen, const struct summary *summary,
                              uint64_t snapshot)
{
    if (screen->contents_snapshot != snapshot &&
        !top_contents_update(&screen->contents, summary, screen->choice))
        return false;
    screen->contents_snapshot = snapshot;
    size_t count = screen->contents.rows.list.count;
    size_t last_start = count > screen_page_rows() ? count - screen_page_rows() : 0;
    screen->first_row = screen->first_row < last_start ? screen->first_row : last_start;

    struct screen_layout layout = screen_lay_out(screen, summary);
    screen_draw_headings(screen, summary, layout);
    for (size_t i = 0; i < screen_page_rows() && screen->first_row + i < count; i++) {
        screen_draw_row(screen, summary, layout, LINE_FIRST_ROW + (int)i,
                        &screen->contents.rows.list.items[screen->first_row + i]);
    }
    return true;
}

bool screen_draw(struct screen *screen, const struct screen_input *input)
{
    const struct summary *summary = input->stream ? window_summary(input->window) : NULL;
    if (input->stream && !summary)
        return false;
    bool done = true;
    struct text text = {0};
    erase();
    if (summary) {
        text_format(&text, "%s on %s, %s", summary->program, summary->device, input->source);
        screen_draw_status(screen, input, summary);
    } else {
        text_format(&text, "Waiting for a capture from %s", input->source);
    }
    screen_put_line(screen, LINE_TITLE, A_BOLD, &text);
    if (summary && input->window->frame_count > 0) {
        screen_draw_frames(screen, summary);
        screen_draw_history(screen, input->window);
        done = screen_draw_table(screen, summary, input->window->snapshot_count);
    }
    if (LINES > LINE_FIRST_ROW) {
        text_format(&text, "q quit  space %s  t %s  left/right sort  up/down scroll  1-9,0 depth",
                    screen->frozen ? "resume" : "freeze", screen->choice.flat ? "tree" : "list");
        screen_put_line(screen, LINES - 1, A_DIM, &text);
    }
    refresh();
    return done;
}

static void screen_sort_by_neighbour(struct screen *screen, bool next)
{
    size_t count = screen->contents.columns.count;
    if (count > 0) {
        size_t position = (screen->contents.sorted_position + (next ? 1 : count - 1)) % count;
        screen->choice.by_counter = true;
        screen->choice.sort_column = screen->contents.columns.items[position];
    }
}

static void screen_scroll_up(struct screen *screen, size_t rows)
{
    screen->first_row -= rows < screen->first_row ? rows : screen->first_row;
}

enum screen_event screen_wait(struct screen *screen, int milliseconds)
{
    timeout(milliseconds);
    int key = getch();
    switch (key) {
    case ERR:
        /* If SIGHUP is ignored and the terminal is gone, getch() fails at once, for ever. */
        return os_terminal_has_hung_up() ? SCREEN_QUIT : SCREEN_NOTHING;
    case 'q':
        return SCREEN_QUIT;
    case ' ':
        screen->frozen = !screen->frozen;
        break;
    case 't':
        screen->choice.flat = !screen->choice.flat;
        break;
    case KEY_LEFT:
    case KEY_RIGHT:
        screen_sort_by_neighbour(screen, key == KEY_RIGHT);
        break;
    case KEY_UP:
    case KEY_PPAGE:
        screen_scroll_up(screen, key == KEY_UP ? 1 : screen_page_rows());
        break;
    case KEY_DOWN:
    case KEY_NPAGE:
        screen->first_row += key == KEY_DOWN ? 1 : screen_page_rows();
        break;
    case KEY_HOME:
    case KEY_END:
        screen->first_row = key == KEY_HOME ? 0 : screen->contents.rows.list.count;
        break;
    default:
        if (key >= '0' && key <= '9')
            screen->choice.depth = (uint32_t)(key - '0');
    }
    screen->contents_snapshot = 0;
    return SCREEN_CHANGED;
}
