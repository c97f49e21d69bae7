#!/usr/bin/env bats
# Real Apptainer, on an image that is built from this machine's files. Every container has a user
# namespace, as an unprivileged user's has.
# bats file_tags=slow,unsanitized
# shellcheck disable=SC2016 # the scripts expand their own variables

load helpers
load jobs
load dump

# add_program FILE: copies it and its libraries into the image.
add_program() {
    cp -L "$1" root/usr/bin
    ldd "$1" | grep -o '/[^ ]*' | xargs cp -L --parents -t root
}

make_image() {
    mkdir -p root/{usr/bin,etc,tmp,var/tmp,proc,sys,dev,root}
    ln -s usr/bin root/bin
    "${CC:-cc}" -O1 -x c - -o inside-only <<'C'
#include <time.h>
__attribute__((noinline)) void crunch(void) { while (clock() < CLOCKS_PER_SEC / 3) for (volatile int i = 0; i < 99999; i++); }
int main(void) { crunch(); return 0; }
C
    for program in /bin/sh /usr/bin/{env,printenv} ./inside-only; do add_program "$program"; done
    rm inside-only
    "${CC:-cc}" -shared -x c /dev/null -o root/usr/libimage.so
    cp /etc/passwd /etc/group root/etc
    cp -a root bare
    mkdir -p root/.singularity.d/env
    # As in an image from Docker.
    echo 'export LD_PRELOAD="${LD_PRELOAD:-"/usr/libimage.so"}"' >root/.singularity.d/env/10-docker2singularity.sh
    apptainer -s build --sandbox sandbox root
    apptainer -s build image.sif root
}

setup() {
    local folder
    forget_launchers
    folder=$("$ROOT/scripts/fetch" conda apptainer=1.4.5) || skip "Apptainer cannot be fetched"
    unshare --user --map-root-user --mount true 2>/dev/null || skip "this machine allows no user namespace"
    export PATH=$PATH:$folder/bin APPTAINER_USERNS=1 APPTAINER_SILENT=1 HOME=$BATS_FILE_TMPDIR
    IMAGE=$BATS_FILE_TMPDIR/image.sif SANDBOX=$BATS_FILE_TMPDIR/sandbox
    cd "$BATS_FILE_TMPDIR" || return
    [[ -e $IMAGE ]] || make_image
    cd "$BATS_TEST_TMPDIR" || return
}

# assert_entered DIR: the program in the container is the subject, and the samples name its function.
assert_entered() {
    assert_equal "$status $output$stderr" "0 "
    report_json --until exit "$1"
    assert_jq report.json '.processes[0] | .exe == "/usr/bin/inside-only" and .complete'
    assert_jq report.json '(.summary | test("failed") | not), all(.notes[]; test("container") | not), any(.wait.shares[]; .owner == "crunch")'
}

@test "a typed apptainer exec is recorded inside, with no recipe" {
    capture "$FIRSTCALL" run -q -o 'the recording' -- apptainer exec "$IMAGE" inside-only
    assert_entered 'the recording'
}

@test "so is one in a script, under --cleanenv or --containall, beside the script's own binds" {
    mkdir data
    touch data/input
    for option in --cleanenv --containall; do
        capture "$FIRSTCALL" run -q -o "out$option" -- bash -c 'export APPTAINER_BIND=$PWD/data:/data
            singularity exec "$@" sh -c "test -e /data/input && exec inside-only"; exit $?' - $option "$SANDBOX"
        assert_entered "out$option"
    done
}

@test "a user's folder named 'full' in the recording's directory does not pass for a full spool" {
    mkdir -p results/full
    capture "$FIRSTCALL" run -q -o results -- apptainer exec "$SANDBOX" inside-only
    assert_entered results
}

@test "the image's own LD_PRELOAD holds, and so does the user's, in either mode" {
    capture "$FIRSTCALL" run -q -o out -- apptainer exec "$SANDBOX" printenv LD_PRELOAD
    assert_equal "$output$stderr" /usr/libimage.so:/.firstcall/libfirstcall.so
    capture "$FIRSTCALL" run -q -m preload -o preload -- apptainer exec -e --env LD_PRELOAD=libc.so.6 "$SANDBOX" printenv LD_PRELOAD LD_AUDIT
    assert_equal "$output$stderr" libc.so.6:/.firstcall/libfirstcall.so
    dumped_in preload 'program("printenv") != null'
}

@test "a bare directory, with none of an image's scripts, still gets the user's variables" {
    capture "$FIRSTCALL" run -q -o out -- apptainer exec -e --env WORD=passed "$BATS_FILE_TMPDIR/bare" printenv WORD FIRSTCALL_CONTAINER
    assert_equal "$(xargs <<<"$output")$stderr" "passed APPTAINER"
}

@test "under --cleanenv a rank is still known, and the program does not get the launcher's variables" {
    for rank in 0 1; do
        capture as_rank $rank 2 "$FIRSTCALL" run -q -o job -- apptainer exec --cleanenv "$SANDBOX" sh -c 'printenv OMPI_COMM_WORLD_RANK; inside-only'
        assert_equal "$status $output$stderr" "0 "
    done
    report_json job
    assert_jq report.json '.job | .ranks.rank == [0, 1] and .exe == "/usr/bin/inside-only"'
}

@test "a cure's line keeps the container's command, and works under --cleanenv" {
    cp -L "$FAKES"/{client-kernels,lib{cuda,cudart,cublas,kernels,mpi}.so*} .
    local enter="apptainer exec -e --env LD_LIBRARY_PATH=.,CUDA_MODULE_LOADING=EAGER,FAKE_CUDA_DELAY=cuLibraryLoadData=150 box"
    ln -s "$SANDBOX" box
    cure_of() { "$JQ" -r '.findings[] | select(.id == "eager-device-code") | .command' "$1"; }
    # shellcheck disable=SC2086 # several words
    record typed -- $enter ./client-kernels free to-device
    assert_equal "$(cure_of typed.json | tr -d "'")" "$enter env CUDA_MODULE_LOADING=LAZY ./client-kernels free to-device"
    eval "record cured -- $(cure_of typed.json)"
    assert_equal "$(cure_of cured.json)" ""
    record script -- sh -c "$enter ./client-kernels free to-device; true"
    assert_equal "$(cure_of script.json)" "env CUDA_MODULE_LOADING=LAZY"
    assert_contains "$(report_text script)" "inside the container's command"
}

@test "the site's prolog keeps the shim out of containers" {
    mkdir local
    site_file task-prolog
    mapfile -t settings < <(./task-prolog | sed 's/^export //')
    capture env "${settings[@]}" apptainer exec "$SANDBOX" printenv LD_PRELOAD
    assert_equal "$status $output$stderr" "0 /usr/libimage.so"
}

@test "a container that cannot be entered runs as it does alone, and is sampled from outside" {
    capture "$FIRSTCALL" run -q -o out -- apptainer exec --writable --no-mount cwd,home "$SANDBOX" inside-only
    assert_status 0
    assert_lacks "$stderr" ld.so
    assert_contains "$(report_text out)" "could not enter this container, since nothing can be bound"
    dumped_in out 'any(.[].sampled[].samples[]; .stack | index("crunch"))'
}

@test "another runtime gets no shim to complain of" {
    "${CC:-cc}" -x c - -o ch-run <<<$'#include <unistd.h>\nint main(int n, char **v) { return execvp(v[1], v + 1); }'
    capture "$FIRSTCALL" run -q -o typed -- ./ch-run printenv LD_PRELOAD LD_AUDIT
    assert_equal "$output$stderr" ""
    assert_contains "$(report_text typed)" "What runs below ch-run is sampled from outside"
    capture "$FIRSTCALL" run -q -o script -- sh -c './ch-run printenv LD_PRELOAD LD_AUDIT; ./ch-run sleep 0.3; echo $?'
    assert_equal "$output$stderr" 0
    assert_contains "$(report_text script)" "entered no container of ch-run. What ran below it was sampled from outside"
}
