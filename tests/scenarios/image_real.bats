#!/usr/bin/env bats
# An image under a real MPI, and through a real Apptainer.
# bats file_tags=slow,unsanitized
# shellcheck disable=SC2016 # programs for other shells
load helpers
load image
load mount

setup() {
    need_images
}

teardown() {
    unmount_all
    [[ ! ${open_folder-} ]] || rm -rf "$open_folder"
}

@test "a four-rank MPI job runs from an image as a plain user, with the same output" {
    need mpicc.openmpi mpirun.openmpi setpriv
    local as_user=(env)
    ((EUID)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups env)
    open_folder=$(mktemp -d -p /tmp)
    cd "$open_folder"
    mkdir -p software/{bin,lib} scratch
    mpicc.openmpi -shared -fPIC -Dmain=ring "$BATS_TEST_DIRNAME/unnoticed/ring.c" -o software/lib/libring.so
    cc -x c - -Lsoftware/lib -lring "-Wl,-rpath,$PWD/software/lib" -o software/bin/ring \
        <<<'int ring(int, char **); int main(int count, char **words) { return ring(count, words); }'
    "$FIRSTCALL" run -q -o recording -- true
    "$FIRSTCALL" image -o packed --with software recording
    ((EUID)) || chown -R 65534 .
    local mpirun=("${as_user[@]}" HOME="$PWD" TMPDIR="$PWD/scratch" timeout 120 mpirun.openmpi --oversubscribe -n 4
        --mca oob_tcp_if_include lo --mca btl 'self,vader' --mca pml ob1)
    capture "${mpirun[@]}" software/bin/ring
    assert_equal "$status $output$stderr" "0 sum 86"
    capture "${mpirun[@]}" packed/run software/bin/ring
    assert_equal "$status $output$stderr" "0 sum 86"
    capture "${mpirun[@]}" packed/run sh -c 'echo $(id -u) $(readlink /proc/self/ns/user) $(findmnt -no TARGET software)'
    assert_matches "$(uniq -c <<<"$output")" "^ *4 $("${as_user[@]}" id -u) user:[^ ]* $PWD/software$"
    assert_equal "$(find scratch -name 'firstcall-image*')" ""
}

@test "Apptainer gives the ranks one instance, with the node's own files and variables" {
    need micromamba
    ((EUID == 0)) || skip "Apptainer from conda-forge needs root, or the use of FUSE"
    PATH+=:$("$ROOT/scripts/fetch" conda apptainer=1.4.5)/bin
    export APPTAINER_USERNS=1
    install_packages
    put "real/$PACKAGES/early/cache/old"
    put real/work/job.py 'import early, os
open(early.__path__[0] + "/cache/new", "a").write("once more\n")
# In one write, since both ranks print to one file.
os.write(1, " ".join([early.word, os.readlink("/proc/self/ns/mnt"), os.environ["PATH"], os.getcwd() + "\n"]).encode())'
    make_image -- "$PYTHON" net/work/job.py
    for _ in 1 2; do
        FIRSTCALL_IMAGE_WAYS=apptainer MPI_LOCALNRANKS=2 PMI_SIZE=2 PBS_JOBID=1 \
            net/packed/run sh -c '"$@"; touch "ran.$$"; until [ "$(ls ran.* | wc -l)" = 2 ]; do sleep 0.1; done' - \
            "$PYTHON" net/work/job.py >>ranks 2>&1 3>&- &
    done
    wait
    assert_matches "$(uniq -c ranks)" "^ *2 as installed mnt:[^ ]* [^ ]* $PWD$"
    assert_contains "$(cat ranks)" " $PATH "
    refute grep -E '^(open|read) .*/early/__' net.log
    assert_equal "$(wc -l <"real/$PACKAGES/early/cache/new")" 3
    assert_tidy
}
