#include "sampler/cpus.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"

/* The tightest limit of a control group and of those above it, by the files of version 2 or 1. */
static bool take_group(void *context, char *line)
{
    int64_t *least = context;
    bool is_unified = text_starts_with(line, "0::");
    char *group = strchr(line, '/'), text[64];
    if (!group || !(is_unified || strstr(line, ":cpu,") || strstr(line, ":cpu:")))
        return true;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        proc_read(text, sizeof text,
                  is_unified ? "/sys/fs/cgroup%s/cpu.max" : "/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us",
                  group);
        int64_t quota = proc_number(text, 0);
        if (quota > 0 && !is_unified)
            proc_read(text, sizeof text, "/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", group);
        int64_t percent = quota > 0 ? figure_share(100, quota, proc_number(text, is_unified)) : 0;
        *least = percent > 0 && (!*least || percent < *least) ? percent : *least;
    }
    return true;
}

static int64_t count_listed(const char *list)
{
    int64_t count = 0;
    for (char *end = (char *)list; *list; list = end + (*end != '\0')) {
        int64_t first = strtoll(list, &end, 10);
        count += (*end == '-' ? strtoll(end + 1, &end, 10) : first) - first + 1;
    }
    return count;
}

void cpus_note(Log *log, const Watch *watch, const WatchedProcess *process, const Thread *thread,
               int64_t now_ns)
{
    static const char label[] = "Cpus_allowed_list:\t";
    char status[8192];
    proc_read(status, sizeof status, "/proc/%d/task/%d/status", process->pid, thread->tid);
    char *list = strstr(status, label);
    if (!list)
        return;
    list += strlen(label);
    list[strcspn(list, "\n")] = '\0';
    int64_t quota_percent = 0;
    proc_each_line(process->pid, "cgroup", take_group, &quota_percent);
    log_record(log, RECORD_SAMPLED_CPUS, thread->track->id, now_ns, count_listed(list),
               quota_percent, watch->machine_ready, (int64_t)sysconf(_SC_NPROCESSORS_ONLN), list);
}
