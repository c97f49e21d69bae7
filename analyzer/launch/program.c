#include "launch/program.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/facts.h"

enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    LARGEST_LOADER = 16 * 1024 * 1024,
    SHEBANG_BYTES = 256
};

static int check_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : access(path, X_OK) == 0 ? 0 : errno;
}

static const char *search(Arena *arena, const char *name, const char *search_path, int *problem)
{
    if (strchr(name, '/'))
        return (*problem = check_executable(name)) ? NULL : name;
    *problem = ENOENT;
    char *rest = arena_strdup(arena, search_path ? search_path : "/usr/local/bin:/usr/bin:/bin");
    for (const char *directory; *name && (directory = strsep(&rest, ":"));) {
        const char *path = arena_printf(arena, "%s/%s", *directory ? directory : ".", name);
        int result = check_executable(path);
        if (!result)
            return path;
        *problem = result == EACCES && access(path, F_OK) == 0 ? result : *problem;
    }
    return NULL;
}

/* The ELF file that the kernel will start for a script. */
static const char *interpreter_of(Arena *arena, const char *path)
{
    char line[SHEBANG_BYTES] = "";
    FILE *file = fopen(path, "re");
    bool has_line = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    if (!has_line || !text_starts_with(line, "#!"))
        return "/bin/sh";
    const char *start = line + 2 + strspn(line + 2, " \t");
    return arena_strndup(arena, start, strcspn(start, " \t\n"));
}

/* The rework that stopped auditors from slowing every PLT call came with this symbol, in glibc 2.35
 * and in the vendors' backports of it. */
static bool has_cheap_auditing(const char *loader)
{
    static const char symbol[] = "_dl_audit_preinit";
    Arena scratch = {0};
    Bytes bytes;
    Error ignored;
    bool found = file_read(&scratch, loader, LARGEST_LOADER, &bytes, &ignored) &&
                 memmem(bytes.data, bytes.size, symbol, sizeof symbol);
    arena_free(&scratch);
    return found;
}

static void examine(Arena *arena, Program *program)
{
    ElfFacts facts, own;
    Error ignored;
    if (!facts_read_headers(arena, program->path, &facts, &ignored) &&
        !facts_read_headers(arena, interpreter_of(arena, program->path), &facts, &ignored))
        return;
    const char *what = NULL;
    program->fully_static = facts.fully_static;
    if (facts.fully_static) {
        what = "is fully static, so no loader runs and nothing can be preloaded";
    } else if (facts.secure) {
        what = "runs with other privileges (setuid, setgid or capabilities), so ld.so ignores the "
               "shim";
    } else if (facts_read_headers(arena, "/proc/self/exe", &own, &ignored) &&
               (facts.bits != own.bits || facts.machine != own.machine)) {
        what = arena_printf(arena, "is a %d-bit %s program, and the shim is %d-bit %s", facts.bits,
                            facts.machine_name, own.bits, own.machine_name);
    } else if (facts.interpreter && strstr(facts.interpreter, "ld-musl")) {
        what = "uses musl, and the shim needs glibc";
    } else if (!has_cheap_auditing(facts.interpreter ? facts.interpreter : facts.path)) {
        program->no_audit = "on this glibc an auditor would slow every call between libraries";
    }
    program->keep_shim_away = what && !facts.fully_static;
    if (what)
        program->no_shim = arena_printf(
            arena, "%s %s: its libraries, constructors and CUDA calls could not be seen.",
            text_basename(facts.path), what);
}

bool program_find(Arena *arena, const char *name, const char *search_path, Program *program,
                  int *status, Error *error)
{
    int problem = 0;
    *program = (Program){.path = search(arena, name, search_path, &problem)};
    if (program->path) {
        examine(arena, program);
        return true;
    }
    *status = problem == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    if (problem != ENOENT || strchr(name, '/'))
        return FAIL(error, "cannot run %s: %s", name, strerror(problem));
    if (*name && check_executable(name) == 0)
        return FAIL(error, "%s: command not found; to run the one in this directory, type ./%s",
                    name, name);
    return FAIL(error, "%s: command not found%s", name,
                strchr(name, ' ') ? "; give the program and its arguments as separate words" : "");
}
