#include "launch/port.h"

#include <dirent.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/descendants.h"

enum {
    ANSWER_BYTES = 32 * 1024
};

/* Adds each socket that listens there, as its link in /proc/PID/fd reads. /proc/net/tcp would walk
 * the kernel's whole table of connections, which takes milliseconds. */
static bool find_sockets(Arena *arena, int kernel, uint8_t family, int64_t port, Strings *sockets)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
                 {family, IPPROTO_TCP, .idiag_states = 1U << TCP_LISTEN,
                  .id.idiag_sport = htons((uint16_t)port)}};
    if (send(kernel, &request, sizeof request, 0) < 0)
        return false;
    _Alignas(struct nlmsghdr) char answer[ANSWER_BYTES];
    for (ssize_t size; (size = recv(kernel, answer, sizeof answer, 0)) > 0;) {
        for (const struct nlmsghdr *message = (const void *)answer; NLMSG_OK(message, size);
             message = NLMSG_NEXT(message, size)) {
            if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY) {
                const int *problem = NLMSG_DATA(message);
                return message->nlmsg_type == NLMSG_DONE && !*problem;
            }
            const struct inet_diag_msg *listener = NLMSG_DATA(message);
            if (ntohs(listener->id.idiag_sport) == port)
                *ARRAY_PUSH(arena, sockets) =
                    arena_printf(arena, "socket:[%u]", listener->idiag_inode);
        }
    }
    return false;
}

static bool list_listeners(Arena *arena, int64_t port, Strings *sockets)
{
    int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    bool answered = find_sockets(arena, kernel, AF_INET, port, sockets);
    find_sockets(arena, kernel, AF_INET6, port, sockets);
    close(kernel);
    return answered;
}

bool port_can_be_watched(void)
{
    Arena scratch = {0};
    bool answered = list_listeners(&scratch, 1, &(Strings){0});
    arena_free(&scratch);
    return answered;
}

static bool holds_one(Arena *arena, pid_t pid, const Strings *sockets)
{
    DIR *directory = opendir(arena_printf(arena, "/proc/%d/fd", pid));
    bool found = false;
    for (const struct dirent *entry; directory && !found && (entry = readdir(directory));) {
        char target[64] = "";
        if (readlinkat(dirfd(directory), entry->d_name, target, sizeof target - 1) > 0)
            ARRAY_EACH (socket, sockets)
                found |= text_equal(*socket, target);
    }
    if (directory)
        closedir(directory);
    return found;
}

bool port_is_listened_on(Arena *arena, int64_t port, Map *foreign)
{
    Arena scratch = {0};
    Strings sockets = {0};
    list_listeners(&scratch, port, &sockets);
    bool any_is_new = false;
    ARRAY_EACH (socket, &sockets) {
        void **seen = map_at(arena, foreign, *socket);
        any_is_new |= !*seen;
        *seen = foreign;
    }
    Descendants processes = any_is_new ? descendants_list(&scratch) : (Descendants){0};
    bool found = false;
    ARRAY_EACH (process, &processes)
        found = found || holds_one(&scratch, process->entry, &sockets);
    arena_free(&scratch);
    return found;
}
