#include "layer/worker/save_requests.h"

#include <stdio.h>
#include <string.h>

bool save_requests_read(struct save_requests *requests, uint64_t request, bool *is_saved,
                        char text[SAVE_ANSWER_SIZE])
{
    os_mutex_lock(&requests->lock);
    bool is_answered = requests->answered >= request;
    if (is_answered) {
        *is_saved = requests->is_saved;
        memcpy(text, requests->text, SAVE_ANSWER_SIZE);
    }
    os_mutex_unlock(&requests->lock);
    return is_answered;
}

bool save_requests_accept(struct save_requests *requests)
{
    uint64_t earlier = requests->accepted;
    requests->accepted = requests->requested;
    return requests->accepted != earlier;
}

void save_requests_answer(struct save_requests *requests, bool is_saved, const char *text)
{
    if (requests->answered == requests->accepted)
        return;
    os_mutex_lock(&requests->lock);
    requests->is_saved = is_saved;
    snprintf(requests->text, sizeof(requests->text), "%s", text);
    requests->answered = requests->accepted;
    os_mutex_unlock(&requests->lock);
}
