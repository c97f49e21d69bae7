/* What fuzz_recording.c and unit/test_damage.c share: all that `firstcall report` does with a
 * recording short of opening the files that it names, and a way to spoil a record unnoticeably. */
#pragma once

#include "findings/rules.h"
#include "load/run.h"
#include "render/render.h"
#include "view/report.h"

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fputs("false: " #condition "\n", stderr), abort()))

enum {
    READER_MOST_FILES = 4
};

static inline void require_sound_tally(const Tally *tally)
{
    int64_t shares_ns = 0, phases_ns = 0;
    ARRAY_EACH (share, &tally->shares) {
        REQUIRE(share->ns >= 0 && share->estimated_ns <= share->ns);
        shares_ns += share->ns;
    }
    ARRAY_EACH (share, &tally->phases)
        phases_ns += share->ns;
    REQUIRE(shares_ns == tally->total_ns && phases_ns == tally->total_ns);
}

static inline void require_sound_wait(const Wait *wait)
{
    int64_t now_ns = wait->start_ns;
    ARRAY_EACH (moment, &wait->moments) {
        REQUIRE(moment->start_ns == now_ns && moment->end_ns > now_ns);
        now_ns = moment->end_ns;
    }
    REQUIRE(now_ns == wait->end_ns && wait->tally.total_ns == wait->total_ns);
    require_sound_tally(&wait->tally);
    require_sound_tally(&wait->later);
    now_ns = wait->start_ns;
    ARRAY_EACH (stage, &wait->stages) {
        REQUIRE(stage->start_ns == now_ns && stage->end_ns > now_ns);
        now_ns = stage->end_ns;
    }
    REQUIRE(now_ns == wait->run_end_ns);
}

static inline void print_report(Arena *arena, const Run *run, size_t choice)
{
    static const Format formats[] = {
        {.print = render_text},
        {.print = render_json},
        {.print = render_markdown},
        {.print = render_csv},
        {.print = render_html, .draws_timelines = true},
        {.print = render_trace, .draws_timelines = true},
    };
    const Format *format = &formats[choice % COUNT_OF(formats)];
    Document document = {arena, .command = "report",
                         .timelines = format->draws_timelines ? json_array() : NULL};
    Findings findings = rules_apply(arena, run->wait);
    view_report(&document, run, &findings, (ReportOptions){8, format->print != render_text});
    FILE *out = fopen("/dev/null", "we");
    REQUIRE(out && document.blocks.count);
    format->print(&document, out);
    fclose(out);
    json_decref(document.json);
    json_decref(document.timelines);
}

/* `bytes` are one or more files, end to end. Returns the process reported on, or else NULL with the
 * error set. The size picks the output format. */
static inline const Process *reader_read(Arena *arena, Bytes bytes, Error *error)
{
    Trace *traces[READER_MOST_FILES];
    size_t count = 0, start = 0;
    do {
        const uint8_t *file = bytes.data + start;
        size_t left = bytes.size - start;
        const uint8_t *next =
            left ? memmem(file + 1, left - 1, FORMAT_MAGIC, FORMAT_MAGIC_BYTES) : NULL;
        size_t size = next ? (size_t)(next - file) : left;
        traces[count] = ARENA_NEW(arena, Trace);
        count += trace_decode(arena, "test.fcr", (Bytes){file, size}, traces[count], error);
        start += size;
    } while (start < bytes.size && count < READER_MOST_FILES);
    Run *run = ARENA_NEW(arena, Run);
    run->path = "test";
    if (!count || !run_from_traces(arena, traces, count, run, error)) {
        REQUIRE(*error->message);
        return NULL;
    }
    require_sound_tally(&run->subject->startup);
    require_sound_wait(run->wait);
    print_report(arena, run, bytes.size);
    return run->subject;
}

typedef struct {
    size_t start, payload, length, end;
} Frame;

/* The first whole record at or after `frame->end`. */
static inline bool reader_next_frame(Bytes bytes, Frame *frame)
{
    size_t at = frame->end, length = 0;
    if (bytes.size - at >= FORMAT_MAGIC_BYTES &&
        memcmp(bytes.data + at, FORMAT_MAGIC, FORMAT_MAGIC_BYTES) == 0)
        at += FORMAT_MAGIC_BYTES;
    size_t start = at++;
    for (unsigned shift = 0; at < bytes.size && shift < 21; shift += 7) {
        length |= (size_t)(bytes.data[at] & 0x7f) << shift;
        if (bytes.data[at++] & 0x80)
            continue;
        *frame = (Frame){start, at, length, at + length + 2};
        return length <= FORMAT_RECORD_BYTES && frame->end <= bytes.size;
    }
    return false;
}

/* A random type of record first, so that the rare ones get their turn. */
static inline bool reader_pick_frame(Bytes bytes, unsigned *seed, Frame *picked)
{
    unsigned counts[UINT8_MAX + 1] = {0}, types = 0, type = 0;
    for (Frame frame = {0}; reader_next_frame(bytes, &frame);)
        if (!counts[bytes.data[frame.start]]++ && (unsigned)rand_r(seed) % ++types == 0)
            type = bytes.data[frame.start];
    unsigned left = types ? (unsigned)rand_r(seed) % counts[type] : 0;
    for (*picked = (Frame){0}; reader_next_frame(bytes, picked);)
        if (bytes.data[picked->start] == type && !left--)
            return true;
    return false;
}

/* Puts a number near a power of two in place of one of the payload's. It grows by under ten. */
static inline size_t reader_plant_number(uint8_t *payload, size_t length, unsigned *seed)
{
    size_t start = length ? (size_t)rand_r(seed) % length : 0, end = start;
    while (start && payload[start - 1] & 0x80)
        start--;
    while (end < length && payload[end++] & 0x80)
        continue;
    uint8_t number[10];
    int bits = rand_r(seed) % 2 ? rand_r(seed) % 5 : rand_r(seed) % 64;
    uint64_t value = (UINT64_C(1) << bits) - (unsigned)rand_r(seed) % 3;
    size_t size = (size_t)(format_put_number(number, value) - number);
    memmove(payload + start + size, payload + end, length - end);
    memcpy(payload + start, number, size);
    return length + size - (end - start);
}

/* Gives the record another payload, and the checksum to match. Returns the new size. */
static inline size_t reader_replace(uint8_t *data, size_t size, size_t room, Frame frame,
                                    Bytes payload)
{
    uint8_t record[2 * FORMAT_RECORD_BYTES];
    size_t length =
        (size_t)(format_put_record(record, data[frame.start], payload.data, payload.size) - record);
    size_t new_size = size - (frame.end - frame.start) + length;
    if (new_size > room)
        return size;
    memmove(data + frame.start + length, data + frame.end, size - frame.end);
    memcpy(data + frame.start, record, length);
    return new_size;
}
