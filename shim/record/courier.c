#include "record/courier.h"

#include <linux/prctl.h>
#include <poll.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "record/allowed.h"
#include "record/choice.h"
#include "record/filters.h"
#include "record/handover.h"

enum {
    SPOOL_BYTES = 96
};

static char spool[SPOOL_BYTES];

const char *courier_spool(void)
{
    return *spool ? spool : NULL;
}

/* Anyone can make a directory of that name. */
static bool spool_is_here(void)
{
    struct stat status = {0};
    return SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, spool, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == (uid_t)SYSTEM_CALL(SYS_geteuid);
}

/* The courier would then be the program's own child. This call bypasses SYSTEM_CALL's list, since
 * it is not made once the program runs. */
static bool adopts_orphans(void)
{
    int is_subreaper = 0;
    arch_system_call(SYS_prctl, PR_GET_CHILD_SUBREAPER, (long)&is_subreaper, 0, 0, 0, 0);
    return is_subreaper || system_pid() == 1;
}

static bool start_own(const char *recording)
{
    Placement place = choice_placement();
    if (!choice_takes_process(&place) || !filters_allow_child() || adopts_orphans())
        return false;
    Text name = {spool, sizeof spool, (size_t)(text_basename(spool) - spool)};
    text_add(&name, COURIER_SPOOL_PREFIX);
    text_add_number(&name, (uint64_t)system_pid());
    text_add(&name, "-");
    text_add_number(&name, (uint64_t)clock_now_ns());
    Text text = TEXT_OVER(memory_scratch_path);
    text_add(&text, COURIER_VARIABLE "=");
    text_add(&text, spool);
    text_add(&text, ":");
    text_add(&text, recording);
    const char *setting = memory_keep_text(text.bytes, text.length);
    if (!setting)
        return false;
    *process_variable_slot(COURIER_VARIABLE) = (char *)setting;
    handover_ask_for_courier();
    if (spool_is_here())
        return true;
    debug_log("no courier can be started here", NULL);
    *process_variable_slot(COURIER_VARIABLE) = (char *)COURIER_VARIABLE "=";
    return false;
}

void courier_start(void)
{
    const char *value = process_variable(COURIER_VARIABLE);
    const char *recording = value ? process_variable("FIRSTCALL_OUT") : NULL;
    size_t length = recording ? allowed_span(value, ":") : 0;
    /* A script may have named another directory since. */
    if (!length || length >= sizeof spool || !value[length] ||
        !text_equal(value + length + 1, recording))
        return;
    memcpy(spool, value, length);
    if (!spool_is_here() && !start_own(recording))
        *spool = '\0';
}

/* The second descriptor is a reader too, so the write cannot raise SIGPIPE. The first one shows an
 * error once no reader is left. */
void courier_finish(void)
{
    const char *owner = text_after(text_basename(spool), COURIER_SPOOL_PREFIX);
    int pid = owner ? system_pid() : 0;
    if (!owner || text_number(owner) != (uint64_t)pid)
        return;
    char bell[sizeof spool + sizeof COURIER_BELL];
    Text text = TEXT_OVER(bell);
    text_add(&text, spool);
    text_add(&text, COURIER_BELL);
    long answer = SYSTEM_CALL(SYS_openat, AT_FDCWD, bell, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (answer < 0)
        return;
    long ringer = SYSTEM_CALL(SYS_openat, AT_FDCWD, bell, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    bool rang = SYSTEM_CALL(SYS_write, ringer, &pid, sizeof pid) > 0;
    SYSTEM_CALL(SYS_close, ringer);
    struct pollfd closed = {.fd = (int)answer};
    struct timespec left = {.tv_sec = COURIER_PATIENCE_SECONDS}; /* which the kernel counts down */
    while (rang && SYSTEM_CALL(SYS_ppoll, &closed, 1, &left) == -EINTR)
        continue;
    SYSTEM_CALL(SYS_close, answer);
}
