# Installed software on the slow mount, and images of it. ./real is the server's own folder, and
# ./net is the mount.
# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the files that load this one

need_images() {
    need mksquashfs unsquashfs squashfuse_ll python3 flock nsenter
    unshare -rm true 2>/dev/null || skip "an image needs root, or user namespaces"
    unset PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX PYTHONPATH LD_LIBRARY_PATH
    cd "$BATS_TEST_TMPDIR" && cd -P . && mkdir scratch || return
    export TMPDIR=$PWD/scratch COLUMNS=300
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
}

# put FILE [TEXT]
put() {
    mkdir -p "$(dirname "$1")"
    echo "${2-# nothing but a comment}" >"$1"
}

grow_old() {
    find real -exec touch -h -d '1 hour ago' {} +
}

# An environment with two packages, of which job.py imports one.
install_packages() {
    PACKAGES="env/lib/python3/site-packages"
    put real/env/pyvenv.cfg
    put "real/$PACKAGES/early/__init__.py" 'word = "as installed"'
    put "real/$PACKAGES/late/__init__.py" 'word = "imported late"'
    put real/work/job.py 'import early; print(early.word)'
    export PYTHONPATH=$PWD/net/$PACKAGES
}

# make_image [OPTION]... -- COMMAND...: records the command on a cold node, and leaves net/packed.
make_image() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1") && shift
    done
    grow_old
    mount_cold real net -d 0
    rm -rf recording
    "$FIRSTCALL" run -q --no-sample -o recording "$@" >/dev/null
    capture "$FIRSTCALL" image -o net/packed "${options[@]}" recording
    assert_status 0
    mount_cold real net -d 0
}

# held: the image's files, from the mount's top.
held() {
    unsquashfs -ll real/packed/image.sqsh | sed -n "s|^-.* squashfs-root$PWD/net/||p" | grep -v __pycache__ | sort
}

users_of_image() {
    grep -lsaFf <(echo "$PWD/net/packed/") /proc/[0-9]*/cmdline
}

is_tidy() {
    [[ -z $(ls -A scratch) && -z $(find real -name 'verdict.*') ]] &&
        [[ -z $(users_of_image) ]]
}

# No file, mount or process is left, once the last have had a moment to end.
assert_tidy() {
    local tick
    for ((tick = 0; tick < 200; tick++)); do
        ! is_tidy || return 0
        sleep 0.05
    done
    fail "left behind: $(ls -A scratch real/packed)" "$(users_of_image)"
}
