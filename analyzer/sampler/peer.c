#include "sampler/peer.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "sampler/proc.h"

enum {
    DNS_PORT = 53,
    SYN_SENT = 2
};

static bool serves_names(const char *path)
{
    return strstr(path, "/nscd/") || strstr(path, "/sss/pipes/") ||
           strstr(path, "/systemd/resolve/") || strstr(path, "/nslcd/");
}

void peer_of_address(Arena *arena, const struct sockaddr_storage *address, SampledTarget *target)
{
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
    const struct sockaddr_un *local = (const struct sockaddr_un *)address;
    char text[INET6_ADDRSTRLEN];
    if (address->ss_family == AF_UNIX) {
        target->path = arena_strndup(arena, local->sun_path, sizeof local->sun_path);
        target->cause = serves_names(target->path) ? CAUSE_NAME_LOOKUP : target->cause;
        return;
    }
    bool is_six = address->ss_family == AF_INET6;
    if (!inet_ntop(address->ss_family, is_six ? (const void *)&six->sin6_addr : &four->sin_addr,
                   text, sizeof text))
        return;
    int port = ntohs(is_six ? six->sin6_port : four->sin_port);
    target->peer = arena_printf(arena, is_six ? "[%s]:%d" : "%s:%d", text, port);
    target->cause = port == DNS_PORT ? CAUSE_NAME_LOOKUP : target->cause;
}

typedef struct {
    Arena *arena;
    uint64_t inode;
    SampledTarget *target;
} Search;

/* HEX:PORT, where the address is 32-bit words in the machine's byte order. */
static struct sockaddr_storage parse_address(const char *text)
{
    struct sockaddr_storage address = {0};
    uint32_t words[4] = {0};
    size_t count = strcspn(text, ":") / 8;
    for (size_t i = 0; i < count && i < COUNT_OF(words); i++) {
        char digits[9] = "";
        words[i] = (uint32_t)strtoul(memcpy(digits, text + 8 * i, 8), NULL, 16);
    }
    uint16_t port = htons((uint16_t)strtoul(text + 8 * count + 1, NULL, 16));
    struct sockaddr_in four = {AF_INET, port, .sin_addr = {words[0]}};
    struct sockaddr_in6 six = {AF_INET6, .sin6_port = port};
    memcpy(&six.sin6_addr, words, sizeof words);
    if (port && count == 1)
        memcpy(&address, &four, sizeof four);
    else if (port)
        memcpy(&address, &six, sizeof six);
    return address;
}

static bool take_socket(void *context, char *line)
{
    Search *search = context;
    if ((uint64_t)proc_number(line, 9) != search->inode || !strchr(proc_word(line, 2), ':'))
        return true;
    struct sockaddr_storage address = parse_address(proc_word(line, 2));
    if (proc_number(line, 3) == SYN_SENT)
        search->target->cause = CAUSE_CONNECT;
    /* A socket that waits for a peer to come has only its own address. */
    if (!address.ss_family) {
        address = parse_address(proc_word(line, 1));
        search->target->detail = "listening";
    }
    peer_of_address(search->arena, &address, search->target);
    return false;
}

void peer_of_socket(Arena *arena, pid_t pid, int descriptor, uint64_t inode, SampledTarget *target)
{
    static const char *const tables[][2] = {
        {"TCP", "net/tcp"}, {"TCPv6", "net/tcp6"}, {"UDP", "net/udp"}, {"UDPv6", "net/udp6"}};
    char path[64], protocol[32] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, descriptor);
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    target->cause = CAUSE_SOCKET;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (text_equal(protocol, tables[i][0]))
            proc_each_line(pid, tables[i][1], take_socket, &(Search){arena, inode, target});
}
