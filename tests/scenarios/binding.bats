#!/usr/bin/env bats
# Lazy binding is the loader's whenever it happens, and the old sorter's time is no library's.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ $(uname -m) != ppc64le ]] || skip "lazy binding is not timed on this CPU"
}

# pastes: lazy-binding
@test "binding after main is in its phase, and the relink cures it" {
    # The sample's constructor, as a function that main calls.
    sed 's/^set_up:/.globl set_up\n.type set_up, %function\n&/; /init_array/,/quad/d' "$ROOT/samples/host/first_calls.S" >calls.S
    cc -c -DCOUNT=100000 calls.S
    for flag in -zlazy -Bsymbolic-functions; do
        cc -shared calls.o "-Wl,$flag" -o libcalls.so
        cc -x c - -L. -lcalls "-Wl,-rpath,$PWD" -o app <<<'void set_up(void); int main(void) { set_up(); }'
        record "out$flag" -m audit -- ./app
    done
    assert_jq out-zlazy.json '(.findings[] | select(.id == "lazy-binding") | .library | endswith("/libcalls.so")),
        any(.findings[]; .id == "lazy-binding"), ([.wait.shares[] | select(.phase == "binding").ns] | add > 10e6)'
    assert_jq out-Bsymbolic-functions.json 'all(.findings[]; .id != "lazy-binding")'
}

@test "sorting is not charged to the first library that is relocated" {
    GLIBC_TUNABLES=glibc.rtld.dynamic_sort=1 record out -m audit -- "$SAMPLES/dependency-sort"
    assert_jq out.json '([.wait.shares[] | select(.phase == "sort").ns] | add) as $sorting |
        $sorting > 5e6, all(.processes[0].libraries[]; (.relocate_ns // 0) < $sorting)'
}
