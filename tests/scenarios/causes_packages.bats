#!/usr/bin/env bats
# The known causes that need packages from PyPI or conda-forge.
# bats file_tags=slow,unsanitized
load helpers
load findings
load causes

setup_file() {
    PACKAGES=$("$ROOT/scripts/fetch" pypi huggingface_hub==2.8.0 matplotlib==3.11.2)
    UNSTRIPPED=$("$ROOT/scripts/fetch" conda python=3.12)
    export PACKAGES UNSTRIPPED
}

@test "a hub that does not answer: the offline line is given only for files that are cached" {
    serve 30
    local model=hub/models--lab--net commit=1111111111111111111111111111111111111111
    export HF_HOME=$PWD HF_ENDPOINT=http://127.0.0.1:$PORT HF_HUB_ETAG_TIMEOUT=1 no_proxy=127.0.0.1 NO_PROXY=127.0.0.1
    printf '%s\n' 'from huggingface_hub import hf_hub_download' 'hf_hub_download("lab/net", "config.json")' >load.py
    capture "$FIRSTCALL" run -q -o absent -- timeout 4 "$PACKAGES/bin/python" load.py
    "$FIRSTCALL" report -f json -o out.json absent
    assert_jq "$(findings_in out.json)" 'all(.command // "" | contains("HF_HUB_OFFLINE") | not)'
    mkdir -p $model/{refs,snapshots/$commit}
    printf %s $commit >$model/refs/main
    echo '{}' >$model/snapshots/$commit/config.json
    record out -- "$PACKAGES/bin/python" load.py
    cause out.json hub-out-of-reach "$(says "127.0.0.1:$PORT.*line 2 of load.py"), $(begins 'HF_HUB_OFFLINE=1 ')"
    paste_line hub-out-of-reach
}

@test "Matplotlib's font list is rebuilt in every run, until the line gives it a directory" {
    mkdir -p data/fonts
    cp "$PACKAGES"/lib/python*/site-packages/matplotlib/mpl-data/fonts/ttf/DejaVuSansMono.ttf one.ttf
    "$PYTHON" -c 'import os; [os.link("one.ttf", f"data/fonts/{n}.ttf") for n in range(1000)]'
    export XDG_DATA_HOME=$PWD/data MPLCONFIGDIR=/dev/null/config
    record out -- "$PACKAGES/bin/python" -c 'import matplotlib.font_manager' 2>/dev/null
    cause out.json matplotlib-fonts "$(begins MPLCONFIGDIR=)"
    paste_line matplotlib-fonts
}

@test "the garbage collector under a load is named, and gc.disable ends it" {
    cat >program.py <<'PYTHON'
import gc, os, sys
def load_index(): return [[[i], {"k": [i]}] for i in range(400000)]
if sys.argv[1:]: gc.disable()
index = load_index()
os._exit(0)
PYTHON
    record out --until exit -- "$UNSTRIPPED/bin/python" program.py
    cause out.json python-gc "$(says load_index), $(advises gc.disable)"
    record out --until exit -- "$UNSTRIPPED/bin/python" program.py cured
    no_cause out.json python-gc
}
