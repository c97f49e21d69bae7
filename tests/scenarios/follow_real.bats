#!/usr/bin/env bats
# The wait is followed to the rank or the worker that causes it, in real MPIs and packages.
# bats file_tags=slow,timed,unsanitized
load helpers
load jobs

setup() {
    forget_launchers
    confine_mpi
    cd "$BATS_TEST_TMPDIR" || return
}

# build openmpi|mpich: sets $mpirun.
build() {
    need "mpirun.$1" "mpicc.$1"
    mpirun=mpirun.$1
    "mpicc.$1" -g "$ROOT/tests/scenarios/follow/ranks.c" -o program
    head -c 64M /dev/zero >mesh
}

# With four ranks on two cores, the late one may share a core with two that spin. The wait for a CPU
# then rightly comes first.
late_ranks_are_named() {
    local variable rank function
    for planted in COMPUTES:2:build_mesh SLEEPS:0:await_licence READS:1:read_mesh; do
        IFS=: read -r variable rank function <<<"$planted"
        export "$variable=$rank"
        SECONDS_LATE=2 record out -- "$mpirun" -n 3 ./program
        unset "$variable"
        assert_jq out.json '.summary | test("\($function).* on rank \($rank), while")' --arg function "$function" --arg rank "$rank"
    done
    COMPUTES=1 SLEEPS=2 SECONDS_LATE=1.5 record out -- "$mpirun" -n 3 ./program
    assert_jq out.json '[.findings[] | select(.rank) | [.rank, .owner]] | sort == [[1, "build_mesh"], [2, "await_licence"]]'
}

@test "Open MPI: the rank that the others wait for is named with its function, in each stage" {
    build openmpi
    late_ranks_are_named
}

@test "MPICH: the rank that the others wait for is named with its function, in each stage" {
    build mpich
    late_ranks_are_named
}

@test "the library search of the daemon that a lone MPI program starts is not blamed on MPI" {
    build openmpi
    need orted
    # Long links make each probe slow, as a file server does.
    dots=$(printf './%.0s' {1..2000})
    mkdir l0
    for i in {1..30}; do ln -s "${dots}l$((i - 1))" "l$i"; done
    for i in {1..15}; do mkdir "l0/$i" && path+=${path:+:}$PWD/l30/$i; done
    OMPI_MCA_mtl=^psm,psm2,ofi record out -- env "LD_LIBRARY_PATH=$path" ./program
    assert_jq out.json '[.findings[] | select(.id == "library-search") | .evidence | contains("in orted")] == [true]'
    assert_jq out.json '.findings[0].id == "library-search"'
}

@test "the wait at an OpenMP barrier passes to the thread that is at work" {
    cc -g -fopenmp -xc - -o program <<'C'
#include <omp.h>
__attribute__((noinline)) void build_table(void) {
    for (double end = omp_get_wtime() + 1; omp_get_wtime() < end;)
        for (volatile int i = 0; i < 1000000; i++) {}
}
int main(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        build_table();
}
C
    for policy in active passive; do
        OMP_WAIT_POLICY=$policy record out -- ./program
        assert_jq out.json '.findings[] | select(.id == "host-compute") | .owner == "build_table"'
    done
}

@test "torchrun: the rank that is late for init_process_group is named with its function" {
    need micromamba
    bin=$("$ROOT/scripts/fetch" conda python=3.12 pytorch-cpu=2.13.0)/bin
    cat >train.py <<'PYTHON'
import os, time, torch.distributed
def unpack_data():
    time.sleep(5)
if os.environ["RANK"] == "1":
    unpack_data()
torch.distributed.init_process_group("gloo")
torch.distributed.destroy_process_group()
PYTHON
    port=$("$bin/python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    GLOO_SOCKET_IFNAME=lo record out -- "$bin/torchrun" --nproc-per-node 2 --master-addr 127.0.0.1 --master-port "$port" train.py
    assert_jq out.json '.findings[] | select(.owner == "unpack_data") | .rank == 1 and .cost_ns > 4e9'
}

notebook_packages() {
    python=$("$ROOT/scripts/fetch" pypi distributed==2026.11.0 ipykernel==7.4.0 jupyter_client==8.10.0)/bin/python
    echo 'import time; time.sleep(3)' >heavy.py
    export PYTHONPATH=$PWD HOME=$PWD
}

@test "a Dask cluster names the import that its workers spent their time in" {
    notebook_packages
    cat >cluster.py <<'PYTHON'
from distributed import LocalCluster
if __name__ == "__main__":
    LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None).close()
else:
    import heavy
PYTHON
    record out -- "$python" cluster.py
    assert_jq out.json '.findings[] | select(.evidence | contains("import of heavy")) | .cost_ns > 2e9 and (.evidence | contains("multiprocessing worker"))'
}

@test "a Jupyter kernel names the import that it spent its time in" {
    notebook_packages
    cat >notebook.py <<'PYTHON'
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel()
client.execute_interactive("import heavy")
manager.shutdown_kernel(now=True)
PYTHON
    record out -- "$python" notebook.py
    assert_jq out.json '.findings[] | select(.evidence | contains("import of heavy")) | .cost_ns > 2e9 and (.evidence | contains("Jupyter kernel"))'
}
