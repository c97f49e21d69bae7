#!/usr/bin/env bats
# The cases that depend on how a program and its libraries are linked, for each linker and binding.
# bats file_tags=slow,unsanitized

load helpers

CASES='keeps one address|arguments on the stack|race for the first call|RTLD_NEXT|RUNPATH'
CASES+='|exceptions pass|constructors and destructors|dlerror and errno|forked child'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# passes_with FLAG...
passes_with() {
    LINKING=$* FILTER=$CASES JOBS=1 run "$ROOT/tests/run" \
        "$ROOT"/tests/scenarios/unnoticed_{cuda,loader,process}.bats
    [[ $status == 0 && $output == *" passed, 0 failed, 0 skipped"* ]] || fail "with $*:" "$output"
}

# each_binding FLAG...
each_binding() {
    passes_with "$@" -Wl,-z,lazy
    passes_with "$@" -Wl,-z,now
    passes_with "$@" -fno-plt -Wl,-z,now
    [[ $(uname -m) != x86_64 ]] || passes_with "$@" -fcf-protection "$IBT" -Wl,-z,lazy
}

# fetch_linker PACKAGE PROGRAM: for -B$PWD.
fetch_linker() {
    local prefix
    [[ $(uname -m) == x86_64 ]] || skip "this linker is fetched for x86-64 only"
    need micromamba
    prefix=$("$ROOT/scripts/fetch" conda "$1")
    ln -s "$prefix/bin/$2" ld
}

@test "bfd" {
    IBT=-Wl,-z,ibtplt each_binding -fuse-ld=bfd
}

@test "gold" {
    need ld.gold
    IBT=-fcf-protection each_binding -fuse-ld=gold
}

@test "lld" {
    need ld.lld
    IBT=-Wl,-z,force-ibt each_binding -fuse-ld=lld
    [[ $(uname -m) != x86_64 ]] || passes_with -fuse-ld=lld -Wl,-z,retpolineplt,-z,rodynamic
}

@test "mold" {
    need mold
    ln -s "$(command -v mold)" ld
    IBT=-Wl,-z,ibtplt each_binding "-B$PWD"
}

@test "mold 2" {
    fetch_linker mold=2.40.4 mold
    passes_with "-B$PWD" -Wl,-z,lazy
}

@test "bfd with -z mark-plt" {
    fetch_linker ld_impl_linux-64=2.46.1 x86_64-conda-linux-gnu-ld
    passes_with "-B$PWD" -fno-use-linker-plugin -Wl,-z,mark-plt,-z,lazy
    passes_with "-B$PWD" -fno-use-linker-plugin -Wl,-z,mark-plt,-z,now
    cc "-B$PWD" -fno-use-linker-plugin -Wl,-z,mark-plt,-z,now -x c - -o marked \
        <<<'int puts(const char *); int main(void) { return puts("") < 0; }'
    GLIBC_TUNABLES=glibc.cpu.plt_rewrite=1 record out -- ./marked
    assert_jq out.json 'any(.processes[0].notes[]; contains("plt_rewrite"))'
}

@test "the shim starts whichever linker made it" {
    local linker
    need ld.gold ld.lld mold
    for linker in gold lld mold; do
        ln -sf "$(command -v "ld.$linker")" ld
        make -s -C "$ROOT" BUILD="$PWD" SHIM_CFLAGS="-O0 -B$PWD" "$PWD/lib/libfirstcall.so"
        FIRSTCALL_OUT=$linker LD_PRELOAD=$PWD/lib/libfirstcall.so "$FAKES/client-13" free
        assert_jq "$("$FIRSTCALL" report -f json "$linker")" '.processes[0].complete'
        rm lib/libfirstcall.so
    done
}
