/* The recording format, which the shim and the analyzer share. docs/format.md describes it.
 *
 * A file is FORMAT_MAGIC and then records. A record is a type byte, the payload's length as a
 * number, the payload, and a two-byte checksum (low byte first) of all that precedes it. A number
 * is unsigned LEB128; a signed number is zigzag-encoded first; a text is a length and its bytes.
 *
 * Recordings must open in every later release. So never renumber or reuse a value below, and add
 * fields only at the end of a record. Readers skip unknown records and trailing fields, and take
 * missing fields as zero. Ids count from 1, and 0 means "none". */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FORMAT_MAGIC "\177firstcall\n"
#define FORMAT_SUFFIX ".fcr"
#define FORMAT_CUT_SHORT "cut_short" /* a last fact: why the recording stopped early */
/* See namespaces.h: a variable, and a fact. */
#define FORMAT_NAMESPACES_VARIABLE "FIRSTCALL_NAMESPACES"
/* The inode of the stderr that the launcher gave its program. The shim complains to no other, since
 * a script may be collecting a child's. */
#define FORMAT_STDERR_VARIABLE "FIRSTCALL_STDERR"
#define FORMAT_SECCOMP_VARIABLE "FIRSTCALL_SECCOMP" /* see filters.h */
#define FORMAT_PID_NAMESPACE "pid_namespace"

enum {
    FORMAT_MAGIC_BYTES = sizeof FORMAT_MAGIC - 1,
    FORMAT_VERSION = 2,
    FORMAT_RECORD_BYTES = 16 * 1024, /* the largest payload */
    FORMAT_TEXT_BYTES = 8 * 1024,    /* longer texts are cut */
    FORMAT_LIBRARIES = 8192,
    FORMAT_DIRECTORIES = 8192,
    FORMAT_THREADS = 1024,
    FORMAT_ENTRIES = 1024,
    FORMAT_STACKS = 2048,
    FORMAT_STACK_FRAMES = 16,
    FORMAT_SHELL_FRAMES = 4096,
    FORMAT_KERNELS = 2048,
    FORMAT_PINNED = 256,
    FORMAT_DEVICES = 64,
    FORMAT_DEPTH = 160 /* spans open at once on a thread */
};

typedef enum {
#define RECORD(name, type, layout) RECORD_##name = (type),
#include "records.def"
#undef RECORD
} RecordType;

/* A stamp is: thread, signed ns, CPU ns + 1 (0 if not read), major faults, then each Aside. All but
 * the thread are differences from that thread's previous stamp. */

/* Time between two stamps that belongs to no recorded span. */
typedef enum {
    ASIDE_OWN,         /* firstcall's own work */
    ASIDE_LOADER,      /* dl* calls too brief or too many to record one by one */
    ASIDE_CUDA,        /* the same for CUDA calls */
    ASIDE_DEVICE_CODE, /* the same for those that load or look up device code */
    ASIDE_BINDING,     /* lazy binding, which RECORD_BINDING carries and the stamp does not */
    ASIDE_COUNT,
    ASIDE_STAMPED = ASIDE_BINDING
} Aside;

typedef enum {
    MODE_PRELOAD = 1,
    MODE_AUDIT = 2,
    MODE_LAUNCHER = 3 /* the launcher's own file: its process record is stamped just before exec */
} Mode;

typedef enum {
    LIBRARY_PROGRAM = 1,
    LIBRARY_LOADER = 2,
    LIBRARY_SHIM = 4,
    LIBRARY_AT_START = 8,
    LIBRARY_BIND_NOW = 16,
    LIBRARY_INHERITED = 32 /* loaded before a fork */
} LibraryFlag;

typedef enum {
    RULE_PATH = 1, /* the name held a slash */
    RULE_RPATH = 2,
    RULE_LIBRARY_PATH = 3,
    RULE_RUNPATH = 4,
    RULE_CACHE = 5,
    RULE_DEFAULT = 6
} SearchRule;

typedef enum {
    SPAN_SEARCH =
        1, /* text: the name; result: the SearchRule that found it; status: SearchStatus */
    SPAN_MAP = 2,
    SPAN_RELOCATE = 3,
    SPAN_CONSTRUCT = 4,
    SPAN_CALL = 5,
    /* The rest are Python's. Their status is 1 if they raised an exception. */
    SPAN_IMPORT = 6,   /* text: the module */
    SPAN_FIND = 7,     /* text: what is sought, unless the import is; result: 1 if found */
    SPAN_READ = 8,     /* a slow stat or read of a module's file */
    SPAN_BYTECODE = 9, /* compiling its source; amount: BytecodeFlag bits */
    SPAN_SAVE = 10,    /* writing its .pyc file */
    SPAN_BUILD = 11,   /* text: the framework that compiles; amount: 1 if it begins a kernel */
    SPAN_TUNE = 12,    /* text: the framework that times a kernel's variants */
    SPAN_KEEP = 13     /* text: the framework that adds a kernel to its cache */
} SpanKind;

typedef enum {
    BYTECODE_STALE = 1,   /* there was a .pyc file, and Python rejected it */
    BYTECODE_NO_WRITE = 2 /* sys.dont_write_bytecode was set */
} BytecodeFlag;

typedef enum {
    SEARCH_FOUND,
    SEARCH_FAILED,
    SEARCH_ALREADY_LOADED
} SearchStatus;

typedef enum {
    SPAN_UNWATCHED = 1,  /* on a beginning: a call whose return the shim cannot see */
    SPAN_END_UNSEEN = 2, /* on an end: the stamp is the last moment that the span was seen open */
    SPAN_FIRST = 4,      /* the first call of its entry point */
    SPAN_DROPS_SHIM = 8, /* on an end: the child's environment lacks the shim or its directory */
    SPAN_RESUMED = 128   /* on a beginning: it continues a span that its greenlet had left */
} SpanFlag;

typedef enum {
    MARK_LOADED = 1, /* the start-up libraries are all relocated */
    MARK_MAIN = 2,
    MARK_EXIT = 3,
    MARK_EXEC = 4,    /* about to exec; anything after it means that the exec failed */
    MARK_RESTART = 5, /* the shim starts the program again without the auditor */
    MARK_TOTALS = 6,  /* the running totals were written */
    MARK_LISTEN = 7,  /* a socket began to listen */
    MARK_BINDING = 8  /* nothing but a stamp, which places lazy binding in time */
} Mark;

typedef enum {
    API_LOADER = 1,
    API_DRIVER = 2,
    API_RUNTIME = 3,
    API_LIBRARY = 4,
    API_PROCESS = 5 /* libc's calls that start a child, wait for one, or sleep */
} Api;

/* What a call does. The comments say what its span's fields hold. */
typedef enum {
    ROLE_OTHER = 0,
    ROLE_DLOPEN = 1, /* text: the name; amount: the flags; library: what was opened */
    ROLE_DLCLOSE = 2,
    ROLE_DLSYM = 3,
    ROLE_LOOKUP = 4,
    ROLE_INIT = 5,
    ROLE_CONTEXT = 6, /* amount: device + 1, if known */
    ROLE_SELECT = 7,  /* amount: device + 1 */
    ROLE_MODULE = 8,  /* library: the image's owner; amount: its bytes; text: its targets or path */
    ROLE_DEVICE_CODE = 9, /* library: the code's owner */
    ROLE_REGISTER = 10,
    ROLE_LAUNCH = 11, /* library: its owner; result: the kernel; amount: which launch of it */
    ROLE_UPLOAD = 12, /* amount: bytes. From here to ROLE_FREE, result: launches not waited for */
    ROLE_DOWNLOAD = 13,
    ROLE_COPY = 14,
    ROLE_SYNC = 15,
    ROLE_FREE = 16,
    ROLE_ALLOCATE = 17,
    ROLE_PINNED = 18, /* amount: bytes */
    ROLE_HANDLE = 19,
    ROLE_COMPILE = 20,
    ROLE_MPI = 21,
    /* text: the program, if it is named; result: the child's pid, if known; amount: for a fork, its
     * number in RECORD_CHILD */
    ROLE_SPAWN = 22,
    /* result: the pid that ended, or 0 if none or unknown; status: its wait status, or -1 */
    ROLE_WAIT = 23,
    ROLE_SLEEP = 24
} Role;

typedef enum {
    CALLS_MADE,
    CALLS_FAILED,
    CALLS_TIMED, /* of those after the first; fewer than were made when calls were sampled */
    CALLS_TIMED_NS,
    CALLS_LONGEST_NS, /* of the timed ones */
    CALLS_BYTES,
    CALLS_AFTER_LAUNCH, /* calls made while this thread had launches that it had not waited for */
    CALLS_AFTER_LAUNCH_NS,
    CALLS_UNTIMED_NS, /* + 1: the estimate for the calls that a sample left out */
    CALL_TOTAL_COUNT
} CallTotal;

typedef enum {
    TOTAL_LOADS,
    TOTAL_LAZY_BINDINGS, /* made from this library */
    TOTAL_BINDINGS_TO,   /* PLT bindings and dlsym results that other libraries found in it */
    TOTAL_DLOPENS,       /* these six count the library as the caller */
    TOTAL_DLOPEN_NS,
    TOTAL_DLCLOSES,
    TOTAL_DLCLOSE_NS,
    TOTAL_DLSYMS,
    TOTAL_DLSYM_NS,
    TOTAL_FAT_BINARIES, /* registered with a shared runtime */
    TOTAL_KERNELS,      /* the same */
    TOTAL_MODULES,      /* handed to the driver */
    TOTAL_MODULE_BYTES,
    TOTAL_MODULE_NS,
    TOTAL_KERNELS_RESOLVED, /* looked up in those modules */
    TOTAL_BINDING_NS,       /* of its lazy bindings; 0 if they could not be timed */
    TOTAL_BINDING_STEPS,    /* the libraries that ld.so searched for them: a lower bound */
    LIBRARY_TOTAL_COUNT
} LibraryTotal;

/* FNV-1a, folded to 16 bits. */
static inline uint16_t format_checksum(const uint8_t *bytes, size_t length)
{
    uint32_t hash = 0x811c9dc5U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * 0x01000193U;
    return (uint16_t)(hash ^ hash >> 16);
}

/* Writes at most ten bytes, and returns the end. */
static inline uint8_t *format_put_number(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* Writes a whole record, which takes at most FORMAT_FRAME_BYTES more than its payload. */
enum {
    FORMAT_FRAME_BYTES = 6
};
static inline uint8_t *format_put_record(uint8_t *out, RecordType type, const uint8_t *payload,
                                         size_t length)
{
    uint8_t *start = out;
    *out++ = (uint8_t)type;
    out = format_put_number(out, length);
    for (size_t i = 0; i < length; i++)
        *out++ = payload[i];
    uint16_t checksum = format_checksum(start, (size_t)(out - start));
    *out++ = (uint8_t)checksum;
    *out++ = (uint8_t)(checksum >> 8);
    return out;
}
