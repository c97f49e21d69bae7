#!/usr/bin/env bats
# A login job script with real Lmod and conda.
# bats file_tags=slow,timed,unsanitized
# shellcheck disable=SC2016 # the script and jq expand them

load helpers

agrees_with_laps() {
    rm laps
    HOME=$PWD record run -- ./job.sh
    assert_jq run.json '
        def agrees($place; $lap): [.findings[] | select(.where // "" | endswith($place)).cost_ns] | (add // 0)
            / (($laps[$lap + 1] - $laps[$lap]) * 1000) | . > 0.9 and . < 1.1;
        agrees(".bashrc:2"; 0), agrees("job.sh:5"; 2), agrees("job.sh:7"; 3)' --slurpfile laps laps ||
        fail "$("$FIRSTCALL" report run)" "$(cat laps)"
}

@test "Lmod, conda and a slow .bashrc each have their line, within 10% of a stopwatch" {
    local lmod conda number
    lmod=$("$ROOT/scripts/fetch" conda lmod=8.7.25) || skip "$lmod"
    conda=$("$ROOT/scripts/fetch" conda conda=26.7.3 python=3.12) || skip "$conda"
    cd "$BATS_TEST_TMPDIR"
    mkdir -p modules/bundle
    for number in {1..90}; do
        mkdir "modules/tool$number"
        echo "prepend_path('PATH', '/opt/tool$number/bin')" >"modules/tool$number/1.lua"
        echo "depends_on('tool$number/1')" >>modules/bundle/1.lua
    done
    echo '. ~/.bashrc' >.bash_profile
    printf '%s\n' 'lap() { echo "${EPOCHREALTIME/[.,]/}" >>~/laps; }; lap' 'for ((i = 0; i < 400000; i++)); do :; done' lap >.bashrc
    printf '%s\n' '#!/bin/bash -l' ". $(find "$lmod" -path '*/init/bash' | head -n 1)" ". $conda/etc/profile.d/conda.sh" \
        'export MODULEPATH=~/modules; lap' 'module load bundle' lap "conda activate $conda" lap "$FAKES/client-13 free" : >job.sh
    chmod +x job.sh
    # On a first run, the wait for cold files is a finding of its own.
    HOME=$PWD ./job.sh >/dev/null
    patiently agrees_with_laps
    assert_jq run.json 'any(.findings[]; .evidence | test("91 modules loaded, the last of them bundle/1"))'
}
