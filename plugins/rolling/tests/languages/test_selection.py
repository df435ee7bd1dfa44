"""What a file is, and which command runs it."""

import pytest
from projects import package

from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.languages.running import detect, select

KINDS = {
    "test": "tests/test_a.py app/tests.py a_test.go tests/a.rs src/a/tests.rs app/[id]/a.test.tsx"
    " src/__tests__/a.js test/a.js src/test/java/TaxTest.java spec/a_spec.rb"
    " tests/test_utils/test_a.py test/res.send.js"
    " test/acceptance/auth.js tests/unit/a-test.js",
    "support": "conftest.py tests/util.py a/testdata/a_test.go tests/fixtures/package.json"
    " tests/common/mod.rs a/__snapshots__/a.test.ts.snap test/helpers.js apps/web/src/test/setup.ts"
    " apps/web/src/test/empty-module.ts tests/__init__.py test-utils/a.ts test/a.d.ts"
    " shop/test/helpers.py test/support/env.js",
    "doc": "README CHANGES.rst docs/conf.py examples/a.md",
    "dependencies": "apps/web/package.json uv.lock go.sum requirements-dev.txt pnpm-lock.yaml"
    " Gemfile pom.xml requirements/a.in setup.py packages/a/setup.py",
    "schema": "prisma/models/a.prisma shop/migrations/0001.py",
    "config": ".rolling/map.md .github/workflows/ci.yml .gitignore tsconfig.json",
    "source": "src/click/testing.py latest.py contest.go src/history.py src/spec/a.ts Latest.java"
    " homeassistant/setup.py django/test/client.py src/ab-test.ts",
}


@pytest.mark.parametrize("expected", KINDS)
def test_kinds(expected, tmp_path):
    kinds = FileKinds(tmp_path)
    assert [path for path in KINDS[expected].split() if kinds.of(path) != expected] == []


@pytest.fixture
def root(clone):
    clone.write(
        {
            "package.json": package("turbo test"),
            "apps/web/package.json": package("vitest run", name="@shop/web"),
            "apps/old/package.json": package("jest && tsc", name="old"),
            "apps/bad/package.json": "[",
            "Makefile": "check: lint unit\nlint:\n\truff .\nunit:\n\tgo test \\\n\t  ./...\n",
            "pkg/tests/__init__.py": "",
            "bin/test": '#!/bin/sh\ncd "$(dirname "$0")/.."\nwhich jest\nbin/test\npytest "$@"\n',
            "bin/either.sh": 'case "$1" in unit) pytest ;; esac\n',
            "tox.ini": "[testenv]\ncommands =\n pytest {posargs}\n[testenv:lint]\ncommands = ruff",
            "noxfile.py": 'def lint(s):\n  s.run("ruff")\ndef unit(s):\n  s.run(\n    "pytest")\n',
        }
    )
    return clone.root


@pytest.mark.parametrize(
    ("shell", "runner"),
    [
        ("uv run --with pytest pytest -q", "pytest"),
        ("pip install pytest && python -m unittest", "unittest"),
        ("cargo +nightly test", "cargo"),
        ("node --import tsx --test", "node:test"),
        ("pnpm -F @shop/web test", "vitest"),
        ("yarn workspace old test", "jest"),
        ("npm test -w apps/web", "vitest"),
        ("npm test", "vitest"),
        ("make check", "go"),
        ("make lint", None),
        ("bin/test", "pytest"),
        ("sh bin/either.sh lint", None),
        ("tox -e py312", "pytest"),
        ("tox -e lint", None),
        ("nox -s unit", "pytest"),
        ("nox -s lint", None),
        ("poetry run python -m django test", "unittest"),
        ("docker compose exec web make unit", "go"),
        ("ruff check tests/pytest_helpers", None),
        ("echo 'unclosed", None),
    ],
)
def test_detect(root, shell, runner):
    assert detect(root, Command(shell, root="apps/web" if shell == "npm test" else "")) == runner


@pytest.mark.parametrize(
    ("shell", "path", "text", "words"),
    [
        ("cd apps/web && npm test 2>&1", "apps/web/a.test.ts", "", "a.test.ts"),
        ("pnpm --filter old test", "apps/old/a.test.js", "", "a.test.js"),
        ("pytest | tee log", "test_a.py", "", "test_a.py"),
        ("PATH=bin cargo test | tee log", "tests/a.rs", "", ""),
        ("sudo pytest | tee log", "test_a.py", "", ""),
        ("cargo test --features tests", "src/tax/mod.rs", "", "--tests -- tax::"),
        ("pytest tests/unit && pytest", "test_a.py", "", "test_a.py"),
        ("make unit", "a/a_test.go", "func TestA(", "./a -run ^(TestA)$"),
        ("go test -run Unit ./...", "a/a_test.go", "func TestA(", "./a"),
        ("python -m unittest", "pkg/tests/test_a.py", "class A", "pkg.tests.test_a"),
        ("python -m unittest", "tests/test_a.py", "class A", "discover -s tests -p test_a.py"),
        ("go test", "a/a_test.go", "func TestMain(\nfunc TestA(", "./a -run ^(TestA)$"),
        ("go test", "a/a_test.go", "func TestA(\nfunc (s *S) TestB(", "./a"),
        ("cargo test", "src/tax/mod.rs", "", "--tests -- tax::"),
        ("cargo test -p a", "crates/a/tests/it/main.rs", "", "--test it"),
        ("./run-tests", "spec/a_spec.rb", "", "spec/a_spec.rb"),
    ],
)
def test_words(root, shell, path, text, words):
    assert select(root, {"test": Command(shell)}, {path: text}) == [("test", tuple(words.split()))]


@pytest.mark.parametrize(
    ("shell", "inside", "outside"),
    [
        ("pytest -q tests/unit pkg", "pkg/test_a.py", "tests/live/test_a.py"),
        ("pytest --ignore=tests/live --cov pkg", "tests/test_a.py", "tests/live/test_a.py"),
        ("python -m unittest discover pkg/tests", "pkg/tests/test_a.py", "pkg/test_a.py"),
        ("mocha -r lib/setup.js test/unit", "test/unit/a.js", "test/a.js"),
        ("go test -coverpkg ./... ./a/... .", "a/b/a_test.go", "live/a_test.go"),
    ],
)
def test_a_file_that_the_command_leaves_out_is_not_given_to_it(root, shell, inside, outside):
    commands = {"test": Command(shell)}
    assert select(root, commands, {inside: "class A"})
    assert select(root, commands, {outside: "class A"}) == []


def test_each_file_goes_to_its_nearest_plain_unit_command(root):
    commands = {
        "lint": Command("ruff check"),
        "test-integration": Command("pytest -m slow", root="api"),
        "test-browser": Command("playwright test"),
        "coverage": Command("pytest --cov"),
        "python": Command("pytest"),
        "all": Command("vitest"),
        "web": Command("pnpm --filter web test"),
    }
    tests = dict.fromkeys(["api/test_a.py", "apps/web/a.test.ts", "b.test.ts", "a_test.go"], "")
    tests["apps/web/login.spec.ts"] = 'import { test } from "@playwright/test";'
    assert select(root, commands, tests) == [
        ("python", ("api/test_a.py",)),
        ("web", ("a.test.ts",)),
        ("all", ("b.test.ts",)),
    ]
