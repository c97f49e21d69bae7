#include "loader/search.h"

#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "record/recorder.h"
#include "record/span.h"
#include "record/writer.h"

enum {
    BUCKETS = 512
};

typedef struct Directory {
    struct Directory *next;
    uint32_t id, hash, length;
    SearchRule rule;
    char path[];
} Directory;

/* The id of the directory that holds `path`, written on first sight; 0 if there are too many. */
static uint32_t directory_id(const char *path, SearchRule rule)
{
    static Directory *buckets[BUCKETS];
    static uint32_t count, forks;
    if (forks != recorder.forks) {
        forks = recorder.forks;
        count = 0;
        memset(buckets, 0, sizeof buckets);
    }
    size_t length = (size_t)(text_basename(path) - path);
    uint32_t hash = text_hash(path, length);
    Directory **bucket = &buckets[hash % BUCKETS];
    for (const Directory *known = *bucket; known; known = known->next)
        if (known->hash == hash && known->rule == rule && known->length == length &&
            text_after(path, known->path))
            return known->id;
    Directory *fresh = count + 1 < FORMAT_DIRECTORIES ? memory_keep(sizeof *fresh + length + 1) : 0;
    if (!fresh)
        return 0;
    *fresh = (Directory){*bucket, ++count, hash, (uint32_t)length, rule};
    memcpy(fresh->path, path, length);
    *bucket = fresh;
    writer_begin(RECORD_DIRECTORY);
    writer_number(fresh->id);
    writer_number(rule);
    writer_text(fresh->path);
    writer_end();
    return fresh->id;
}

static bool is_searching(Thread *thread)
{
    return thread->depth && span_top(thread)->kind == SPAN_SEARCH;
}

static void write_failed(Thread *thread)
{
    Probes *probes = &thread->probes;
    if (!probes->failed_count)
        return;
    writer_begin(RECORD_PROBES);
    writer_number(thread->id);
    for (size_t i = 0; i < probes->failed_count; i++) {
        writer_number(probes->failed[i].directory);
        writer_number(probes->failed[i].ns);
    }
    writer_end();
    probes->failed_count = 0;
}

static void note_failed(Thread *thread, const Stamp *end)
{
    Probes *probes = &thread->probes;
    int64_t ns = end->time_ns - probes->start.time_ns -
                 (end->aside_ns[ASIDE_OWN] - probes->start.aside_ns[ASIDE_OWN]);
    probes->failed[probes->failed_count].directory = directory_id(probes->path, probes->rule);
    probes->failed[probes->failed_count].ns = ns > 0 ? (uint64_t)ns : 0;
    if (++probes->failed_count == PROBES_HELD)
        write_failed(thread);
}

void search_begin(Thread *thread, const char *name, Library *requester)
{
    thread->loader_stamp = recorder_now(thread);
    if (!span_wants_loader_steps(thread))
        return;
    Span *span = span_open(thread, SPAN_SEARCH, &thread->loader_stamp, NULL);
    if (!span)
        return;
    span->caller = requester;
    span_write_open(thread, name);
    thread->wants_flush = true;
    thread->probes.rule = 0;
    thread->probes.start = thread->loader_stamp;
    if (text_basename(name) != name)
        search_try(thread, name, RULE_PATH);
}

void search_try(Thread *thread, const char *path, SearchRule rule)
{
    Probes *probes = &thread->probes;
    if (!is_searching(thread))
        return;
    thread->loader_stamp = recorder_now(thread);
    if (probes->rule)
        note_failed(thread, &thread->loader_stamp);
    probes->start = thread->loader_stamp;
    probes->rule = rule;
    Text text = TEXT_OVER(probes->path);
    text_add(&text, path);
}

void search_found(Thread *thread, Library *library)
{
    thread->loader_stamp = recorder_now(thread);
    if (!is_searching(thread))
        return;
    write_failed(thread);
    span_top(thread)->library = library;
    span_close(thread, &thread->probes.start, (Outcome){SEARCH_FOUND, thread->probes.rule, 0});
    span_add(thread, SPAN_MAP, library, &thread->probes.start, &thread->loader_stamp);
}

/* ld.so is equally silent when the last path fails and when it is a loaded file by another name. */
void search_give_up(Thread *thread, const Stamp *end)
{
    Probes *probes = &thread->probes;
    bool exists = probes->rule && system_access(probes->path, R_OK);
    if (probes->rule && !exists)
        note_failed(thread, end);
    write_failed(thread);
    span_close(thread, end, (Outcome){exists ? SEARCH_ALREADY_LOADED : SEARCH_FAILED, 0, 0});
}
