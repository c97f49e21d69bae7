#include "record/filesystem.h"

#include <linux/magic.h>

#include "base/memory.h"
#include "base/text.h"
#include "record/writer.h"

enum {
    REMEMBERED_FILESYSTEMS = 32,
    MOUNT_TABLE_BYTES = 4 * 1024 * 1024,
    /* The words of a line of mountinfo. The type follows a "-". */
    WORD_DEVICE = 2,
    WORD_POINT = 4
};

static bool is_plain(uint32_t magic)
{
    enum {
        XFS = 0x58465342,
        OVERLAY = 0x794c7630
    };
    return !magic || magic == EXT4_SUPER_MAGIC || magic == XFS || magic == TMPFS_MAGIC ||
           magic == OVERLAY || magic == BTRFS_SUPER_MAGIC;
}

static void read_table(char *table)
{
    long descriptor =
        SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    for (long length = 0, got = 1; got > 0; length += got)
        got = SYSTEM_CALL(SYS_read, descriptor, table + length, MOUNT_TABLE_BYTES - 1 - length);
    SYSTEM_CALL(SYS_close, descriptor);
}

/* Ends the word at *rest in place, and undoes its octal escapes. "" at the end of the line. */
static const char *take_word(char **rest)
{
    char *word = *rest, *in = word, *out = word;
    for (; *in && *in != ' '; in++) {
        bool escaped = *in == '\\' && in[1] && in[2] && in[3];
        *out++ = (char)(escaped ? (in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0') : *in);
        in += escaped ? 3 : 0;
    }
    *rest = in + (*in != '\0');
    *out = '\0';
    return word;
}

/* A device may be mounted in many places. Best is the outermost that holds the path. */
static void write_mount(char *table, const char *path, uint64_t device, uint32_t magic)
{
    char number[32];
    Text text = TEXT_OVER(number);
    text_add_number(&text, (device >> 8 & 0xfff) | (device >> 32 & ~UINT64_C(0xfff)));
    text_add(&text, ":");
    text_add_number(&text, (device & 0xff) | (device >> 12 & 0xffffff00));
    const char *point = NULL, *type = NULL;
    for (char *end; (end = (char *)text_find(table, "\n")); table = end + 1) {
        const char *words[WORD_POINT + 1], *word;
        *end = '\0';
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = take_word(&table);
        if (!text_equal(words[WORD_DEVICE], number) ||
            (point && (text_after(path, point) || !text_after(path, words[WORD_POINT]))))
            continue;
        while (*(word = take_word(&table)) && !text_equal(word, "-"))
            continue;
        point = words[WORD_POINT];
        type = take_word(&table);
    }
    if (!point)
        return;
    writer_begin(RECORD_MOUNT);
    writer_number(magic);
    writer_text(type);
    writer_text(point);
    writer_end();
}

/* statfs asks the file server every time, so ask once for each device. */
uint32_t filesystem_note(const char *path, uint64_t device)
{
    static struct {
        uint64_t device;
        uint32_t magic;
    } seen[REMEMBERED_FILESYSTEMS];
    static size_t count;
    for (size_t i = 0; i < count && i < REMEMBERED_FILESYSTEMS; i++)
        if (seen[i].device == device)
            return seen[i].magic;
    size_t place = count++ % REMEMBERED_FILESYSTEMS;
    uint32_t magic = seen[place].magic = system_filesystem(path);
    seen[place].device = device;
    char *table = is_plain(magic) ? NULL : memory_map(MOUNT_TABLE_BYTES);
    if (table) {
        read_table(table);
        write_mount(table, path, device, magic);
        memory_unmap(table, MOUNT_TABLE_BYTES);
    }
    return magic;
}
