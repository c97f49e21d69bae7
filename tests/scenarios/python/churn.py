"""Makes, calls and frees functions without end, among strings of other text.

Round R has the functions r{R}_0 to r{R}_N, each called by the one before it: directly, through C
or as a generator. Their frames differ in size from round to round.
"""

import random

CALLS = ("{next}()", "list(map({next}, [0]))", "sorted([0], key={next})")


def source(number, chance):
    depth = chance.randrange(2, 12)
    lines = []
    call = "sum(range(20))"
    for level in reversed(range(depth)):
        names = "=".join(f"v{i}" for i in range(chance.randrange(1, 30)))
        is_generator = level and chance.random() < 0.2
        lines += [f"def r{number}_{level}(x=0):", f" {names}=0", f" {call}", f" {call if level % 4 == 0 else 0}"]
        lines += [" yield"] if is_generator else []
        call = ("list({next}())" if is_generator else chance.choice(CALLS)).format(next=f"r{number}_{level}")
    return "\n".join(lines)


def work(number, chance):
    names = {}
    exec(source(number, chance), names)
    function = names[f"r{number}_0"]
    for _ in range(chance.choice((1, 100))):
        function()
    names.clear()


def main():
    chance = random.Random(1)
    print(flush=True)
    for number in range(10**9):
        work(number, chance)
        list(map("secret{}".format, range(100)))


main()
