#!/usr/bin/env bats
# Bundles: the same report with none of the binaries, redaction, limits and damage.

load helpers
load jobs

setup() {
    forget_launchers
    cd "$BATS_TEST_TMPDIR" || return
}

# build_program DIR: a program with line numbers and a slow library that it never uses.
build_program() {
    need cc
    mkdir -p "$1"
    cat >"$1/solver.c" <<'SOURCE'
int cuInit(int flags);
__attribute__((noinline)) int set_up(void) { return cuInit(0) + 1; }
int main(void) { return set_up() - 1; }
SOURCE
    echo 'int usleep(unsigned); __attribute__((constructor)) void nap(void) { usleep(100000); }' |
        cc -shared -fPIC -x c - -o "$1/libnap.so"
    cp "$FAKES/libcuda.so.1" "$1"
    cc -g "$1/solver.c" -Wl,--no-as-needed -L"$1" -lnap -l:libcuda.so.1 -Wl,-rpath,"$1" -o "$1/solver"
}

# repack BUNDLE JQ_FILTER [MEMBER]...: unpacks it, changes its manifest and packs it as changed.tgz.
repack() {
    tar -xf "$1"
    "$JQ" "$2" firstcall-bundle/manifest.json >manifest && mv manifest firstcall-bundle/manifest.json
    tar -czf changed.tgz firstcall-bundle/{manifest.json,catalog.json,recording} "${@:3}"
}

refused() {
    capture timeout 20 "$FIRSTCALL" report "$1"
    assert_status 2
    assert_contains "$stderr" "$2"
}

@test "with the binaries gone, a bundle gives the report that was made beside them" {
    build_program "$PWD/"$'not \xff UTF-8'
    "$FIRSTCALL" run -q -o one -- not*/solver
    record_job job 3 not*/solver
    for name in one job; do
        "$FIRSTCALL" report -f json $name >$name.json
        "$FIRSTCALL" bundle $name -o $name.tgz
    done
    "$FIRSTCALL" report --details --rank 1 job >rank.txt
    "$FIRSTCALL" compare --details one job >compared.txt
    assert_jq one.json 'any(.processes[0].calls[].site; .function == "set_up" and .line == 2)'
    rm -r not*
    refute cmp -s one.json <("$FIRSTCALL" report -f json one)
    rm -r one job
    diff one.json <("$FIRSTCALL" report -f json one.tgz)
    diff job.json <("$FIRSTCALL" report -f json job.tgz)
    diff rank.txt <("$FIRSTCALL" report --details --rank 1 job.tgz)
    diff compared.txt <("$FIRSTCALL" compare --details one.tgz job.tgz)
}

@test "reading a bundle creates no file, and opens none that it names" {
    need strace
    build_program "$PWD/program"
    "$FIRSTCALL" run -q -o one -- program/solver
    "$FIRSTCALL" bundle one -o one.tgz
    ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=file "$FIRSTCALL" report one.tgz >/dev/null ||
        skip "strace cannot trace here"
    refute grep -E 'O_CREAT|O_TMPFILE|mkdir|program/' calls
}

@test "a bundle goes to standard output too, and lists what it holds" {
    "$FIRSTCALL" bundle "$JOB_FIXTURES/straggler" >piped.tgz 2>listing
    assert_contains "$(cat listing)" "holds 5 recorded processes"
    capture "$FIRSTCALL" bundle --list piped.tgz
    for file in "$JOB_FIXTURES"/straggler/*; do
        assert_contains "$output" "${file##*/}"
    done
    assert_straggler piped.tgz 2 4
}

@test "a bundle opens without its gzip, and never replaces what it is made from" {
    "$FIRSTCALL" bundle "$JOB_FIXTURES/straggler" -o good.tar.gz
    for name in good.tar.gz good.zip; do
        capture "$FIRSTCALL" bundle --redact good.tar.gz -o $name
        assert_status 2
    done
    gzip -d good.tar.gz
    assert_straggler good.tar 2 4
    assert_jq report.json '.job.hosts[0].name == "gpu-node"'
}

@test "a bundle gives the same report however it comes back from a ticket system" {
    need zip xz
    local bundle=$ROOT/tests/fixtures/bundles/v1-pinned-churn.tar.gz form
    "$FIRSTCALL" report -f json "$bundle" >expected
    mkdir alone ticket
    cp "$bundle" alone
    echo "It is slow." | tee alone/mail.txt >ticket/manifest.json
    tar -xf "$bundle" -C ticket
    echo "a resource fork" >ticket/firstcall-bundle/recording/._node.1.0.fcr
    tar -czf again.tgz -C ticket firstcall-bundle/{recording,catalog.json,manifest.json}
    tar -cJf bare.txz -C ticket/firstcall-bundle .
    (cd ticket && zip -qr ../again.zip firstcall-bundle && zip -qr - firstcall-bundle | cat >../streamed.zip)
    tar -cf nested.tar ticket
    zip -qr attachments.zip alone
    gzip <"$bundle" >attachment
    for form in alone ticket ticket/firstcall-bundle{,/,/recording} again.{tgz,zip} bare.txz streamed.zip \
        nested.tar attachments.zip attachment; do
        "$FIRSTCALL" report -f json "$form" | cmp - expected || fail "$form gives another report"
    done
    cp "$bundle" alone/second.tgz
    refused alone "holds 2 archives"
    zip -qr attachments.zip alone
    refused attachments.zip "holds several"
    zip -qr -P example locked.zip ticket
    refused locked.zip "has a password"
}

@test "--redact hides a title in argv[0], and colleagues however the site lays out their directories" {
    local paths=/global/homes/d/dora/lib:/home1/01234/emil/lib:/work2/05678/fritz:/u/gerda/lib
    paths+=:/pscratch/sd/h/hedda/lib:/g/g20/ingrid/lib:/lustre/home/jonas:/opt/cuda/lib64:/g/apps
    USER=karla HOME=/g/g12/karla LD_LIBRARY_PATH=$paths "$FIRSTCALL" run -q -o one -- \
        bash -c 'exec -a "worker --token=example" "$0"' "$CLIENT"
    "$FIRSTCALL" bundle --redact one -o one.tgz
    gzip -d one.tgz
    assert_equal "$(grep -aoE 'dora|emil|fritz|gerda|hedda|ingrid|jonas|karla|token' one.tar | sort -u)" ""
    grep -aq ':/opt/cuda/lib64:/g/apps' one.tar
}

@test "--redact keeps the name of a script, and hides its arguments, code and peers" {
    need python3
    cat >train.py <<'SCRIPT'
import socket, subprocess, sys
subprocess.run([sys.executable, "-uc", "'s3cret code'"])
listener = socket.create_server((sys.argv[1], 4711))
client = socket.create_connection(listener.getsockname())
client.settimeout(0.6)
try:
    client.recv(1)
except OSError:
    pass
SCRIPT
    unshare --net true 2>/dev/null || skip "a network of its own needs root"
    unshare --net sh -c 'ip link set lo up && ip address add 10.9.8.7/32 dev lo && exec "$@"' - \
        "$FIRSTCALL" run -q --until exit -o one -- "$(python3 -c 'import sys; print(sys.executable)')" -X dev train.py 10.9.8.7
    report_json one
    assert_jq report.json 'any(.wait.shares[]; .owner == "10.9.8.7:4711")'
    "$FIRSTCALL" bundle --redact one -o one.tgz
    refute grep -aE 's3cret|10\.9\.8' <(gzip -dc one.tgz)
    report_json one.tgz
    assert_jq report.json 'any(.wait.shares[]; .owner == "address1:4711")'
    assert_jq report.json '[.processes[].command[1:]] == [["-X", "...", "train.py", "..."], ["-uc", "..."]]'
}

@test "--redact keeps every field of every record" {
    need python3
    FAKE_CUDA_DELAY=context=50 "$FIRSTCALL" run -q -o all -- sh -c 'python3 -c "import json, time; time.sleep(0.1)"
        LD_LIBRARY_PATH=/none "$0" mpi pinned=4096 launch:3 to-host handle; "$1" 2>&1' "$CLIENT" "$SAMPLES/straggler"
    # A bash script, for the records of its lines.
    printf '%s\n' 'sleep 0.05' : >lines.sh
    "$FIRSTCALL" run -q -o all -- bash lines.sh
    # Two busy processes on one CPU, for the sampler's records.
    taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" "$FIRSTCALL" run -q -o all -- \
        sh -c 'for i in 1 2; do timeout 0.5 sh -c "while :; do :; done" & done; wait'
    # A program on a file system that is not a plain one, for the record of its mount.
    unshare -rm true 2>/dev/null || skip "a private mount needs root, or user namespaces"
    mkdir ram
    unshare -rm sh -c 'mount -t ramfs none ram && cp /bin/true ram && "$0" run -q -o all -- ram/true' "$FIRSTCALL"
    shopt -s globstar
    "$BUILD/tests/same-records" all/*.fcr "$ROOT"/tests/fixtures/**/*.fcr >met
    diff <(sed -n 's/^RECORD(\([A-Z_]*\),.*/\1/p' "$ROOT/shim/record/records.def" | sort) <(sort -u met)
}

@test "--redact leaves no user, host, home or argument, and the same findings" {
    local home=$PWD/people/x/zelda-home
    build_program "$home/for_zelda7"
    for rank in 0 1; do
        USER=zelda7 HOME=$home LD_LIBRARY_PATH=/home/colleague9/lib:/scratch/ZELDA7/$(uname -n) \
            PMIX_NAMESPACE=prterun-frontend3-1@1 record_rank "tree/zelda7's project/run" $rank 2 \
            "$home/for_zelda7/solver" --token=s3cret-one $'s3cret\ntwo' --token=s3cret-one
    done
    multiply "$(echo tree/*/run/*.0.fcr | sed 's/\.fcr .*/.fcr/')" tree/other 255 257 300 2
    printf 's3cret rubbish' | tee -a tree/other/node00127.1255.0.fcr >tree/other/stray.fcr
    "$FIRSTCALL" bundle tree -o plain.tgz
    "$FIRSTCALL" bundle --redact tree -o direct.tgz
    "$FIRSTCALL" bundle --redact plain.tgz -o again.tgz
    local secrets
    secrets="zelda|colleague9|s3cret|frontend3|node00|people|project|/$(uname -n)\b"
    gzip -dc plain.tgz | grep -aqE "$secrets"
    for bundle in direct.tgz again.tgz; do
        assert_equal "$(gzip -dc $bundle | grep -aioE "$secrets" | sort -u)" ""
        refute grep -F "$(uname -n)." <(tar -tf $bundle)
        diff <("$FIRSTCALL" report -f json tree | "$JQ" '.survey.findings | map([.id, .node_ns])') \
            <("$FIRSTCALL" report -f json $bundle | "$JQ" '.survey.findings | map([.id, .node_ns])')
    done
}

@test "--redact gives one name one stand-in, and keeps symbols and what is unused" {
    build_program "$PWD/cuda/work"
    USER=cuda HOME=$PWD/cuda record_job job 2 cuda/work/solver a b a
    "$FIRSTCALL" report -f json job >plain.json
    "$FIRSTCALL" bundle --redact job -o job.tgz
    report_json job.tgz
    assert_jq report.json '.processes[] | .host == "host1" and .exe == "/redacted/home1/work/solver" and
        .command[1:] == ["...", "...", "..."] and any(.calls[].site; .function == "set_up")'
    local same='[.findings[] | [.id, .cost_ns, .evidence]], .job.phases'
    diff <("$JQ" "$same" plain.json) <("$JQ" "$same" report.json)
}

@test "--rank bundles part of a job, and the rest is not called missing" {
    "$FIRSTCALL" bundle --rank 1-2 "$JOB_FIXTURES/straggler" -o part.tgz
    report_json part.tgz
    assert_jq report.json '.job.ranks.rank == [1, 2] and .job.missing_count == 0 and any(.notes[]; contains("only some"))'
    capture "$FIRSTCALL" bundle --rank 9 "$JOB_FIXTURES/straggler" -o part.tgz
    assert_status 2
    report_json part.tgz
}

@test "a bundle of format 1, from a real GPU, opens with its symbols" {
    report_json "$ROOT/tests/fixtures/bundles/v1-pinned-churn.tar.gz"
    assert_jq report.json '[.findings[].id] == ["gpu-sharing", "pinned-churn"] and .job.rank_count == 7'
    assert_jq report.json '.findings[1].evidence | contains("factorise (pinned_churn.c:16)")'
}

@test "a bundle of format 1 opens with its ELF facts and what it knew to be unused" {
    local bundle=$ROOT/tests/fixtures/bundles/v1-unused-library.tar.gz
    report_json "$bundle"
    assert_jq report.json '.findings[0] | .id == "unused-library" and (.evidence | contains("no code in use binds to it"))'
    "$FIRSTCALL" bundle "$bundle" -o again.tgz
    assert_jq "$(tar -xOf again.tgz firstcall-bundle/catalog.json)" \
        'any(.files[].facts; .soname == "libtables.so" and .constructor_count > 0)'
}

@test "unknown members and keys are passed over, and a newer format is refused" {
    "$FIRSTCALL" bundle "$JOB_FIXTURES/straggler" -o good.tgz
    echo later >extra.txt
    repack good.tgz '.later = 1' extra.txt
    assert_straggler changed.tgz 2 4
    repack good.tgz '.format = 2'
    refused changed.tgz "use a newer one"
    refused firstcall-bundle "use a newer one"
}

@test "too large a bundle is refused from its headers, whatever its manifest says" {
    "$FIRSTCALL" bundle "$JOB_FIXTURES/straggler" -o good.tgz
    repack good.tgz '.unpacked_bytes = 1000000001'
    refused changed.tgz "over the limit of 1.00 GB"
    repack good.tgz .
    truncate -s 100G huge
    tar -cSzf sparse.tgz firstcall-bundle/manifest.json huge
    refused sparse.tgz "over the limit of 1.00 GB"
}

@test "too large a recording is refused before it is read" {
    mkdir large
    truncate -s 60M large/{1..16}.fcr
    capture "$FIRSTCALL" bundle large -o large.tgz
    assert_status 2
    assert_contains "$stderr" "take part of it"
    [[ ! -e large.tgz ]]
}

@test "a bundle that is cut short, or is none, is an error that says so" {
    "$FIRSTCALL" bundle "$JOB_FIXTURES/pinned-churn-7" -o good.tgz
    for bytes in 2 30 400 $(($(wc -c <good.tgz) / 2)); do
        head -c "$bytes" good.tgz >cut.tgz
        refused cut.tgz "cut short"
    done
    tar -czf other.tgz -C "$JOB_FIXTURES" straggler
    refused other.tgz "is not a firstcall bundle"
    capture "$FIRSTCALL" bundle "$JOB_FIXTURES/straggler" -o /dev/full
    assert_status 2
    assert_contains "$stderr" "No space left"
}
