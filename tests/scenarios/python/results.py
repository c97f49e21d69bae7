"""results.py FILE KNOWN TEST...: runs modules of CPython's test suite, and writes each case's result.

It leaves out the cases that have passed according to KNOWN, an earlier FILE.
"""

import sys
import unittest
from pathlib import Path


class Results(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.started = []

    def startTest(self, test):  # noqa: N802
        super().startTest(test)
        self.started.append(test.id())


def without(suite, names):
    return unittest.TestSuite(
        without(test, names) if isinstance(test, unittest.TestSuite) else test
        for test in suite
        if isinstance(test, unittest.TestSuite) or test.id() not in names
    )


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    known = [line.rpartition(" ") for line in Path(sys.argv[2]).read_text().splitlines()]
    # A result such as "tearDownClass (test.a.B) errors" is for the whole class.
    classes = tuple(name.partition("(")[2].rstrip(")") + "." for name, _, _ in known if "(" in name)
    passed = {name for name, _, outcome in known if outcome == "passed" and not name.startswith(classes)}
    results = Results()
    for name in sys.argv[3:]:
        without(unittest.defaultTestLoader.loadTestsFromName(f"test.{name}"), passed).run(results)
    outcomes = dict.fromkeys(results.started, "passed")
    for kind in ("skipped", "failures", "errors"):
        # The result of a subtest counts for its whole case.
        outcomes.update((getattr(test, "test_case", test).id(), kind) for test, _ in getattr(results, kind))
    output.write_text("".join(f"{name} {outcome}\n" for name, outcome in sorted(outcomes.items())))
