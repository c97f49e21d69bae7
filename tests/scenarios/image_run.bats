#!/usr/bin/env bats
# The script that runs a command from an image.
# bats file_tags=unsanitized
# shellcheck disable=SC2016 # programs for other shells
load helpers
load image
load mount

setup() {
    need_images
    install_packages
}

teardown() {
    unmount_all
}

# as_rank RANK RANKS_OF_NODE ALL_RANKS NODE COMMAND...
as_rank() {
    SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_PROCID=$1 SLURM_GTIDS=$2 SLURM_STEP_NUM_TASKS=$3 \
        SLURMD_NODENAME=$4 "${@:5}" 3>&-
}

@test "each way runs the command on the image, a later import works, and nothing is left" {
    make_image -- "$PYTHON" net/work/job.py
    for way in fuse copy; do
        FIRSTCALL_IMAGE_WAYS=$way capture net/packed/run "$PYTHON" -c 'import early, late; print(early.word, late.word)'
        assert_equal "$status $output$stderr" "0 as installed imported late"
        refute grep -E '^(open|read) .*/env/' net.log
        assert_tidy
    done
}

@test "the command has its own pid, ids, folder, descriptors, variables, input and exit status" {
    make_image -- "$PYTHON" net/work/job.py
    local describe='id -u; id -g; pwd; ls /proc/$$/fd; cat; env | grep -vE "^(_|SHLVL|FIRSTCALL_IMAGE)=" | sort
        grep -E "^Sig(Ign|Blk)" /proc/self/status; printf "[%s]" "$@"; exit 42'
    export image=mine state='also "mine"' LD_LIBRARY_PATH=/no/where
    for wrapper in env net/packed/run; do
        status=0
        "$wrapper" sh -c "$describe" - 'two words' '' '$HOME' <<<input >"${wrapper##*/}.txt" 7</dev/null 3>&- || status=$?
        assert_equal "$status" 42
    done
    diff env.txt run.txt
    net/packed/run sh -c 'echo $$; kill -USR1 $$' >pid 3>&- &
    status=0
    wait $! || status=$?
    assert_equal "$status $(cat pid)" "$((128 + $(kill -l USR1))) $!"
    capture net/packed/run no-such-program
    assert_status 127
    assert_tidy
}

@test "any change to the software is said, and the real files are used" {
    local change late=real/$PACKAGES/late
    for change in 'echo "word = \"Imported late\"" >$0/__init__.py' 'touch $0/new.py' 'rm -r $0' 'mkdir $0-2.dist-info'; do
        rm -rf real/env && install_packages
        make_image -- "$PYTHON" net/work/job.py
        sh -c "$change" "$late"
        capture net/packed/run sh -c 'echo "${FIRSTCALL_IMAGE-real}"; cat "$0/early/__init__.py"' "$PYTHONPATH"
        assert_equal "$status ${output%%$'\n'*}" "0 real"
        assert_contains "$stderr" "the software has changed"
        grep -q '^open .*/early/__init__.py' net.log
    done
    assert_tidy
}

@test "new bytecode is no change, and neither is a script within the script" {
    make_image -- "$PYTHON" net/work/job.py
    "$PYTHON" -c 'import late'
    capture net/packed/run net/packed/run "$PYTHON" net/work/job.py
    assert_equal "$output$stderr" "as installed"
}

@test "an image that cannot be mounted is said, and the real files are used" {
    make_image -- "$PYTHON" net/work/job.py
    echo "this is no image at all" >real/packed/image.sqsh
    FIRSTCALL_IMAGE_WAYS='fuse copy' capture net/packed/run "$PYTHON" net/work/job.py
    assert_equal "$status $output" "0 as installed"
    assert_matches "$stderr" "^[^"$'\n'"]*cannot mount the image, so the real files are used[^"$'\n'"]*$"
    assert_tidy
}

@test "the ranks of a node share one check, one mount and one namespace" {
    make_image -- "$PYTHON" net/work/job.py
    for rank in 0 1 2 3; do
        as_rank $rank 0,1,2,3 4 one net/packed/run sh -c \
            'echo $(readlink /proc/self/ns/user /proc/self/ns/mnt; stat -fc %T $0; stat -c %d $0)' "$PYTHONPATH" >>ranks &
    done
    wait
    assert_matches "$(sort ranks | uniq -c)" '^ *4 user:[^ ]* mnt:[^ ]* fuse[a-z]* [0-9]+$'
    assert_equal "$(grep -c '^list .*/late$' net.log)" 1
    assert_tidy
}

@test "another node of the job takes the first one's verdict, and asks the server for little" {
    local number path=''
    cc -shared -x c /dev/null -o empty.so
    for number in {1..70}; do
        mkdir -p "real/modules/package$number/lib"
        cp empty.so "real/modules/package$number/lib/lib$number.so"
        path+=:$PWD/net/modules/package$number/lib
    done
    cc -x c - -Wl,--no-as-needed -Lreal/modules/package{1..70}/lib -l{1..70} \
        -o app <<<'int main(void) {}'
    make_image -- env LD_LIBRARY_PATH="${path#:}" ./app
    LD_LIBRARY_PATH=${path#:} ./app
    assert_jq "$(served net)" '.metadata > 2500'
    for expected in fresh stale; do
        # The first node's command lasts until it is told to end.
        rm -f started ended && mkfifo started ended
        as_rank 0 0 2 one net/packed/run sh -c 'echo >started; read -r _ <ended' 2>first &
        read -r <started
        mount_cold real net -d 0
        LD_LIBRARY_PATH=${path#:} as_rank 1 1 2 two net/packed/run sh -c './app && echo "${FIRSTCALL_IMAGE:+fresh}"' >second
        served net >served.json
        echo >ended
        wait
        refute grep '^list ' net.log
        if [[ $expected == fresh ]]; then
            assert_equal "$(cat first second)" fresh
            assert_jq served.json '.metadata < 100'
        else
            assert_contains "$(cat first)" "the software has changed"
            assert_equal "$(cat second)" ""
        fi
        assert_tidy
        touch real/modules/package70/lib/lib70.so
        mount_cold real net -d 0
    done
}
