"""Which command a draft takes for each suite, and which it will not run."""

import json

import pytest

from rolling.languages.kinds import FileKinds
from rolling.languages.suites import choice, risks
from rolling.languages.tracked import TrackedProject
from rolling.shell.expansion import expand

PY = {"tests/test_a.py": "import pytest\n"}
JS = {"test/a.test.js": ""}
GO = {"go.mod": "module x\n", "a_test.go": ""}
RUBY = {"Gemfile": "gem 'x'\n", "spec/a_spec.rb": "RSpec.describe A do\nend\n"}
PHP = {"phpunit.xml": "", "tests/ATest.php": ""}
JAVA = {"pom.xml": "", "mvnw": "", "src/test/java/ATest.java": ""}
CI = ".github/workflows/ci.yml"


def package(scripts, folder="", **fields):
    return {f"{folder}package.json": json.dumps({"scripts": scripts, **fields})}


def workflow(steps, job=""):
    return {CI: f"jobs:\n  test:\n{job}    steps:\n    - uses: checkout\n{steps}"}


def guide(*lines):
    return {"CONTRIBUTING.md": "\n".join(["Run:", "```sh", *lines, "```", ""])}


def project(tmp_path, files):
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    return TrackedProject(tmp_path, FileKinds(tmp_path), files)


WORKSPACES = {
    **package({"test": "jest"}, "a/", name="a"),
    **package({"test": "jest"}, "b/", name="b"),
    "a/a.test.js": "",
    "b/b.test.js": "",
}
UI = {**package({"test": "vitest"}, "ui/"), "ui/a.test.js": ""}
TWO = "test-go:\n\tgo test ./...\ntest-js:\n\tcd ui && npm test\n"
OWN = {
    "make": ({**PY, "Makefile": "test:\n\tDB=t pytest\n", **guide("pytest")}, ["make test"]),
    "included": ({**PY, "Makefile": "include *.mk\n", "a.mk": "test:\n\tpytest\n"}, ["make test"]),
    "opaque": ({**PY, **GO, "Makefile": "test:\n\t./all\n"}, ["make test"]),
    "linter": ({**PY, "Makefile": "check:\n\truff check\n"}, ["python3 -m pytest"]),
    "just": ({**PY, "Justfile": "test *args:\n  pytest {{args}}\n"}, ["just test"]),
    "script": ({**PY, "bin/test": '#!/bin/bash\npytest "$1"\n'}, ["bash bin/test"]),
    "tox": ({**PY, "tox.ini": "[testenv]\nsetenv = DB=t\ncommands = pytest\n"}, ["tox -e py"]),
    "tox in toml": (
        {**PY, "tox.toml": '[env.unit]\nset_env = {DB = "t"}\ncommands = [["pytest"]]\n'},
        ["tox -e unit"],
    ),
    "other session": ({**PY, **guide("tox r -e stress")}, ["python3 -m pytest"]),
    "for users": (
        {**GO, "README.md": "# go test\n    go test /your/tests -v\n"},
        ["go test ./..."],
    ),
    "uv": ({**PY, **guide("uv sync && uv run pytest --ds=a.t")}, ["uv run pytest --ds=a.t"]),
    "pdm": ({**PY, "pyproject.toml": '[tool.pdm.scripts]\ntest = "pytest"\n'}, ["pdm run test"]),
    "subfolder": (
        {"api/test_a.py": "", "api/Makefile": "test:\n\tDB=t pytest\n"},
        ["cd api && make test"],
    ),
    "rake": ({**RUBY, "Rakefile": "RSpec::Core::RakeTask.new(:spec)\n"}, ["bundle exec rake spec"]),
    "composer": ({**PHP, "composer.json": '{"scripts": {"test": "phpunit"}}'}, ["composer test"]),
    "whole build": ({**JAVA, **workflow("    - run: ./mvnw -B verify\n")}, ["./mvnw test"]),
    "other goal": ({**JAVA, **guide("./mvnw package -P css")}, ["./mvnw test"]),
    "profile": ({**JAVA, **workflow("    - run: ./mvnw -Ph2 test\n")}, ["./mvnw -Ph2 test"]),
    "export": ({**PY, **guide("export DB=t", "$ pytest -x")}, ["export DB=t && pytest -x"]),
    "example": ({**PY, **guide("DB=t pytest tests/test_a.py::test_b")}, ["DB=t pytest"]),
    "inline": ({**PY, "README.md": "# Tests\nRun `DB=t pytest` first.\n"}, ["DB=t pytest"]),
    "prose": ({**PY, **guide("pytest is not for us", "pytest>=7")}, ["python3 -m pytest"]),
    "other suite": ({**PY, **guide("pytest tests/e2e", "make e2e")}, ["python3 -m pytest"]),
    "product folder": (
        {"hc/integrations/test_a.py": "", **guide("pytest hc/integrations")},
        ["pytest hc/integrations"],
    ),
    "ci": (
        {**PY, **workflow("    - env:\n        DB: 't'\n      run: |\n        pytest | tee log\n")},
        ["DB=t pytest"],
    ),
    "gitlab": (
        {**PY, ".gitlab-ci.yml": "variables:\n  DB: t\nunit:\n  script:\n  - pytest\n"},
        ["DB=t pytest"],
    ),
    "variables of a script": (
        {**JS, **package({"test": "jest"}), **workflow("    - run: DB=t npm test\n")},
        ["DB=t npm test"],
    ),
    "pre": ({**JS, **package({"pretest": "tsc", "test": "mocha test/"})}, ["npm run test"]),
    "placeholder": ({**PY, **JS, **package({"test": "echo no && exit 1"})}, ["python3 -m pytest"]),
    "unbuilt": (
        {"test/a.test.js": "require('../dist/a')", **package({"test": "jest", "build": "tsc"})},
        ["npm run build && npm run test"],
    ),
    "watch": ({**JS, **package({"test": "jest --watchAll"})}, ["npm run test -- --watchAll=false"]),
    "twin": ({**JS, **package({"test": "jest --watch", "test:ci": "jest"})}, ["npm run test:ci"]),
    "scripts bundle": (
        {**JS, **package({"test": "npm run lint && npm run unit", "lint": "xo", "unit": "jest"})},
        ["npm run unit"],
    ),
    "workspaces": (
        {**WORKSPACES, **package({"test": "npm run test --workspaces"})},
        ["npm --prefix a run test", "npm --prefix b run test"],
    ),
    "pipeline": (
        {
            **WORKSPACES,
            **package({"test": "turbo run test"}),
            "turbo.json": '{"tasks": {"test": {"dependsOn": ["^build"]}}}',
        },
        ["npm run test -- --filter=a", "npm run test -- --filter=b"],
    ),
    "root's variable": (
        {**WORKSPACES, **package({"test": "DB=t pnpm -r test"})},
        ["npm run test"] * 2,
    ),
    "two languages": (
        {**GO, **UI, "Makefile": "test:\n\tgo test ./...\n"},
        ["make test", "npm --prefix ui run test"],
    ),
    "bundle": (
        {**GO, **UI, "Makefile": f"test: test-go test-js\n{TWO}"},
        ["make test-go", "make test-js"],
    ),
    "shared step": (
        {**GO, **UI, "Makefile": f"test: gen test-go test-js\ngen:\n\t./gen\n{TWO}"},
        ["make test", "make test"],
    ),
    "shared variable": (
        {**GO, **UI, "Makefile": f"test: export DB = t\ntest: test-go test-js\n{TWO}"},
        ["make test", "make test"],
    ),
}


@pytest.mark.parametrize("case", OWN)
def test_the_projects_own_command_is_taken_whole(tmp_path, case):
    files, shells = OWN[case]
    found = choice.test_commands(project(tmp_path, files))
    assert [(one.shell, one.withheld) for one in found] == [(shell, "") for shell in shells]


MATRIX = "    - run: pytest\n      env:\n        DB: ${{ matrix.db }}\n"
SERVICES = "    services:\n      db:\n        image: x\n    env:\n      PGPORT: 5432\n"
INCLUDED = {"Makefile": "include a.mk\n", "a.mk": "test: db\n\tpytest\ndb:\n\tdropdb a\n"}
COMPOSER = json.dumps({"scripts": {"test": ["@db", "phpunit"], "db": "artisan db:wipe"}}, indent=2)
WITHHELD = [
    ({**JS, **package({"pretest": "knex migrate:rollback", "test": "jest"})}, "destroy"),
    ({**JS, **package({"test": "npm run db:reset; jest", "db:reset": "node a.js"})}, "destroy"),
    ({**PY, **INCLUDED}, "destroy"),
    ({**PY, "scripts/test.sh": 'rm -f data/dev.db\npytest "$1"\n'}, "destroy"),
    ({**PHP, "composer.json": COMPOSER}, "destroy"),
    ({**RUBY, "Rakefile": "task spec: 'db:drop' do\n  sh 'rspec'\nend\n"}, "destroy"),
    ({**PY, "Makefile": "test: deps\n\tpytest\ndeps:\n\tpip install -e .\n"}, "install"),
    ({**PY, **guide("docker compose run web pytest")}, "service"),
    ({**PY, **workflow("    - run: pytest\n", SERVICES)}, "service"),
    ({**PY, **workflow(MATRIX)}, "values"),
    ({**PY, **workflow("    - run: cp .env.test .env\n    - run: pytest\n")}, "settings"),
    ({**JS, **package({"test": "nodemon -x mocha"})}, "waits"),
]


@pytest.mark.parametrize(("files", "reason"), WITHHELD)
def test_one_that_may_do_harm_is_withheld_and_nothing_takes_its_place(tmp_path, files, reason):
    [found] = choice.test_commands(project(tmp_path, files))
    assert reason in found.withheld


def test_tests_are_left_out_by_whole_names_and_by_what_they_import(tmp_path):
    files = {
        "hc/integrations/tests/test_slack.py": "",
        "tests/e2e/test_login.py": "",
        "tests/test_pages.py": "from playwright.sync_api import Page\n",
        "src/test/java/OwnerTests.java": "import org.testcontainers.junit.jupiter.Container;\n",
    }
    left_out = ["src/test/java/OwnerTests.java", "tests/e2e", "tests/test_pages.py"]
    assert risks.never_run(project(tmp_path, files)) == left_out


def test_an_expansion_has_steps_and_variables_and_says_what_it_lacks(tmp_path):
    makefile = "include .env a.mk\ntest: export DB = t\ntest:\n\t./bin/seed\n\tpytest -x\n"
    files = {"a.mk": "export TZ = UTC\n", ".env": "export KEY = k\n", "bin/seed": "#!/bin/ruby\n"}
    project(tmp_path, {"Makefile": makefile, **files})
    found = expand(tmp_path, "make test")
    assert found.steps == ["./bin/seed", "pytest -x"] and found.unfollowed == ["bin/seed"]
    assert found.settings == ["include .env", "include a.mk", "export TZ = UTC", "export DB = t"]
    assert expand(tmp_path, "pytest -x").lines() == []
