# Builds tiny ELF files in the test's own folder, and inspects them.
# shellcheck shell=bash disable=SC2154 # helpers.bash sets the variables

setup() {
    cd "$BATS_TEST_TMPDIR" && cd -P . || return
    unset LD_LIBRARY_PATH LD_PRELOAD LD_BIND_NOW CUDA_MODULE_LOADING CUDA_CACHE_DISABLE
}

# library PATH [CC_ARGUMENT]...: its soname is its name, and SOURCE its code.
library() {
    local path=$1
    shift
    mkdir -p "$(dirname "$path")"
    "${CC:-cc}" -shared -fPIC -o "$path" "-Wl,-soname,${path##*/}" -Wl,--no-as-needed \
        -x c - -x none "$@" <<<"${SOURCE:-int marker;}"
}

# program PATH [CC_ARGUMENT]...
program() {
    local path=$1
    shift
    mkdir -p "$(dirname "$path")"
    "${CC:-cc}" -o "$path" -Wl,--no-as-needed,--unresolved-symbols=ignore-in-shared-libs \
        -x c - -x none "$@" <<<"${SOURCE:-int main(void) { return 0; \}}" 2> >(grep -v 'not found (try' >&2)
}

rpath() {
    echo "-Wl,--disable-new-dtags,-rpath,$1"
}

runpath() {
    echo "-Wl,--enable-new-dtags,-rpath,$1"
}

# inspect ARGUMENT...: leaves the JSON in $output.
inspect() {
    capture "$FIRSTCALL" inspect --format json "$@"
    assert_status 0
}

# assert_library NAME FILTER: the filter holds for the library that was asked for by that name.
assert_library() {
    assert_jq "$output" ".libraries[] | select(.name == \$name) | $2" --arg name "$1" --arg here "$PWD"
}

# assert_findings ID...: exactly these, in this order.
assert_findings() {
    assert_equal "$("$JQ" -r '[.findings[].id] | join(" ")' <<<"$output")" "$*"
}
