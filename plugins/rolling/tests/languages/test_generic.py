import re

import pytest
from support import PLUGIN, PROJECT

from rolling import languages
from rolling.languages.results import Command, Failure, FailureKind, explained
from rolling.languages.running import run

JUNIT = """<?xml version="1.0"?><testsuite><testcase classname="Tax" name="{}"/>
<testcase classname="Tax" name="bad"><failure message="expected 8"/></testcase>
<testcase classname="Tax" name="off"><skipped/></testcase></testsuite>"""


@pytest.mark.parametrize(
    "shell",
    [
        'cat next > "$ROLLING_REPORT"',
        'mv next "$ROLLING_REPORT"',
        "cp next build/reports/new.xml",
    ],
)
def test_junit_reads_what_the_run_wrote_and_nothing_stale(clone, shell):
    clone.write({"next": JUNIT.format("fresh"), "build/reports/old.xml": JUNIT.format("stale")})
    result = run(clone.root, Command(shell, "junit"), [], 60)
    assert (result.passed, list(result.failed)) == (["Tax::fresh"], ["Tax::bad"])
    assert not run(clone.root, Command("echo up to date", "junit"), [], 60).named


@pytest.mark.parametrize(
    ("extra", "read"),
    [
        ("<system-out>&#27;[1mready&#x1B;[0m &#0;\x07\x00&#xD800;</system-out>", True),
        ('<system-out><![CDATA[<?xml version="1.0"?><a/>]]></system-out>', True),
        ("<system-out>a & b", False),
    ],
)
def test_a_junit_report_is_read_whatever_it_quotes_or_is_said_to_be_unreadable(clone, extra, read):
    clone.write({"next": JUNIT.format("good").replace("</testsuite>", extra + "</testsuite>")})
    result = run(clone.root, Command('cat next > "$ROLLING_REPORT"', "junit"), [], 60)
    assert (result.passed, result.skipped) == (["Tax::good"] * read, ["Tax::off"] * read)
    assert [error.kind for error in result.errors] == ["environment"] * (not read)


def test_a_check_that_is_no_runner_has_only_its_exit_code(clone):
    result = run(clone.root, Command("echo untidy; false"), ["a b"], 60)
    assert (result.code, result.named, result.errors) == (1, False, [])
    assert (result.line, result.output) == ("echo untidy; false 'a b'", "untidy\n")


def test_an_unknown_language_is_not_cut_by_anothers_rules():
    text = 'it("adds") {\n}\n'
    assert languages.of("a_spec.lua").without("a_spec.lua", text, ["a_spec.lua > adds"]) == text


@pytest.mark.parametrize(
    ("path", "before", "definition", "after"),
    [
        ("a.ex", "class Shop\n  ", "def tax(n) do\n    n # )\n  end", "\nend\n"),
        ("A.java", "class Shop {\n  ", "@Override\n  public int tax(int n) {\n  }", "\n}\n"),
        ("a.c", "", "static char *tax(int n)\n{\n  if (n) {\n  }\n}", "\nint other;\n"),
    ],
)
def test_definitions_are_found_by_what_most_languages_share(path, before, definition, after):
    text = before + definition + after
    found = [one for one in languages.of(path).definitions(text) if one.name != "Shop"]
    assert [(one.name, text[one.start : one.end]) for one in found] == [("tax", definition)]


def test_the_manual_lists_every_variable_that_a_run_is_given():
    names = {*languages.TOOLCHAIN.unattended, *languages.TOOLCHAIN.offline}
    for file in (PLUGIN / "lib/rolling/languages").glob("*.py"):
        names.update(re.findall(r'request\.(?:env\[|extend\()"(\w+)"', file.read_text()))
    listed = re.findall(r"`(\w+)`", (PROJECT / "docs/runners.md").read_text())
    assert {name for name in names if not name.startswith("ROLLING_")} <= set(listed)


def test_any_command_runs_unattended_and_offline_but_not_as_a_pipeline(clone, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    result = run(clone.root, Command('printf "${CI-unset} $UV_NO_SYNC $GOPROXY"'), [], 60)
    assert result.output == "unset 1 off"


@pytest.mark.parametrize(
    ("path", "text", "message", "name"),
    [
        ("a.py", "def NAME():\n    return 1\n", "cannot import name 'NAME'", "कीमत"),
        ("a.js", "function NAME() {\n  return 1;\n}\n", "a.NAME is not a function", "$prix_é"),
        ("a.js", "function NAME() {\n  return 1;\n}\n", "NAME is not defined", "कीमत$"),
        (
            "a.ts",
            "class A {\n  NAME() {\n    f();\n  }\n}\n",
            "Property 'NAME' does not exist",
            "#n",
        ),
        ("a.go", "func NAME() {\n\tf()\n}\n", "a.go:1:2: undefined: NAME", "Größe"),
    ],
)
def test_a_name_is_read_whole(path, text, message, name):
    language = languages.of(path)
    assert [one.name for one in language.functions(text.replace("NAME", name))] == [name]
    failure = Failure(FailureKind.BEHAVIOUR, message.replace("NAME", name))
    assert explained(failure, [language.signs], in_test=True).names == [name]
