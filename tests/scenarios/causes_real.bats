#!/usr/bin/env bats
# The known causes in the software itself: FFTW, Open MPI, Java and R.
# bats file_tags=slow
load helpers
load findings
load causes

@test "FFTW's planner is named with its caller, unless it only estimates" {
    cat >app.c <<'C'
#include <fftw3.h>
fftw_plan make_plan(int n, unsigned how) { fftw_complex *a = fftw_alloc_complex(n); return fftw_plan_dft_1d(n, a, a, -1, how); }
int main(int count, char **words) { fftw_set_timelimit(1); fftw_execute(make_plan(12000, count > 1 ? FFTW_ESTIMATE : FFTW_PATIENT)); }
C
    cc app.c -o app -lfftw3 2>/dev/null || skip "FFTW is not installed"
    record out -- ./app
    cause out.json fftw-planning "$(says make_plan), $(advises FFTW_ESTIMATE)"
    record out -- ./app estimate
    no_cause out.json fftw-planning
}

# pastes: known-cause
@test "hwloc's wait for an X display is named, and the line that cures it reaches mpirun itself" {
    need mpirun.openmpi ip
    [[ -e /usr/lib/x86_64-linux-gnu/hwloc/hwloc_gl.so ]] || skip "hwloc's plug-ins are not installed"
    unshare -n true || skip "this user cannot make a network namespace"
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    echo 'int main(void) { return 0; }' | cc -x c - -o app
    mkfifo port
    unshare -n sh -c 'ip link set lo up && exec "$@"' sh "$PYTHON" "$ROOT/tests/scenarios/python/mute_server.py" 6006 0.7 >port 3>&- &
    SERVER=$!
    head -n 1 port
    nsenter -n -t $SERVER "$FIRSTCALL" run -q -o out -- mpirun.openmpi -n 1 ./app
    "$FIRSTCALL" report -f json -o out.json out
    cause out.json hwloc-x11 "$(says 127.0.0.1:6006), .command == \"HWLOC_COMPONENTS=-gl mpirun.openmpi -n 1 ./app\""
    nsenter -n -t $SERVER "$FIRSTCALL" run -q -o cured -- bash -c "$(command_of out.json known-cause)"
    "$FIRSTCALL" report -f json -o cured.json cured
    no_cause cured.json hwloc-x11
}

@test "a JVM that touches its heap" {
    need java
    record out -- java -Xms1500m -Xmx1500m -XX:+AlwaysPreTouch -XX:-UseTransparentHugePages -version 2>/dev/null
    cause out.json java-pretouch "$(advises -Xms)"
}

@test "R's time goes to the package that it was loading, or to R code, and never to Rf_eval" {
    need Rscript
    [[ -d /usr/lib/R/library/Matrix ]] || skip "R's Matrix is not installed"
    record out -- Rscript -e 'library(Matrix)'
    cause out.json r-package '.owner == "Matrix"'
    record out --until exit -- Rscript -e 'x <- 0; for (i in 1:2e7) x <- x + i'
    cause out.json r-code "$(advises Rprof)"
    assert_lacks "$(findings_in out.json)" Rf_eval
}
