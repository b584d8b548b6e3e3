#include "common/os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/os/file.h"

static const int blocked_numbers[] = {
    SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGCHLD,
};

static sigset_t blocked, mask_before;
static struct sigaction child_action_before;

void os_child_block_signals(void)
{
    sigemptyset(&blocked);
    for (size_t i = 0; i < sizeof(blocked_numbers) / sizeof(*blocked_numbers); i++)
        sigaddset(&blocked, blocked_numbers[i]);
    sigprocmask(SIG_BLOCK, &blocked, &mask_before);
    /* If our parent ignores SIGCHLD, the kernel would throw the program's status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action_before);
}

static _Noreturn void exec_program(char *const *arguments, int failure_pipe)
{
    sigaction(SIGCHLD, &child_action_before, NULL);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    execvp(arguments[0], arguments);
    int error = errno;
    os_write_all(failure_pipe, &error, sizeof(error));
    _exit(127);
}

/* A signal is forwarded only if the program has neither received it too nor sent it. */
static bool needs_forwarding(const siginfo_t *signal, pid_t child)
{
    /* A terminal sends its signals to the whole foreground group, except that a hang-up goes only
     * to the session leader. */
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGALRM || (signal->si_signo == SIGHUP && getsid(0) == getpid());
    return signal->si_pid != child && signal->si_pid != getpid();
}

static int wait_and_forward_signals(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal;
        int number = sigwaitinfo(&blocked, &signal);
        if (number > 0 && number != SIGCHLD && needs_forwarding(&signal, child))
            kill(child, number);
    }
    return status;
}

int os_child_run(char *const *arguments)
{
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return -1;
    pid_t child = fork();
    if (child == 0)
        exec_program(arguments, failure_pipe[1]);

    int error = errno;
    close(failure_pipe[1]);
    bool started = child > 0 && read(failure_pipe[0], &error, sizeof(error)) <= 0;
    close(failure_pipe[0]);
    int status = child > 0 ? wait_and_forward_signals(child) : -1;
    errno = error;
    return started ? status : -1;
}

int os_child_propagate_status(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);

    /* A shell stops a loop on Ctrl-C only if its child died of the signal. The tool dumps no
     * core, because that file would replace the program's. */
    int number = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
