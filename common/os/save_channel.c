#include "common/os/save_channel.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "common/os/os.h"
#include "common/os/thread.h"

#define FILE_NAME "vktally-save-1"
#define POLL_NS (NS_PER_SECOND / 200)
#define ACCEPT_TIMEOUT_NS (10 * NS_PER_SECOND)

/* It is the same for 32-bit and 64-bit processes. */
struct save_exchange {
    atomic_uint is_listening;
    atomic_uint requested, accepted, answered; /* each the number of a request, from 1 */
    uint32_t is_saved;
    char text[SAVE_ANSWER_SIZE];
};

bool save_channel_init(struct save_channel *channel)
{
    return control_file_init(&channel->control, FILE_NAME, &(struct save_exchange){0},
                             sizeof(struct save_exchange));
}

void save_channel_finish(struct save_channel *channel)
{
    control_file_finish(&channel->control);
}

void save_channel_listen(struct save_channel *channel)
{
    struct save_exchange *exchange = channel->control.content;
    if (exchange)
        exchange->is_listening = true;
}

bool save_channel_accept(struct save_channel *channel)
{
    struct save_exchange *exchange = channel->control.content;
    if (!exchange || exchange->requested == exchange->accepted)
        return false;
    exchange->accepted = exchange->requested;
    return true;
}

void save_channel_answer(struct save_channel *channel, bool is_saved, const char *text)
{
    struct save_exchange *exchange = channel->control.content;
    if (!exchange || exchange->answered == exchange->accepted)
        return;
    exchange->is_saved = is_saved;
    snprintf(exchange->text, sizeof(exchange->text), "%s", text);
    exchange->answered = exchange->accepted;
}

static enum save_result ask(struct save_exchange *exchange, const char *path, struct os_file_id id)
{
    if (!exchange->is_listening)
        return SAVE_TOO_EARLY;
    unsigned request = ++exchange->requested;
    uint64_t deadline_ns = os_monotonic_ns() + ACCEPT_TIMEOUT_NS;
    for (;; os_thread_sleep(POLL_NS)) {
        struct os_file_info info;
        bool is_open = os_path_get_info(path, &info) && os_file_id_equal(info.id, id);
        if (exchange->answered == request)
            return exchange->is_saved ? SAVE_DONE : SAVE_FAILED;
        if (!is_open)
            return SAVE_ABANDONED;
        if (exchange->accepted != request && os_monotonic_ns() > deadline_ns)
            return SAVE_UNANSWERED;
    }
}

struct save_caller {
    save_listener *listen;
    void *context;
};

/* The lock makes tools take turns, so that each reads its own answer. */
static void ask_through(os_file file, const char *path, void *context)
{
    const struct save_caller *caller = context;
    struct os_file_info info;
    struct save_exchange *exchange = MAP_FAILED;
    errno = EINVAL; /* for a file of another size */
    if (os_file_get_info(file, &info) && info.size == sizeof(*exchange) &&
        flock(file, LOCK_EX) == 0)
        exchange = mmap(NULL, sizeof(*exchange), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (exchange == MAP_FAILED) {
        caller->listen(SAVE_FAILED, strerror(errno), caller->context);
        return;
    }
    enum save_result result = ask(exchange, path, info.id);
    char text[SAVE_ANSWER_SIZE] = "";
    memcpy(text, exchange->text, sizeof(text) - 1);
    munmap(exchange, sizeof(*exchange));
    caller->listen(result, text, caller->context);
}

int save_channel_ask_process(os_pid process, save_listener *listen, void *context)
{
    return control_file_each(process, FILE_NAME, ask_through,
                             &(struct save_caller){listen, context});
}

int save_channel_count_in_process(os_pid process)
{
    return control_file_each(process, FILE_NAME, NULL, NULL);
}
