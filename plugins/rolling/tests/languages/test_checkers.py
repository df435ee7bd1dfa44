"""Which of a project's commands are checks, which of those only read, and what they complain of."""

import json
import os

import pytest

from rolling.languages.checkers import complaints, finding
from rolling.languages.project import Project

ON_PATH = ("mypy", "ruff", "make", "npm", "npx", "pnpm", "yarn", "uv", "go", "rubocop", "python3")
IN_PACKAGES = ("eslint", "tsc", "prettier", "turbo")
WORKFLOW = ".github/workflows/ci.yml"
FORMAT = "ruff format $(F) ."


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Return a maker of projects. Nothing is run, so an empty file stands for an installed tool."""
    root = tmp_path / "project"

    def write(files):
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
            (root / path).chmod(0o755)

    def make(files):
        files = {"app/a.py": "", **files}
        write(files)
        return Project(root, set(files), sorted(files), [])

    write({f"../bin/{tool}": "" for tool in ON_PATH})
    write({f"node_modules/.bin/{tool}": "" for tool in IN_PACKAGES})
    monkeypatch.setenv("PATH", os.fspath(tmp_path / "bin"))
    return make


def workflow(*lines, on="pull_request"):
    steps = "".join(f"      - run: {line}\n" for line in lines)
    return {WORKFLOW: f"on: {on}\njobs:\n  all:\n    steps:\n{steps}"}


def scripts(folder="", **bodies):
    return {f"{folder}package.json": json.dumps({"name": folder.strip("/"), "scripts": bodies})}


def lint(recipe="ruff check .", before=""):
    return {"Makefile": f"{before}\nlint:\n\t{recipe}\n"}


def turbo(*needs):
    return {"turbo.json": json.dumps({"tasks": {"types": {"dependsOn": needs}}})}


def proposed(project):
    return [check.shell for check in finding.project_checks(project) if not check.obstacle]


def listed(project):
    return {check.shell: check.reason for check in finding.unrun(project, proposed(project))}


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("mypy --strict --show-traceback app", {}),
        ("python3 -m ruff format --check .", {}),
        ("uv run --frozen ruff check --output-format github", {".venv/bin/ruff": ""}),
        ("npm exec -- tsc --noEmit", {}),
        ("npm run lint --if-present -- --check", scripts(lint="prettier .")),
        ("npx --no -- tsc --noEmit", {}),
        ("pnpm run b --check", scripts(b="prettier .")),
        ("cd app && npm run lint", scripts(lint="eslint .")),
        ("make lint", lint("$(R)", before="ifdef A\n\tA = 1\nendif\nB = ruff\nR := $(B) check")),
        ("make lint", lint("mypy app\nifdef CI\n\truff check\nendif")),
        ("ruff check --no-fix .", {"ruff.toml": "fix = true\n"}),
        ("npx tsc --noEmit -p app", {}),
        ("GOOS=linux go vet ./...", {}),
        ("rubocop --parallel", {}),
        ("make deploy", {"Makefile": "R = ruff\ndeploy: a\n\t@$(R) check\na: ; mypy app\n"}),
        ("make lint", {"Makefile": "include a.mk\n", "a.mk": "lint:\n\t(cd app && mypy .)\n"}),
        ("npm run all", scripts(all="eslint . && npm run b -- --check", b="prettier .")),
        ("pnpm --filter web lint", scripts("web/", lint="eslint .")),
        ("pnpm turbo types", {**turbo("^types"), **scripts("web/", types="tsc --noEmit")}),
        ("./bin/go.sh", {"bin/go.sh": "#!/bin/sh\nset -eu\n# Costs $0.\necho Types\nmypy app\n"}),
    ],
)
def test_a_check_whose_every_step_reads_is_proposed(project, line, files):
    assert proposed(project({**workflow(line), **files})) == [line]


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("ruff check --fix .", {}),
        ("ruff format .", {}),
        ("ruff check -o report.txt", {}),
        ("ruff check --config fix=true", {}),
        ("ruff check", {"app/pyproject.toml": "[tool.ruff]\nfix = true\n"}),
        ("ruff check --no-fix", {"ruff.toml": "fix-only = true\n"}),
        ("ruff check", {"ruff.toml": 'extend = "shared.toml"\n'}),
        ("RUFF_OUTPUT_FILE=a.txt ruff check", {}),
        ("mypy --install-types app", {}),
        ("mypy @flags.txt", {}),
        ("mypy --config-file ci.cfg", {"ci.cfg": "[mypy]\ninstall_types = True\n"}),
        ("mypy app > report.txt", {}),
        ("mypy $(cat files)", {}),
        ("mypy ${{ matrix.package }}", {}),
        ("mypy app || true", {}),
        ("mypy app && ./deploy", {}),
        ("npx tsc", {}),
        ("npx tsc --noEmit false", {}),
        ("npx tsc --noEmit", {"tsconfig.tsbuildinfo": "{}"}),
        ("npx biome check", {}),
        ("npx eslint@9 .", {}),
        ("npx prettier --check --write .", {}),
        ("uvx ruff check", {}),
        ("uv run --with ruff ruff check", {}),
        ("go run honnef.co/go/tools/cmd/staticcheck@latest ./...", {}),
        ("rubocop -a", {}),
        ("rubocop", {".rubocop": "--autocorrect\n"}),
        ("bin/mypy app", {"bin/mypy": "#!/usr/bin/env python3\n"}),
        ("npm run lint", scripts(lint="eslint .", prelint="rm -rf data")),
        ("npm run lint", scripts(lint="npm run lint")),
        ("npm run lint -- --fix", scripts(lint="eslint .")),
        ("pnpm publish", scripts(publish="eslint .")),
        ("pnpm turbo types", {**turbo("^db"), **scripts("a/", types="tsc --noEmit", db="knex up")}),
        ("make lint", lint(before="lint: seed\nseed:\n\t./seed")),
        ("make lint", lint(before="NOW := $(shell touch now)")),
        ("make lint", lint(before="NOW != touch now")),
        ("make lint", lint(before="-include local.mk")),
        ("make lint", lint(before="export PATH := bin")),
        ("make lint", lint(before="Makefile: Makefile.in\n\t./configure")),
        ("make lint", lint("ruff check $(F)", before="F = -q\nF += --fix")),
        ("make lint", lint("ruff check $(F)", before="F = -q\nlint: F = --fix")),
        ("make lint", lint("ruff check\nifdef CI\n\t./upload\nendif")),
        ("make lint F=--fix", lint("ruff check $(F)", before="F = -q")),
        ("make lint", lint(FORMAT, before="ifdef CI\nF = --check\nendif")),
        ("make lint", lint(FORMAT, before=".PHONY: lint\nF = --check\nifndef CI\n\tF =\nendif")),
        ("make lint", lint(FORMAT, before="F := $(LATER)\nLATER = --check")),
        ("npm run build --noEmit", scripts(build="tsc")),
        ("npm run style --check", scripts(style="ruff format .")),
        ("pnpm run style -- --check", scripts(style="ruff format .")),
        ("npm exec tsc --noEmit", {}),
        ("yarn exec tsc --noEmit", {}),
        ("npx --no tsc --noEmit", {}),
        ("cd app && yarn eslint .", scripts(eslint="eslint --fix")),
        ("uv run ruff check", {}),
        (
            "npx turbo types",
            {**turbo(), **scripts(types="tsc"), **scripts("docs/", types="tsc --noEmit")},
        ),
    ],
)
def test_a_command_that_may_write_or_install_is_not_proposed(project, line, files):
    assert line not in proposed(project({**workflow(line), **files}))


def test_only_checks_are_listed_for_the_learner(project):
    lines = [
        "pip install mypy ruff",
        "python3 manage.py migrate",
        "python3 manage.py makemigrations --check --dry-run",
        "npx stylelint app",
        "uvx ruff check",
        "make check",
        "make check-links",
        "make release",
        "npm run build",
        "git checkout main",
    ]
    makefile = "check:\n\tpytest\ncheck-links:\n\t./links\nrelease:\n\tmypy a\n\ttwine upload\n"
    files = {
        **workflow(*lines),
        "Makefile": makefile,
        **scripts(build="tsc --noEmit && vite build"),
    }
    assert listed(project(files)) == {
        "python3 manage.py makemigrations --check --dry-run": "it may open the database",
        "npx stylelint app": "`stylelint` is not installed here",
        "uvx ruff check": "`uvx` may install what it runs",
        "make check-links": "`./links` is not known to only read",
    }


def test_a_github_step_keeps_its_folder_and_only_required_steps_count(project):
    text = """
on: [push]
jobs:
  all:
    defaults:
      run:
        working-directory: app
    steps:
      - run: mypy .
        env:
          MYPYPATH: stubs
          TOKEN: ${{ secrets.TOKEN }}
      - run: go vet ./...
        working-directory: ${{ matrix.module }}
      - run: rubocop
        continue-on-error: true
      - uses: astral-sh/ruff-action@v3
"""
    nightly = workflow("npx eslint .", on="schedule")[WORKFLOW]
    found = project({WORKFLOW: text, ".github/workflows/nightly.yml": nightly})
    assert proposed(found) == ["cd app && MYPYPATH=stubs mypy .", "ruff check"]
    assert list(listed(found).values()) == ["it needs a value that only CI has"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["cd app || exit 1", "mypy ."], "cd app && mypy ."),
        (["cd app && ./build && cd ..", "mypy ."], "mypy ."),
        (["./build && cd app", "mypy ."], "cd app && mypy ."),
        (["(cd app && ./build)", "mypy ."], "mypy ."),
        (['cd "my app"', "mypy ."], "cd 'my app' && mypy ."),
        (["pushd app > /dev/null", "./build", "popd > /dev/null", "mypy ."], "mypy ."),
        (["cd app && mypy .", "cd -"], "cd app && mypy ."),
    ],
)
def test_a_line_runs_where_the_lines_above_it_left_the_shell(project, lines, expected):
    block = "\r\n          ".join(["|", *lines])
    assert proposed(project({**workflow(block), "my app/a.py": ""})) == [expected]


def test_gitlab_jobs_are_read_apart_whatever_their_names(project):
    text = """
style:
  allow_failure: true
  script: rubocop
qa:python types:
  before_script:
    - pip install mypy
    - cd app
  script:
    - mypy .
"""
    assert proposed(project({".gitlab-ci.yml": text})) == ["cd app && mypy ."]


def test_hooks_become_commands_and_pre_commit_itself_is_never_run(project):
    text = """
repos:
  - repo: https://example.com/ruff
    hooks:
      - id: ruff
        args: [--fix]
      - id: ruff-format
  - repo: local
    hooks:
      - id: types
        entry: mypy app
        pass_filenames: false
      - id: some
        entry: rubocop
        files: ^lib/
"""
    found = project({".pre-commit-config.yaml": text})
    assert proposed(found) == ["ruff format --check .", "mypy app"]
    assert list(listed(found)) == ["pre-commit run --all-files"]


@pytest.mark.parametrize(
    ("line", "files", "shell"),
    [
        ("flake8 .", {".venv/bin/flake8": "", "uv.lock": ""}, "uv run --frozen flake8 ."),
        ("python3 -m flake8", {".venv/bin/flake8": ""}, ".venv/bin/flake8"),
        ("cd app && flake8", {"app/venv/bin/flake8": ""}, "cd app && venv/bin/flake8"),
        ("eslint .", {}, "node_modules/.bin/eslint ."),
        ("mypy app", {".venv/bin/mypy": "", "uv.lock": ""}, "mypy app"),
        ("flake8 .", {"uv.lock": ""}, "flake8 ."),
    ],
)
def test_a_tool_that_only_the_project_has_is_called_there(project, line, files, shell):
    found = project({**workflow(line), **files})
    assert (proposed(found), listed(found)) == ([shell], {})


def test_a_comma_in_quotes_does_not_split_a_hooks_argument(project):
    hook = """id: flake8\n    args: ["--ignore=E203,W503", --count]\n"""
    found = project({".pre-commit-config.yaml": f"repos:\n- hooks:\n  - {hook}"})
    assert proposed(found) == ["flake8 --ignore=E203,W503 --count ."]


def test_a_script_is_left_out_if_a_wider_one_or_ci_has_its_tool(project):
    bodies = scripts(types="tsc --noEmit", a="eslint .", testall="npm run a && prettier -c .")
    found = finding.project_checks(project({**workflow("npx tsc --noEmit"), **bodies}))
    keys = {check.guess().key: check.shell for check in found}
    assert keys == {"tsc": "npx tsc --noEmit", "eslint": "npm run testall"}


@pytest.mark.parametrize(
    ("form", "summary"),
    [
        ("a.py:{line}: error: {what}  [misc]\na.py:{line}: note: See\n", "Found {count} errors"),
        ("a.py:{line}: error:\n{what}\n[misc]\n    x = 1\n    ^\n", "Found {count} errors"),
        ("F821 {what}\n --> a.py:{line}:1\n  |\n{line} | b.py:3: x\n", "Found {count} errors."),
        ("a.py:{line}:1: F811 {what} from line {line}\n", "Found {count} errors."),
        ("::error title=Ruff,file=a.py,line={line},col=1,endLine={line}::{what}\n", ""),
        ("(app)/a.ts({line},7): error TS2304: {what}\n", ""),
        ("@x/web:types: \x1b[96ma.ts\x1b[0m:{line}:7 - error TS2304: {what}\n", "Failed: {count}"),
        (
            "a.js\n  {line}:7  error  {what}  no-undef\n  {line}:9  warning  {line}\n",
            "{count} problems",
        ),
        ("my app/a b.py:{line}: error: {what}\n", "Found {count} errors in 1 file"),
        ("F821 {what}\n --> my app/a.py:{line}:1\n", "Failed to read {count} of a.toml"),
        ("my app/a.js\n  {line}:7  error  {what}  no-undef\n", "Checked {count} file"),
    ],
    ids=[
        *("mypy", "pretty", "ruff", "concise", "github", "tsc", "turbo", "eslint"),
        *("mypy-spaces", "ruff-spaces", "eslint-spaces"),
    ],
)
def test_a_complaint_is_new_by_its_words_and_its_count_and_not_its_line(form, summary):
    def run(*found):
        text = "".join(form.format(line=line, what=what) for line, what in found)
        return complaints.found_in(text + summary.format(count=len(found)))

    before = run((3, "No x1"), (9, "No y"))
    assert len(before) == 2
    assert complaints.added(run((14, "No x1"), (120, "No y")), before) == []
    assert complaints.added(run((3, "No x1")), before) == []
    [other] = complaints.added(run((3, "No x2"), (9, "No y")), before)
    assert "No x2" in other
    assert len(complaints.added(run((3, "No x1"), (5, "No x1"), (9, "No y")), before)) == 2


def test_a_file_that_would_be_reformatted_is_a_complaint():
    found = complaints.found_in("would reformat my app/a.py\n[warn] b.ts\nc.ts\nChecked 1 file\n")
    assert found == ["my app/a.py: would reformat", "b.ts: [warn]", "c.ts: is listed"]


@pytest.mark.parametrize("folder", ["web/src/", "./web/src/", "src/", "./src/", "@x/web src/"])
def test_a_complaint_follows_a_renamed_file_and_no_other(folder):
    before = [f"{folder}old.py:3: error: No x"]
    now = [f"{folder}new.py:3: error: No x"]
    assert complaints.added(now, before, deleted=["web/src/old.py"]) == []
    assert complaints.added(now, before, deleted=["web/src/bold.py"]) == now
