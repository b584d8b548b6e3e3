#include "common/os/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_copy(const struct os_isolated_work *work, os_file out)
{
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (out != STDERR_FILENO)
        close(STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    alarm(work->seconds);
    work->run(work->context, out);
    _exit(0);
}

bool os_isolate(const struct os_isolated_work *work)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t copy = fork();
    if (copy == 0)
        run_copy(work, ends[1]);
    os_file_close(ends[1]);

    char bytes[16384];
    for (ptrdiff_t size; copy > 0 && (size = os_file_read(ends[0], bytes, sizeof(bytes))) > 0;)
        work->receive(work->context, bytes, (size_t)size);
    os_file_close(ends[0]);
    while (copy > 0 && waitpid(copy, NULL, 0) < 0 && errno == EINTR)
        continue;
    return copy > 0;
}
