#include "record/namespaces.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "record/context.h"
#include "record/format.h"

static bool may_change;
static uint64_t launcher_pids, own_pids; /* 0 without a launcher */
static int64_t launcher_offset_ns;

/* Reads the next number, which may be negative, and moves past it. */
static int64_t take_number(const char **text)
{
    while (**text && **text != '-' && (**text < '0' || **text > '9'))
        ++*text;
    bool is_negative = **text == '-';
    int64_t number = (int64_t)text_number(*text += is_negative);
    while (**text >= '0' && **text <= '9')
        ++*text;
    return is_negative ? -number : number;
}

static void read_own(void)
{
    char text[128] = "";
    const char *rest = text;
    SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, "/proc/self/ns/pid", text, sizeof text - 1);
    own_pids = (uint64_t)take_number(&rest);
    /* "monotonic SECONDS NANOSECONDS" */
    if (!system_read_file("/proc/self/timens_offsets", text, sizeof text))
        return;
    rest = text;
    int64_t seconds = take_number(&rest);
    clock_offset_ns = seconds * 1000000000 + take_number(&rest) - launcher_offset_ns;
}

void namespaces_start(void)
{
    const char *value = process_variable(FORMAT_NAMESPACES_VARIABLE);
    if (!value)
        return;
    launcher_pids = (uint64_t)take_number(&value);
    launcher_offset_ns = take_number(&value);
    read_own();
}

void namespaces_may_change(void)
{
    may_change = launcher_pids != 0;
}

void namespaces_after_fork(void)
{
    if (may_change)
        read_own();
    may_change = false;
}

void namespaces_write(void)
{
    if (!own_pids || own_pids == launcher_pids)
        return;
    char digits[24];
    Text text = TEXT_OVER(digits);
    text_add_number(&text, own_pids);
    context_own_fact(FORMAT_PID_NAMESPACE, digits);
}
