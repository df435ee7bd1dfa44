"""A new name is given to the learner whole, as its language spells it."""

import pytest
from projects import PROJECTS

from rolling import languages
from rolling.exercises.proving.names import Names
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.results import Failure, FailureKind, explained

# The source file, its text at the start, what the fix adds, the held test, what the runner then
# says at the start, and the names to give.
CASES = {
    "ruby predicate": (
        "fee.rb", "def waived; end\n", "def waived?; end\n", "assert fee.waived?",
        "undefined method `waived?' for #<Fee>", {"waived?"},
    ),
    "ruby bang": (
        "fee.rb", "", "def waive!; end\n", "fee.waive! if a!=b",
        "undefined method 'waive!' for an instance of Fee", {"waive!"},
    ),
    "ruby matchers": (
        "fee.rb", "", "def waived?; end\ndef has_cap?; end\n", "to be_waived.and have_cap",
        "", {"waived?", "has_cap?"},
    ),
    "ruby setter": (
        "fee.rb", "attr_reader :rate\n", "def rate=(n); end\n", "fee.rate = 2",
        "undefined method `rate=' for #<Fee>", {"rate="},
    ),
    "ruby attribute": (
        "fee.rb", "", "attr_writer :rate\n", "fee.rate = 2",
        "undefined method `rate=' for #<Fee>", {"rate="},
    ),
    "ruby operators": (
        "fee.rb", "x = 1 + 1\n", "def +(o); end\ndef /(o); end\ndef [](n); end\n", "(a / b + c)[0]",
        "undefined method `/' for #<Fee>", {"+", "/", "[]"},
    ),
    "ruby sum with nil": ("fee.rb", "", "a + 1\n", "1 + 1", "undefined method `+' for nil", set()),
    "python letters": (
        "fee.py", "", "def größe(höhe=1): ...\ndef मूल्य(): ...\n", "größe(höhe=2), मूल्य()",
        "NameError: name 'größe' is not defined", {"größe", "höhe", "मूल्य"},
    ),
    "javascript dollar": (
        "fee.js", "", "export function $fee() {}\n", "$fee()",
        "TypeError: $fee is not a function", {"$fee"},
    ),
    "javascript private": (
        "fee.js", "#rate = 1;\n", "rate() {\n}\n#cap = 2;\n", "fee.rate({ cap: 1 })", "", {"rate"},
    ),
    "go letters": (
        "fee.go", "", "func Größe() {}\n", "Größe()",
        "./fee_test.go:3:2: undefined: Größe", {"Größe"},
    ),
    "rust raw": (
        "fee.rs", "type A = u8;\n", "pub fn r#type() {}\n", "r#type()",
        "error[E0425]: cannot find function `r#type` in this scope", {"r#type"},
    ),
    "rust macro": (
        "fee.rs", "", "macro_rules! levy { () => {} }\n", "use shop::levy; levy!()",
        "error[E0432]: unresolved import `shop::levy`", {"levy!"},
    ),
    "php property": (
        "fee.php", "function rate() {}\n", "public $rate;\n", "$fee->rate; $fee->rate()",
        "Undefined property: Fee::$rate", {"$rate"},
    ),
    "php parameter": ("fee.php", "", "function ($cap) {};\n", "$f(cap: 1)", "", {"$cap"}),
    "java dollar": (
        "Fee.java", "", "int fee$2() { }\n", "fee$2()",
        "A.java:1: error: cannot find symbol\n  symbol:   method fee$2()", {"fee$2"},
    ),
    "c++ operator": (
        "fee.cc", "", "Fee operator+(Fee a, Fee b) { }\n", "a + b",
        "a.cc:1:3: error: no match for 'operator+' (operand types are 'Fee' and 'Fee')",
        {"operator+"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_name_is_given_whole(clone, case):
    path, old, added, test, message, expected = CASES[case]
    held = f"tests/{path}"
    parent = clone.commit("Start", {path: f"\n{old}"})
    red = clone.commit("Test", {held: test})
    green = clone.commit("Fix", {path: f"\n{old}{added}"})
    repo = Codebase(Repo.find(clone.root))
    names = Names(repo, Start(parent, red, green, trees.entries(repo, red, [held])))
    failure = Failure(FailureKind.BEHAVIOUR, message)
    behind = names.missing_in(explained(failure, [languages.of(path).signs], in_test=False))
    assert names.needed() | behind == expected
    assert bool(behind) == bool(message and expected)


@pytest.mark.toolchain
def test_a_ruby_predicate_reaches_the_brief(clone):
    project = PROJECTS["minitest"].create(clone)
    files = {
        ".rolling/map.md": f"---\nname: Tax\ncommands:\n  test: {project.shell}\n---\n"
        "## Regions\n- **core**: it\n",
        ".rolling/lessons/tax.md": "---\ntitle: Tax\nregion: core\ndepth: working\n---\n"
        f"See `{project.source}`.\n## Rubric\nIt waives.\n",
    }
    clone.commit("Start", files)
    code = project.code.replace("Tax\n", "Tax\n  def self.waived?\n    true\n  end\n\n")
    case = "\n  def test_waived\n    assert Tax.waived?\n  end\nend\n"
    test = clone.read(project.test).removesuffix("end\n") + case
    fix = clone.commit("Waive the tax", {project.source: code, project.test: test})
    clone.rolling("open", "tax")
    assert clone.data("begin", "--fix", fix)["names"] == ["waived?"]
