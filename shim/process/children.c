#include "process/children.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/system.h"
#include "base/text.h"
#include "record/brief.h"
#include "record/writer.h"

enum {
    PLACES = 64, /* a child that execs after so many more were forked goes unnamed */
    NAME_BYTES = 476,
    /* A program counts as brief once this many of its runs were. On a busy machine, many are not.
     */
    BRIEF_RUNS = 16,
    PROGRAMS = 64,
    PIPELINE = 8,
    LONG_NS = 100 * 1000 * 1000 /* after such a run, the count begins again */
};

typedef struct {
    uint32_t number;
    uint32_t version; /* odd while the child writes. It writes again if its exec fails */
    uint32_t told_number;
    int pid;
    uint32_t hash;
    int64_t exec_ns;
    bool drops_shim;
    char name[NAME_BYTES];
} Place;

typedef struct {
    uint32_t hash, brief_runs;
} Program;

typedef struct {
    int owner;     /* a forked child has its parent's board, and needs another for its own */
    uint64_t news; /* a bit for each place */
    Program programs[PROGRAMS];
    Place places[PLACES];
} Board;

typedef struct {
    Board *board;
    uint32_t number;
} Ticket;

static Board *board;
static Program *programs; /* on the first board of a shell, which its subshells share; or NULL */
static uint32_t child_count;
/* Of the latest child that this thread started. The child has a copy, or after vfork this one. */
static __thread Ticket latest;

static Board *own_board(void)
{
    Board *known = __atomic_load_n(&board, __ATOMIC_ACQUIRE);
    int pid = system_pid();
    if (known && known->owner == pid)
        return known;
    long fresh = SYSTEM_CALL(SYS_mmap, NULL, sizeof(Board), PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fresh < 0)
        return NULL;
    ((Board *)fresh)->owner = pid;
    if (!__atomic_compare_exchange_n(&board, &known, (Board *)fresh, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        SYSTEM_CALL(SYS_munmap, fresh, sizeof(Board));
    if (!programs && brief_is_shell())
        programs = board->programs;
    return board;
}

uint32_t children_expect(void)
{
    latest = (Ticket){own_board(), __atomic_add_fetch(&child_count, 1, __ATOMIC_RELAXED)};
    if (latest.board)
        __atomic_store_n(&latest.board->places[latest.number % PLACES].number, latest.number,
                         __ATOMIC_RELEASE);
    return latest.number;
}

bool children_tell_parent(const char *path, bool drops_shim)
{
    Place *place = latest.board ? &latest.board->places[latest.number % PLACES] : NULL;
    if (!place || __atomic_load_n(&place->number, __ATOMIC_ACQUIRE) != latest.number ||
        SYSTEM_CALL(SYS_getppid) != latest.board->owner)
        return false;
    uint32_t version = place->version | 1;
    __atomic_store_n(&place->version, version, __ATOMIC_SEQ_CST);
    place->told_number = latest.number;
    place->pid = system_pid();
    place->hash = brief_hash(path);
    place->exec_ns = clock_now_ns();
    place->drops_shim = drops_shim;
    Text name = TEXT_OVER(place->name);
    text_add(&name, text_length(path) < NAME_BYTES ? path : text_basename(path));
    __atomic_store_n(&place->version, version + 1, __ATOMIC_RELEASE);
    __atomic_fetch_or(&latest.board->news, UINT64_C(1) << latest.number % PLACES, __ATOMIC_RELEASE);
    const Program *program = programs ? &programs[place->hash % PROGRAMS] : NULL;
    return program && program->hash == place->hash && program->brief_runs >= BRIEF_RUNS;
}

/* Subshells may count at the same time, and then lose a count. */
static void count_run(uint32_t hash, int64_t run_ns)
{
    Program *program = &programs[hash % PROGRAMS];
    uint32_t runs = program->hash == hash && run_ns < LONG_NS ? program->brief_runs : 0;
    *program = (Program){hash, runs + (run_ns < BRIEF_NS && runs < BRIEF_RUNS)};
}

/* A shell waits for a pipeline's children, which were its last few. */
void children_note_end(int pid)
{
    for (uint32_t back = 0; programs && back < PIPELINE && back < child_count; back++) {
        const Place *place = &board->places[(child_count - back) % PLACES];
        if (place->pid == pid) {
            count_run(place->hash, clock_now_ns() - place->exec_ns);
            return;
        }
    }
}

void children_write(void)
{
    if (!board || !board->news || board->owner != system_pid())
        return;
    uint64_t news = __atomic_exchange_n(&board->news, 0, __ATOMIC_ACQUIRE);
    for (size_t i = 0; news; i++, news >>= 1) {
        if (!(news & 1))
            continue;
        Place copy = board->places[i];
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (copy.version & 1 || copy.version != board->places[i].version)
            continue; /* the child will set its bit again */
        copy.name[NAME_BYTES - 1] = '\0';
        writer_begin(RECORD_CHILD);
        writer_number(copy.told_number);
        writer_number((uint64_t)copy.pid);
        writer_number((uint64_t)copy.exec_ns);
        writer_number(copy.drops_shim);
        writer_text(copy.name);
        writer_end();
    }
}
