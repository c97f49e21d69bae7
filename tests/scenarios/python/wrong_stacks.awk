# Prints the stacks, as tests/frames read them, that have what churn.py cannot have had then: a name
# that is not its own, a loop, or a function of a round that was over. The last line counts the
# reads that were kept, those within a round, and those that skip a level or lack their root.
# The reader gives only the outer frames where it doubts a call, so a stack may end early.
function is_sound(    i, round, skips) {
    if ($0 ~ /secret|trampoline/ || NF > 20 || ($1 == "<module>" && NF > 1 && $2 != "main"))
        return 0
    if ($1 != "<module>") {
        skipping++
        return $0 ~ /^((main|work|source[^ ]*|r[0-9]+_[0-9]+|Random\.[a-z_]+) )+$/
    }
    if ($0 !~ / r[0-9]/)
        return 1
    round = substr($4, 2) + 0
    for (i = 4; i <= NF; i++) {
        if ($i !~ "^r" round "_[0-9]+$" || round < latest)
            return 0
        skips = skips || $i != "r" round "_" (i - 4)
    }
    latest = round
    deep++
    skipping += skips
    return 1
}
NF && $1 != "dropped" {
    kept++
    if (!is_sound())
        print
}
END { print kept + 0, deep + 0, skipping + 0 }
