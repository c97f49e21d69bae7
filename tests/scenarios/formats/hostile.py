"""hostile.py markdown|csv FIRSTCALL FILE FOLDER

Inspects copies of FILE under names that are full of markup, and checks that a real parser reads each
name back as text. The names are a fixed list and seeded mixtures of its pieces.
"""
import csv
import io
import os
import random
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

PIECES = [
    "*a*", "**b**", "_c_", "__d", "`e`", "``", "```", "[f](g)", "![h](i)", "[^1]", "<b>", "<!--", "<1",
    "&amp;", "|", "\\|", "\\", "~j~", "~~k~~", "~1", "~+1", "#12", "# l", "@all", "m@example.org", ":smile:",
    "www.example.org", "$n$", "- o", "1. p", "2)", "> q", "=1+1", "+r", "-s", ";=t", '"', "'", ",", "(",
    ")", " ", "\n", "\t", "\u202e", "é", "---", "===",
]
MARKDOWN_NODES = {
    "document", "paragraph", "heading", "text", "code", "strong", "list", "item", "table",
    "table_header", "table_row", "table_cell",
}


def names():
    generator = random.Random(1)
    mixtures = ["".join(generator.choices(PIECES, k=generator.randint(2, 6))) for _ in range(100)]
    return [name for name in PIECES + mixtures if name.strip(" ")]


def printable(name):
    return re.sub("[\n\t\u202e]", lambda m: "".join(f"\\x{b:02x}" for b in m[0].encode()), name)


def check_markdown(name, output):
    extensions = "-e table -e autolink -e strikethrough -e footnotes".split()
    tree = ElementTree.fromstring(subprocess.run(
        ["cmark-gfm", "--to", "xml", *extensions], input=output, stdout=subprocess.PIPE, check=True).stdout)
    for node in tree.iter():
        node.tag = node.tag.split("}")[1]
        assert node.tag in MARKDOWN_NODES, f"became {node.tag}"
    assert len(tree.findall(".//strong")) == 1, "emphasis"
    for node in tree.iter("text"):
        assert not re.search(r"[@#$]|:\w+:", node.text or ""), "a ticket system would act on it"

    def words(node):
        return "".join(part.text or "" for part in node.iter() if part.tag in ("text", "code")).split()

    wanted = printable(name).split()
    assert words(tree.find(".//strong"))[:len(wanted)] == wanted, "the lead changed it"
    row = tree.findall("table")[-1].find("table_row")
    assert words(row[0]) == wanted, "the table changed it"
    assert re.fullmatch(r"[\d.]+ k?B", " ".join(words(row[1]))), "it spilled into the next cell"


def check_csv(name, output):
    text = output.decode()
    rows = list(csv.reader(io.StringIO(text), strict=True))
    assert {len(row) for row in rows} == {len(rows[0])}, "not rectangular"
    assert len(rows) == text.count("\n"), "a row takes more than a line"
    cell = dict(zip(rows[0], rows[1]))["library"]
    guarded = re.sub(r"""(^|;)(?=[ "]*[-=+@])""", r"\1'", printable(name))
    assert cell == guarded, f"read back as {cell!r}"
    for delimiter in ",;":
        for row in csv.reader(io.StringIO(text), delimiter=delimiter):
            assert not any(re.match(r" *[-=+@]", cell) for cell in row), "a formula"


def main(form, firstcall, file, folder):
    os.chdir(folder)
    for name in names():
        shutil.copy(file, name)
        output = subprocess.check_output([firstcall, "inspect", "--details", "--format", form, "--", name])
        try:
            {"markdown": check_markdown, "csv": check_csv}[form](name, output)
        except AssertionError as problem:
            sys.exit(f"{name!r}: {problem}\n{output.decode()}")


main(*sys.argv[1:])
