"""The repository that is walked, and a reading of its tests that runs nothing.

A source file has lines of `key value`, and a test file lines of `name key wanted`. So a run is one
shell that starts no process, and the oracle knows its result from the files alone.
"""

TAX, REFUND, FEE = "tax.conf", "refund.conf", "fee.conf"
TAX_TEST, FEE_TEST = "tests/tax_test.sh", "tests/fee_test.sh"
LEVY, LEVY_TEST = "levy.js", "tests/levy_test.sh"  # a function, whose body is a setting
LOCK = "deps.lock"
IGNORED = (".env", "node_modules/a.js")  # today, though not when the fix was made
MAP_DRAFT = ".rolling/draft.txt"

RUNNER = """[ $# -gt 0 ] || set -- tests/*_test.sh
code=0 cases=
for file; do
  [ -f "$file" ] && while read -r name key wanted _; do
    [ "$name" = '#' ] || [ -z "$wanted" ] && continue
    got= fault= source=$key.conf
    [ "$key" = levy ] && source=levy.js
    [ -f "$source" ] && while read -r word value _; do
      [ "$word" = "$key" ] && got=$value
    done <"$source"
    [ "$got" = "$wanted" ] || code=1 fault="<failure message='expected $wanted, got $got'/>"
    cases="$cases<testcase classname='$file' name='$name'>$fault</testcase>"
  done <"$file"
done
echo "<testsuite>$cases</testsuite>" >"$ROLLING_REPORT"
. "$HOME/during.sh"
exit $code
"""

FIRST = {
    "check.sh": RUNNER,
    TAX: "tax 20\n",
    REFUND: "refund 5\n",
    FEE: "fee 0\n",
    "shop.conf": "shop open\n",
    TAX_TEST: "named shop open\n",
    "tests/refund_test.sh": "whole refund 5\n",
    LEVY: "function levy() {\n  levy 7\n}\n",
    LEVY_TEST: "raised levy 7\n",
    LOCK: "resolved\n",
    "README": "A shop\n",
    "old/gone.txt": "old\n",
}
FIX = {TAX: "tax 21\n", TAX_TEST: FIRST[TAX_TEST] + "current tax 21\n"}
# With this on top, the fix cannot be undone today, and the exercise starts from just before it.
REWRITE = {TAX: "tax 21\nrounded up\n"}


def today(fix):
    return {
        "old/gone.txt": None,
        "today.txt": "new\n",
        ".gitignore": ".env\nnode_modules\n",
        ".rolling/map.md": "---\nname: Shop\ncommands:\n  test: sh check.sh\n"
        "runners:\n  test: junit\n---\n"
        "## Regions\n- **core**: `tax.conf`\n## Suggested courses\n### All\n1. core, working\n",
        ".rolling/lessons/tax.md": "---\ntitle: Tax\nregion: core\ndepth: working\n---\n"
        "See `tax.conf`.\n## Rubric\nOne rate.\n",
        ".rolling/tasks/rate.md": f"---\nlesson: tax\nfix: {fix}\nheld: {TAX_TEST}\n"
        "held-verify: test\n---\n## Brief\nThe rate is out of date.\n",
        ".rolling/tasks/levy.md": f"---\nlesson: tax\nrebuild: {LEVY}#levy\nheld: {LEVY_TEST}\n"
        "held-verify: test\n---\n## Brief\nWrite it again.\n",
    }


def source(key):
    return LEVY if key == "levy" else f"{key}.conf"


def setting(files, key):
    """The words after the key, on the line that counts: its value, then any remark."""
    rows = [line.split() for line in files.get(source(key), b"").decode().splitlines()]
    return next((row[1:] for row in reversed(rows) if row[:1] == [key]), [])


def with_setting(files, key, words):
    lines = files.get(source(key), b"").decode().splitlines(keepends=True)
    rest = [line for line in lines if line.split()[:1] != [key]]
    return "".join([f"{key} {words}\n", *rest]).encode()


def failing(files):
    """Each test that fails on these files, as its path and name."""
    rows = (
        (path, line.split())
        for path, text in files.items()
        if path.endswith("_test.sh")
        for line in text.decode().splitlines()
    )
    return {
        (path, row[0])
        for path, row in rows
        if len(row) > 2 and row[0] != "#" and setting(files, row[1])[:1] != [row[2]]
    }
