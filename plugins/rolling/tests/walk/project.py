"""The repository that is walked, and a reading of its tests that runs nothing.

A source file has lines of `key value`, and a test file lines of `name key wanted`, which `skip` may
follow. So a run is one shell that starts no process, and the oracle knows its result from the files
alone. A build is a copy of the source files.
"""

TAX, REFUND, FEE = "tax.conf", "refund.conf", "fee.conf"
TAX_TEST, REFUND_TEST, FEE_TEST = "tests/tax_test.sh", "tests/refund_test.sh", "tests/fee_test.sh"
LEVY, LEVY_TEST = "levy.js", "tests/levy_test.sh"  # a function, whose body is a setting
SOURCES = (TAX, REFUND, FEE, LEVY)
DOCUMENT = "README"
LOCK, GENERATED = "deps.lock", "routes.conf"  # the map lists only the second as generated
BUILD = "dist"
SECRET = ".env.local"  # which git does not ignore
IGNORED = (".env", "node_modules/a.js")  # today, though not when the fix was made
MAP_DRAFT = ".rolling/draft.txt"
BESIDE = ".rolling-kept"  # follows the name of a file, for another version of it
PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"

RUNNER = """[ $# -gt 0 ] || set -- tests/*_test.sh
code=0 cases=
for file; do
  [ -f "$file" ] && while read -r name key wanted mark _; do
    [ "$name" = '#' ] || [ -z "$wanted" ] && continue
    got= fault= source=$key.conf
    [ "$key" = levy ] && source=levy.js
    [ -f "$source" ] && while read -r word value _; do
      [ "$word" = "$key" ] && got=$value
    done <"$source"
    if [ "$mark" = skip ]; then
      fault='<skipped/>'
    elif [ "$got" != "$wanted" ]; then
      code=1 fault="<failure message='expected $wanted, got $got'/>"
    fi
    [ -z "$ROLLING_RECORDING" ] || {
      test='"file": "'$file'", "test": "'$file::$name'"'
      echo '{'$test', "part": "own", "function": ["'$source'", 1, "'$key'"]}'
      echo '{'$test', "seconds": 0.001}'
    } >>"$ROLLING_RECORDING/events.jsonl"
    cases="$cases<testcase classname='$file' name='$name'>$fault</testcase>"
  done <"$file"
done
echo "<testsuite>$cases</testsuite>" >"$ROLLING_REPORT"
echo "run $*" >"$WALK_PIPE.stop" && read -r _ <"$WALK_PIPE.go"
exit $code
"""

FIRST = {
    "check.sh": RUNNER,
    TAX: "tax 20\n",
    REFUND: "refund 5\n",
    FEE: "fee 0\n",
    "shop.conf": "shop open\n",
    TAX_TEST: "named shop open\n",
    REFUND_TEST: "whole refund 5\n",
    LEVY: "function levy() {\n  levy 7\n}\n",
    LEVY_TEST: "raised levy 7\n",
    LOCK: "resolved\n",
    GENERATED: "routes none\n",
    DOCUMENT: "A shop\n",
    "old/gone.txt": "old\n",
}
FIX = {TAX: "tax 21\n", TAX_TEST: FIRST[TAX_TEST] + "current tax 21\n"}
# With this on top, the fix cannot be undone today, and the exercise starts from just before it.
REWRITE = {TAX: "tax 21\nrounded up\n"}


def today(fix):
    return {
        "old/gone.txt": None,
        "today.txt": "new\n",
        ".gitignore": f".env\nnode_modules\n{BUILD}\n",
        ".rolling/map.md": "---\nname: Shop\ncommands:\n  test: sh check.sh\n"
        f"runners:\n  test: junit\ngenerated: [{GENERATED}]\n---\n"
        "## Regions\n- **core**: `tax.conf`\n## Suggested courses\n### All\n1. core, working\n",
        ".rolling/lessons/tax.md": "---\ntitle: Tax\nregion: core\ndepth: working\n---\n"
        "See `tax.conf`.\n## Rubric\nOne rate.\n",
        ".rolling/tasks/rate.md": f"---\nlesson: tax\nfix: {fix}\nheld: {TAX_TEST}\n"
        "held-verify: test\n---\n## Brief\nThe rate is out of date.\n",
        ".rolling/tasks/levy.md": f"---\nlesson: tax\nrebuild: {LEVY}#levy\nheld: {LEVY_TEST}\n"
        "held-verify: test\n---\n## Brief\nWrite it again.\n",
    }


def is_test(path):
    return path.endswith("_test.sh")


def is_beside(path):
    return BESIDE in path


def is_work(path):
    return path not in (*IGNORED, MAP_DRAFT, SECRET) and not is_beside(path)


def differing(files, others):
    return {path for path, _ in files.items() ^ others.items()}


def has_same_source(files, others):
    return all(files.get(path) == others.get(path) for path in SOURCES)


def source(key):
    return LEVY if key == "levy" else f"{key}.conf"


def setting(files, key):
    """Return the words after the key, on the line that counts: its value, then any remark."""
    rows = [line.split() for line in files.get(source(key), b"").decode().splitlines()]
    return next((row[1:] for row in reversed(rows) if row[:1] == [key]), [])


def with_setting(files, key, words):
    return with_line(files.get(source(key)), f"{key} {words}".encode(), key.encode())


def lines_of(text, key):
    return [line for line in (text or b"").splitlines() if line.split()[:1] == [key]]


def with_line(text, line, key=None):
    """Add a line at the end. With a key, it goes first instead and replaces that key's lines."""
    lines = (text or b"").splitlines()
    if key:
        replaced = lines_of(text, key)
        lines = [line, *(other for other in lines if other not in replaced)]
    else:
        lines.append(line)
    return b"\n".join(lines) + b"\n"


def results(files):
    """Return the result of each test on these files, by its path and name."""
    found = {}
    for path in filter(is_test, files):
        for line in files[path].decode().splitlines():
            row = line.split()
            if len(row) < 3 or row[0] == "#":
                continue
            if row[3:4] == ["skip"]:
                found[path, row[0]] = SKIPPED
            elif setting(files, row[1])[:1] == [row[2]]:
                found[path, row[0]] = PASSED
            else:
                found[path, row[0]] = FAILED
    return found


def tests(files, wanted):
    return {test for test, result in results(files).items() if result == wanted}
