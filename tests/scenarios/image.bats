#!/usr/bin/env bats
# What `firstcall image` puts in an image, and what it says.
load helpers
load image
load mount

setup() {
    need_images
}

teardown() {
    unmount_all
}

# library PATH
library() {
    mkdir -p "$(dirname "$1")"
    cc -shared -fPIC -x c - -o "$1" "-Wl,-soname,${1##*/}" <<<'int marker;'
}

@test "it holds whole installed trees, and not scripts, an editable install, data or what the run wrote" {
    install_packages
    put real/source/mine/__init__.py
    put real/source/mine.egg-info/PKG-INFO
    library real/source/mine/lib/libmine.so
    put real/work/table.csv
    put "real/$PACKAGES/early/cache (1)/old"
    put "real/$PACKAGES/early/[a] name*\\"
    mkdir "real/$PACKAGES/early/weights"
    truncate -s 70M "real/$PACKAGES/early/weights/all.bin"
    put real/work/job.py 'import ctypes, early, mine
ctypes.CDLL(mine.__path__[0] + "/lib/libmine.so")
open("net/work/table.csv").read()
open(early.__path__[0] + "/cache (1)/new", "a").write("once more\n")'
    PYTHONPATH+=:$PWD/net/source
    make_image -- "$PYTHON" net/work/job.py
    assert_equal "$(held)" "$PACKAGES/early/[a] name*\\
$PACKAGES/early/__init__.py
$PACKAGES/late/__init__.py
env/pyvenv.cfg"
    assert_matches "$output" "written to +[^ ]*early/cache"
    assert_matches "$output" "not installed +$PWD/net/source"
    assert_contains "$output" "not worth it"
    # What is left out is real: it can be read and written, and its changes are no staleness.
    for _ in 1 2; do
        capture net/packed/run "$PYTHON" net/work/job.py
        assert_equal "$status $stderr" "0 "
    done
    assert_equal "$(wc -l <"real/$PACKAGES/early/cache (1)/new")" 3
    assert_equal "$(net/packed/run stat -c %s "net/$PACKAGES/early/weights/all.bin")" 73400320
}

@test "of an environment made in the project's own folder, it holds only lib" {
    install_packages
    mv real/work/job.py real/env
    make_image -- "$PYTHON" net/env/job.py
    assert_equal "$(held | grep -v "^$PACKAGES/")" ""
}

@test "a build folder is the user's own, and --with and --without overrule" {
    library real/apps/one/lib/libone.so
    library real/apps/two/lib/libtwo.so
    library real/project/build/lib/libown.so
    put real/project/build/CMakeCache.txt
    export LD_LIBRARY_PATH=$PWD/net/apps/one/lib:$PWD/net/apps/two/lib:$PWD/net/project/build/lib
    cc -x c - -x none -Wl,--no-as-needed real/apps/*/lib/*.so real/project/build/lib/*.so -o app <<<'int main(void) {}'
    make_image -- ./app
    assert_equal "$(held | xargs)" "apps/one/lib/libone.so apps/two/lib/libtwo.so"
    make_image --with net/project/build/lib/ --without=net/apps/two -- ./app
    assert_equal "$(held | xargs)" "apps/one/lib/libone.so project/build/lib/libown.so"
}

@test "with nothing on shared storage it makes nothing, and says so" {
    "$FIRSTCALL" run -q -o recording -- true
    capture "$FIRSTCALL" image -o packed recording
    assert_status 1
    assert_contains "$output" "not worth it"
    [[ ! -e packed ]]
}

@test "bad input gets its cause, and nothing is overwritten" {
    install_packages
    make_image -- "$PYTHON" net/work/job.py
    put mine/run "my own script"
    while IFS='|' read -r words cause; do
        # shellcheck disable=SC2086
        capture "$FIRSTCALL" image $words
        assert_status 2
        assert_contains "$stderr" "$cause"
    done <<TABLE
recording|takes -o DIR
-o other absent|absent
-o other --with absent recording|cannot find 'absent'
-o mine recording|is not part of an image
-o net/env/lib/packed recording|which the image covers
TABLE
    assert_equal "$(cat mine/run)" "my own script"
    capture env PATH="$PWD/mine" "$FIRSTCALL" image -o other recording
    assert_contains "$stderr" "Ask the site for squashfs-tools"
}

@test "where nothing can mount it, it says what to ask the site for" {
    install_packages
    make_image -- "$PYTHON" net/work/job.py
    mkdir tools
    for tool in mksquashfs bash unshare true; do
        ln -s "$(type -P $tool)" tools
    done
    capture env PATH="$PWD/tools" "$FIRSTCALL" image -o net/packed recording
    assert_status 0
    assert_contains "${output//$'\n'/ }" "ask the site for Apptainer, or for squashfuse"
}
