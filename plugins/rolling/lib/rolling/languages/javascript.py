"""JavaScript and TypeScript, with Vitest, Jest, Mocha and node:test."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from rolling.languages import bodies, npm, source
from rolling.languages.javascript_runners import Jest, Mocha, NodeTest, Vitest
from rolling.languages.javascript_source import SUFFIXES, SYNTAX, blocks_around, find_blocks
from rolling.languages.project import Guess, Project
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.source import WORD, Function, cut
from rolling.paths import join_path

_SUFFIX = r"\.[cm]?[jt]sx?$"
# cart.test.ts and cart_spec.js anywhere, and cart-test.js in a folder of tests.
_NAMED_AS_TEST = r"([._]|(^|/)(tests?|specs?|__tests__|e2e)/.*-)(test|spec)" + _SUFFIX
_TEST_SCRIPT = r"(^|/)test(-[^/]*)?\.[cm]?js$"  # test.js, test-cart.js
# __tests__/shop/cart.js, test/cart.js and test/unit/cart.js.
_IN_TEST_FOLDER = (
    r"(^|/)(__tests__/(.*/)?|(?<!src/)test/((unit|functional|integration|acceptance|e2e)/)?)"
    r"(?!_|\.|help|util|setup|common)"  # but not a helper
    r"[^/]+(?<!\.d)(?<!\.config)" + _SUFFIX  # nor types or settings
)
# The start of an indented key or field, such as `list: ` or `private onClick = `.
_MEMBER = rf"^[ \t]+(?:(?:private|static|readonly|const) +)*(#?{WORD})(?=: | = )"
# An import of the project's own code. The groups are how its path starts, and the rest of it.
_OWN_IMPORT = re.compile(
    r"""(?:\bfrom |\bimport |require\()["']"""
    r"(\."  # ./cart
    r"|[@~]/"  # @/cart, by an alias for the source folder
    r"|@[\w-]+/(?=.*/))"  # @shop/core/cart, in another package of the workspace
    r"""([^"'\n]*)"""
)


class JavaScript(Language):
    suffixes = SUFFIXES
    syntax = SYNTAX
    runners = (Vitest(), Jest(), Mocha(), NodeTest())
    browser = r"@playwright/|\bcy\.visit\(|\bselenium\b"
    paths = Paths(
        test=f"{_NAMED_AS_TEST}|{_TEST_SCRIPT}|{_IN_TEST_FOLDER}",
        support=r"(^|/)(__snapshots__|__mocks__|__fixtures__)/",
        dependencies=(
            r"(^|/)(package(-lock)?\.json|npm-shrinkwrap\.json"
            r"|pnpm-(lock|workspace)\.yaml|bun\.lockb)$"
        ),
        config=(
            r"(^|/)(biome\.jsonc?|turbo\.json|tsconfig[^/]*\.json"
            r"|(eslint|prettier|jest|vitest)\.config\.[^/]*)$"
        ),
        manifest=r"package\.json",
    )
    toolchain = Toolchain(
        version_files=(".node-version", ".nvmrc"),
        launchers="node",
        installers="npm ci|dlx|bunx|npx(?! --no-install)",
        unattended={
            "TURBO_FORCE": "true",
            "TURBO_REMOTE_CACHE_READ_ONLY": "true",
            "NX_SKIP_NX_CACHE": "true",
            "NX_DAEMON": "false",
            "WIREIT_CACHE": "none",
            "pnpm_config_verify_deps_before_run": "false",
        },
        offline={
            "COREPACK_ENABLE_NETWORK": "0",
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
            "YARN_ENABLE_NETWORK": "0",
            "TURBO_TELEMETRY_DISABLED": "1",
            "TURBO_NO_UPDATE_NOTIFIER": "1",
            "NX_NO_CLOUD": "true",
        },
    )
    index = "index"
    constructor = "constructor"
    unbound = "is not defined"
    own_names = r"constructor|toString|toJSON|valueOf"
    stub = 'throw new Error("Not implemented");'
    private = (
        r"^(?:async +)?function\b|^const "  # at the top level, with no `export`
        r"|^\s*(?:private |(?:(?:static|async) +)*#)"  # `private total(` or `static #total(`
    )
    signs = Signs(
        environment=(
            r"Cannot find module '\S*node_modules/\S*(?:jest|vitest|mocha)",
            r"Missing script|Command \S+ not found",
        ),
        imports=(
            r"Cannot find (?:module|package) ['\"]([^'\"]+)",
            r"Failed to (?:resolve import \"|load url )([^\s\"]+)",
            r"^Could not find '([^']+)'",
        ),
        names=(
            rf"(#?{WORD})\)? is not (?:a function|a constructor|defined)",
            rf"(?:an export named|Named export|has no exported member(?: named)?) '({WORD})'",
            rf"Property [`'](#?{WORD})[`'] does not exist",
            "TS2554",  # TypeScript's code for a wrong number of arguments
        ),
        syntax=(
            r"\bSyntaxError\b|error TS\d+",
            r"Transform failed|Parse failure|Failed to parse source|PARSE_ERROR",
        ),
    )

    def functions(self, text: str) -> Iterator[Function]:
        """Yield each function, even the value of a key or a field, as a router's procedures are."""
        syntax = self.syntax._replace(heading=f"{self.syntax.heading}|{_MEMBER}")
        return bodies.in_braces(text, syntax, source.definitions(text, syntax))

    def module(self, path: str) -> str:
        return re.sub(f"(/index)?{_SUFFIX}", "", path)

    def imports(self, project: Project, path: str) -> Iterator[str]:
        for start, rest in _OWN_IMPORT.findall(project.text(path)):
            if start == ".":
                yield self.module(join_path(path, "..", start + rest))
            else:
                yield self.module(rest)

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        """Return the text without these tests, or any suite left empty, which Vitest fails."""
        unwanted_titles = []
        for test_id in test_ids:
            file, _, titles = test_id.partition(" > ")
            if path.endswith(file):
                unwanted_titles.append(titles)

        blocks = find_blocks(text)
        tests = [block for block in blocks if not block.is_suite]
        removed = []
        for test in tests:
            pattern = " > ".join(block.title_pattern for block in blocks_around(blocks, test.span))
            if any(re.fullmatch(pattern, titles, re.S) for titles in unwanted_titles):
                removed.append(test)

        # A subtest is removed along with its parent.
        kept = [test for test in tests if not blocks_around(removed, test.span)]
        emptied = []
        for block in blocks:
            if block.is_suite and block.contains_any(removed) and not block.contains_any(kept):
                emptied.append(block)
        return cut(text, [block.span for block in removed + emptied], "//")

    def guesses(self, project: Project) -> Iterator[Guess]:
        return npm.guesses(project)

    def project_name(self, project: Project) -> str:
        return str(project.scripts.package("").get("name", ""))
