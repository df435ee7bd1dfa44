"""The text of a function's wrong versions, and which functions are too dangerous to have them."""

import ast
import random
from pathlib import Path
from textwrap import dedent

import pytest

import rolling
from rolling import languages
from rolling.languages.wrong_versions import Defect, is_dangerous, of_function

PYTHON = '''\
class Check:
    def flip(self, status: str, pings) -> bool:
        """Record a new status."""
        assert status != ""
        if self.status == status:
            return False

        if len(pings) > 100:
            logger.warning("Many pings: %s", pings[:3])
        self.status = status  # the café is told later
        self.latest = pings[:10]

        # Nobody sees it until it is saved.
        self.save()

        return not self.is_paused and self.misses < 3
'''
TYPESCRIPT = """\
export async function close(poll: Poll, votes: Vote[]): Promise<number> {
  if (!poll.isOpen) {
    throw new Error(`Closed ${poll.at ? `at ${poll.at}` : "a < b"}`);
  }
  console.log(poll.id === 1);
  const counted = votes.filter((vote) => {
    return vote.kind === "yes";
  });
  const labels = {
    title: format(poll),
  };
  await store
    .polls()
    .update(poll.id, labels);
  poll.isOpen = false;
  return counted.length >= poll.quorum ? counted.length - 1 : 0;
}
"""
GO = """\
package shop

import (
	"log"
	"sort"
)

func (c *Cart) Add(count, most int) (total int, err error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	price, ok := c.price()
	if !ok {
		return -1, nil
	}
	if count > most {
		return most, nil
	}
	log.Printf("%v", count < 2)
	c.total += price
	sort.Ints(c.counts)
	return c.total, nil
}
"""
RUBY = """\
class Cart
  def add(item)
    raise ArgumentError, "no item" unless item.valid?

    Rails.logger.info("adding") if verbose?
    note = <<~TEXT.gsub("a", "b")
      Call us if count < 3
    TEXT
    @items << item
    recount if item.counted?
    if @items.size >= LIMIT
      close!
    end
    total(note)
  end
end
"""
SAMPLES = [
    ("check.py", PYTHON, "Check.flip"),
    ("poll.ts", TYPESCRIPT, "close"),
    ("cart.go", GO, "Cart.Add"),
    ("cart.rb", RUBY, "Cart.add"),
]


def by_description(path, text, symbol):
    return {version.description: version for version in of_function(path, text, symbol)}


def test_python_has_every_defect_and_none_in_logging_or_assertions():
    assert set(by_description(*SAMPLES[0])) == {
        "the body only returns `False`",
        "the body only returns `True`",
        "`if self.status == status: return False` is left out",
        "`self.status = status` is left out",
        "`self.latest = pings[:10]` is left out",
        "`self.save()` is left out",
        "the condition `self.status == status` is turned round",
        "the condition `not self.is_paused` is turned round",
        "the condition `self.misses < 3` is turned round",
        "the condition `not self.is_paused and self.misses < 3` has `or` for `and`",
        "`self.latest = pings[:10]` has `9` for `10`",
        "`return not self.is_paused and self.misses < 3` has `<=` for `<`",
    }


def test_typescript_has_every_defect_and_none_in_strings():
    last_line = "`return counted.length >= poll.quorum ? counted.length - 1 : 0`"
    assert set(by_description(*SAMPLES[1])) == {
        "the body only returns `0`",
        "the body only returns `1`",
        "`` if (!poll.isOpen) { throw new Error(`Closed ${poll.at ? `at ${poll.at}… `` is left out",
        "`await store.polls().update(poll.id, labels)` is left out",
        "`poll.isOpen = false` is left out",
        "the entry `title: format(poll)` is left out",
        "the condition `!poll.isOpen` is turned round",
        'the condition `vote.kind === "yes"` is turned round',
        "the condition `counted.length >= poll.quorum` is turned round",
        f"{last_line} has `>` for `>=`",
        f"{last_line} lacks its `- 1`",
    }


ENTRIES = """\
def page(request):
    rows = Check.objects.filter(
        request.query,
        owner=request.user,  # and nobody else
        tags=[
            "new",
            "old",
        ],
    )
    logger.info(
        "Listed",
        extra=rows,
    )
    return {
        "rows": list(rows),
    }
"""


def test_an_entry_with_its_own_line_is_left_out():
    versions = of_function("views.py", ENTRIES, "page")
    found = {each.description: each.text for each in versions if each.defect == Defect.ENTRY}
    lines = {
        "owner=request.user": "        owner=request.user,  # and nobody else\n",
        '"new"': '            "new",\n',
        '"rows": list(rows)': '        "rows": list(rows),\n',
    }
    assert found == {
        f"the entry `{entry}` is left out": ENTRIES.replace(line, "")
        for entry, line in lines.items()
    }


def test_ruby_has_every_defect_and_keeps_the_last_value():
    assert set(by_description(*SAMPLES[3])) == {
        "the body only returns `nil`",
        "the body only returns `item`",
        '`raise ArgumentError, "no item" unless item.valid?` is left out',
        "`@items << item` is left out",
        "`recount if item.counted?` is left out",
        "`if @items.size >= LIMIT close! end` is left out",
        "the condition `item.valid?` is turned round",
        "the condition `item.counted?` is turned round",
        "the condition `@items.size >= LIMIT` is turned round",
        "`if @items.size >= LIMIT` has `>` for `>=`",
    }


def test_go_keeps_the_only_use_of_a_variable_or_an_import():
    dropped = {
        version.description: version.is_natural
        for version in of_function(*SAMPLES[2])
        if version.defect == Defect.DROPPED
    }
    assert dropped == {
        "`if !ok { return -1, nil }` is left out": False,
        "`if count > most { return most, nil }` is left out": True,
        "`c.total += price` is left out": False,
        "`sort.Ints(c.counts)` is left out": False,
    }
    versions = by_description(*SAMPLES[2])
    assert (
        "\tif false { sort.Ints(c.counts) }\n" in versions["`sort.Ints(c.counts)` is left out"].text
    )
    assert "{\n\treturn 0, nil\n\tc.lock.Lock()" in versions["the body only returns `0, nil`"].text
    assert "the body only returns `-1, nil`" in versions


@pytest.mark.parametrize(
    ("sample", "description", "old", "new"),
    [
        (
            0,
            "`self.save()` is",
            "        # Nobody sees it until it is saved.\n        self.save()\n\n",
            "",
        ),
        (
            0,
            "`if self.status",
            "        if self.status == status:\n            return False\n\n",
            "\n",
        ),
        (0, "`not self.is_paused` is", "not self.is_paused", "self.is_paused"),
        (0, "`self.misses < 3` is", "misses < 3", "misses >= 3"),
        (1, "`await store", "  await store\n    .polls()\n    .update(poll.id, labels);\n", ""),
        (1, "`vote.kind", '=== "yes"', '!== "yes"'),
        (3, "`raise", '    raise ArgumentError, "no item" unless item.valid?\n\n', ""),
        (3, "`item.valid?` is", "unless item.valid?", "if item.valid?"),
        (3, "`item.counted?` is", "recount if", "recount unless"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_natural_version_leaves_no_trace(sample, description, old, new, newline):
    path, text, symbol = SAMPLES[sample]
    versions = of_function(path, text.replace("\n", newline), symbol)
    (version,) = [each for each in versions if description in each.description]
    assert version.text == text.replace(old, new).replace("\n", newline)
    assert version.is_natural


def test_the_line_is_that_of_the_statement_and_not_of_its_comment():
    assert by_description(*SAMPLES[0])["`self.save()` is left out"].line == 14


def test_a_lone_pass_is_not_natural():
    text = "def fill(rows, out):\n    for row in rows:\n        out.append(row)\n"
    version = by_description("a.py", text, "fill")["`out.append(row)` is left out"]
    assert version.text == text.replace("out.append(row)", "pass")
    assert not version.is_natural


def test_the_first_few_are_spread_over_the_function():
    empty, constant, *rest = of_function(*SAMPLES[0])
    assert (empty.defect, constant.defect) == (Defect.EMPTY, Defect.CONSTANT)
    assert rest[0].description == "`self.status = status` is left out"
    assert len({version.line for version in rest[:5]}) == 5
    assert {version.defect for version in rest[:5]} >= {Defect.DROPPED, Defect.TURNED}


@pytest.mark.parametrize(
    ("path", "text", "bodies"),
    [
        ("a.py", "def f(a: str) -> str:\n    return a.strip()\n", ['return ""', "return a"]),
        ("a.py", "def f(a):\n    return True\n", ["return False"]),
        ("a.py", "def f():\n    pass\n", []),
        ("a.py", "def f(a):\n    yield a\n", ["return; yield"]),
        ("a.py", "def f(a):\n    def g():\n        return 7\n    a(g)\n", ["pass"]),
        ("a.js", "function f() {\n  return [g()];\n}\n", ["return [];"]),
        (
            "a.ts",
            "function f(): Promise<void> {\n  return g();\n}\n",
            ["return Promise.resolve();"],
        ),
        ("a.rs", "fn f() -> Result<bool, E> {\n    g()\n}\n", ["Ok(false)", "Ok(true)"]),
        ("a.php", "<?php\nfunction f(): array {\n    return g();\n}\n", ["return [];"]),
        ("A.java", "static Long f() {\n    return g();\n}\n", ["return 0L;", "return 1L;"]),
        ("a.kt", "fun f(): List<Int> {\n    return g()\n}\n", ["return emptyList();"]),
        ("a.c", "static struct cart f(void) {\n    return g();\n}\n", ["return (struct cart){0};"]),
        ("a.go", "func f() (Cart, error) {\n\treturn g()\n}\n", ["return *new(Cart), nil"]),
    ],
)
def test_a_lazy_body_fits_the_type_of_the_result(path, text, bodies):
    found = []
    for version in of_function(path, text, "f"):
        if version.defect in (Defect.EMPTY, Defect.CONSTANT):
            found.append(version.text.splitlines()[version.line - 1].strip())
    assert found == bodies


def test_syntax_that_cannot_be_parsed_matters_only_inside_the_function():
    text = (
        "def new(a):\n    a.save()\n    return a ?? 1\n\ndef old(a):\n    a.save()\n    a.n = 1\n"
    )
    assert {each.defect for each in of_function("a.py", text, "new")} == {"empty", "constant"}
    assert {each.defect for each in of_function("a.py", text, "old")} == {"empty", "dropped"}


def test_an_unknown_symbol_has_no_versions():
    assert of_function("check.py", PYTHON, "Check.missing") == []


@pytest.mark.parametrize(
    ("path", "imports", "statement", "expected"),
    [
        ("a.py", "", "rows.filter(old=True).delete()", True),
        ("a.py", "", "pool.map(os.remove, rows)", True),
        ("a.py", "", 'cursor.execute("delete from pings")', True),
        ("a.py", "", "send_mail(rows)", True),
        ("a.py", "from subprocess import run as start", "start(rows)", True),
        ("a.py", "import requests", "self.session.get(rows)", True),
        ("a.py", "import requests", "rows.get(1)", False),
        ("a.py", "", 'rows.removeprefix("send(")  # and delete()', False),
        ("a.ts", "", "await prisma.poll.deleteMany(rows)", True),
        ("a.ts", "", "await fetch(rows)", True),
        ("a.ts", 'import { get } from "node:https";', "get(rows)", True),
        ("a.ts", 'import { get } from "lodash";', "get(rows)", False),
        ("a.go", "", 'exec.Command("ls").Run()', True),
        ("a.go", 'import "net/http"', "ctx.JSON(http.StatusOK, rows)", False),
        ("a.rb", "", "rows.each(&:destroy)", True),
        ("a.rb", "", "`ls`", True),
        ("a.rb", "", "rows.fetch(:delete)", False),
    ],
)
def test_danger_is_judged_by_calls_and_imports(path, imports, statement, expected):
    layouts = {
        "a.py": "def f(rows):\n    BODY\n",
        "a.ts": "async function f(rows) {\n  BODY;\n}\n",
        "a.go": "func f(rows []int) {\n\tBODY\n}\n",
        "a.rb": "def f(rows)\n  BODY\nend\n",
    }
    text = imports + "\n" + layouts[path].replace("BODY", statement)
    assert is_dangerous(path, text, "f") is expected


def test_nothing_is_dropped_turned_or_moved_in_a_dangerous_function():
    text = dedent("""\
        def tidy(folder, age):
            folder.seen = True
            if age > 30:
                shutil.rmtree(folder)
    """)
    assert [version.defect for version in of_function("a.py", text, "tidy")] == [Defect.EMPTY]


@pytest.mark.lengthy
def test_every_version_of_our_own_functions_compiles_and_differs():
    chance = random.Random(27)
    small_files = [
        path
        for path in sorted(Path(rolling.__file__).parent.rglob("*.py"))
        if path.stat().st_size < 5000
    ]
    defects = set()
    for path in chance.sample(small_files, 30):
        text = path.read_text(encoding="utf-8")
        tree = ast.dump(ast.parse(text))
        for function in languages.of(path.name).functions(text):
            for version in of_function(path.name, text, function.symbol):
                wrong_tree = ast.parse(version.text)
                compile(wrong_tree, path.name, "exec")
                assert ast.dump(wrong_tree) != tree, (path, version.description)
                defects.add(version.defect)
    assert defects == set(Defect)
