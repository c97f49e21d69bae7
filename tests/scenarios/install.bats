#!/usr/bin/env bats
# make install and uninstall, and the binary tarball. Nothing is installed outside the test's folder.
# bats file_tags=slow,unsanitized

load helpers
load install

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

unpack_binary_tarball() {
    local archive
    for archive in libdw.a libelf.a libjansson.a libyaml.a libarchive.a libbz2.a; do
        [[ -f $(cc -print-file-name=$archive) ]] || skip "there is no $archive to link statically"
    done
    make_here dist-binary >/dev/null
    mkdir -p "$1"
    tar -C "$1" --strip-components=1 -xf "dist/firstcall-$VERSION-linux-"*.tar.gz
}

@test "an installed tree works where it is, after a move, and through a link" {
    make_here install "PREFIX=$PWD/first"
    assert_works "$PWD/first"
    mv first second
    assert_works "$PWD/second"
    mkdir -p linked/bin
    ln -s "$PWD/second/bin/firstcall" linked/bin
    assert_works "$PWD/linked" ../second/lib
}

@test "DESTDIR stages every file, readable by all, and leaves no trace of itself" {
    stage="$PWD/it's a \"stage\""
    (umask 077 && make_here install "DESTDIR=$stage" PREFIX=/opt/fc/ LIBDIR=/opt/fc/lib64)
    assert_equal "$(cd "$stage" && echo ./*/*)" ./opt/fc
    for file in bin/firstcall lib64/libfirstcall.so share/man/man1/firstcall{,-run}.1 \
        share/bash-completion/completions/firstcall share/zsh/site-functions/_firstcall \
        share/doc/firstcall/docs/install.md share/firstcall/schemas/report.schema.json \
        share/firstcall/causes.yaml share/doc/firstcall/site/task-prolog "share/modulefiles/firstcall/$VERSION"; do
        [[ -s $stage/opt/fc/$file ]] || fail "$file is missing"
    done
    assert_equal "$(find "$stage" ! -perm -444 -o -perm /022)" ""
    refute grep -r "it's a \"stage" "$stage"
    mv "$stage/opt/fc" tree
    assert_contains "$(cat tree/share/modulefiles/firstcall/*)" '{/opt/fc}'
    refute grep '@[A-Z]*@' tree/share/modulefiles/firstcall/*
    assert_works "$PWD/tree" lib64
}

@test "every link in the installed manual leads to a file" {
    make_here install "PREFIX=$PWD/tree"
    grep -roE --include='*.md' '\]\([^)#:]+[)#]' tree >links
    while IFS=: read -r page link; do
        [[ -e $(dirname "$page")/${link:2:-1} ]] || fail "$page links to ${link:2:-1}"
    done <links
    grep -q report.schema.json links
    grep -rq '`samples/README.md` in the source' tree/share/doc
    cmp "$ROOT/docs/install.md" tree/share/doc/firstcall/docs/install.md
}

@test "uninstall removes what was installed, and nothing else" {
    mkdir -p tree/share/doc/firstcall tree/bin
    touch tree/share/doc/firstcall/site-notes tree/bin/firstcall-wrapper
    make_here install "PREFIX=$PWD/tree" LIBDIR=lib/firstcall
    make_here uninstall "PREFIX=$PWD/tree" LIBDIR=lib/firstcall
    assert_equal "$(find tree ! -type d -o -path '*firstcall*' | sort | xargs)" \
        "tree/bin/firstcall-wrapper tree/share/doc/firstcall tree/share/doc/firstcall/site-notes"
}

@test "PREFIX may be in lower case, or start with a tilde that the shell left" {
    # shellcheck disable=SC2088
    HOME=$PWD make_here install 'PREFIX=~/tools'
    env -u PREFIX make -s -C "$ROOT" "BUILD=$BUILD" install "prefix=$PWD/lower"
    [[ -x tools/bin/firstcall && -x lower/bin/firstcall ]]
}

@test "installing again replaces the shim, and does not write into the one in use" {
    make_here install "PREFIX=$PWD/tree"
    ln tree/lib/libfirstcall.so in-use
    make_here install "PREFIX=$PWD/tree"
    [[ ! in-use -ef tree/lib/libfirstcall.so ]]
}

@test "a place that cannot work is refused before anything is written" {
    capture make_here install "PREFIX=$PWD/tree" LIBDIR=/elsewhere
    assert_status 2
    assert_contains "$stderr" "looks for its shim in lib, lib64 and lib/firstcall"
    [[ ! -e tree ]]
    touch file
    capture make_here install "PREFIX=$PWD/file"
    assert_status 2
    assert_contains "$stderr" "cannot write to $PWD/file/bin"
}

@test "the binary tarball needs no library, and has a notice for each one that it holds" {
    unpack_binary_tarball tree
    assert_works "$PWD/tree"
    cp dist/*-linux-*.tar.gz .
    typed=$(sed -n "/^    tar /,/^$/{s/x86_64/$(uname -m)/;p}" "$ROOT/docs/install.md")
    assert_contains "$(bash -ec "$typed")" "firstcall works on"
    headers=$(readelf -dlV tree/bin/firstcall tree/lib/libfirstcall.so)
    for need in NEEDED INTERP GLIBC_; do
        assert_lacks "$headers" $need
    done
    cd tree/share/doc/firstcall/notices
    for archive in libc.a libelf.a libdw.a libjansson.a libyaml.a libarchive.a libsupc++.a libz.a; do
        notice=$(sed -n "s/^$archive .*see //p" README)
        grep -qi copyright "${notice:-no notice for $archive}"
    done
    mapfile -t archives < <(grep -oE '^lib[^ ]+\.a' README | xargs -I {} cc -print-file-name={})
    cc -static main.o analyzer.a -Wl,--gc-sections,--start-group "${archives[@]}" -Wl,--end-group -o relinked
    assert_equal "$(./relinked --version | head -1)" "firstcall $VERSION"
}

@test "a library that no package owns needs a notice from whoever builds" {
    mkdir given
    touch libown.a
    echo "$PWD/libown.a" >inputs
    capture "$ROOT/packaging/notices" inputs out
    assert_status 1
    assert_contains "$stderr" "libown.a.txt"
    echo terms >given/libown.a.txt
    NOTICES=given "$ROOT/packaging/notices" inputs out
    assert_equal "$(cat out/libown.a.txt)" terms
}

# inside COMMAND...: runs it in ./root, as a user without root where there is a choice.
inside() {
    local enter=(unshare --mount) user=(--userspec=65534:65534)
    ((EUID == 0)) || enter+=(--map-root-user) user=()
    env -i PATH="$PATH:/usr/sbin" "${enter[@]}" sh -c \
        'mount --rbind /proc root/proc && mount --rbind /dev root/dev && exec chroot "$@"' \
        sh "${user[@]}" root "$@"
}

@test "the binary tarball works on a machine that has glibc 2.17 and nothing else" {
    need unshare
    [[ $(uname -m) == x86_64 ]] || skip "the glibc 2.17 that is fetched is for x86-64"
    sysroot=$("$ROOT/scripts/fetch" conda sysroot_linux-64=2.17 2>/dev/null) ||
        skip "glibc 2.17 could not be fetched with micromamba"
    sysroot+=/x86_64-conda-linux-gnu/sysroot
    unpack_binary_tarball root/opt
    mkdir root/{bin,proc,dev,lib64,tmp}
    cp -L "$sysroot"/lib64/{ld-linux-x86-64.so.2,libc.so.6,libdl.so.2} root/lib64
    old_cc=(cc "--sysroot=$sysroot" "-B$sysroot/usr/lib64" "-L$sysroot/usr/lib64" -x c -)
    "${old_cc[@]}" -shared -fPIC -o root/lib64/libslow.so <<<'#include <unistd.h>
        __attribute__((constructor)) static void wait(void) { usleep(100000); }'
    "${old_cc[@]}" -Lroot/lib64 -Wl,--no-as-needed -lslow -o root/app <<<'int main(void) { return 7; }'
    # doctor needs a shell that starts, and asks nothing of it.
    "${old_cc[@]}" -o root/bin/sh <<<'int main(void) { return 0; }'
    chmod -R a+rX root
    chmod 1777 root/tmp
    capture inside /app
    [[ $status == 7 ]] || skip "this user cannot make a mount namespace and change its root: $stderr"

    capture inside /opt/bin/firstcall run -o /tmp/recording -- /app
    assert_status 7
    assert_contains "$stderr" libslow.so
    assert_jq "$(inside /opt/bin/firstcall report -f json /tmp/recording)" '.processes[0] |
        .glibc == "2.17", .complete,
        (.libraries | max_by(.init_ns) | .path == "/lib64/libslow.so" and .init_ns > 95000000)'
    inside /opt/bin/firstcall bundle --redact -o /tmp/ticket.tar.gz /tmp/recording
    assert_contains "$(inside /opt/bin/firstcall report -f html /tmp/ticket.tar.gz)" libslow.so
    assert_jq "$(inside /opt/bin/firstcall doctor -f json /tmp)" '.glibc == "2.17", .status == "limited"'
    assert_jq "$(inside /opt/bin/firstcall compare -f json -n 1 -i -e /app -e /app)" '.b.startup_ns > 95000000'
    assert_jq "$(inside /opt/bin/firstcall inspect -f json /app)" '.libraries[1].path == "/lib64/libslow.so"'
}
