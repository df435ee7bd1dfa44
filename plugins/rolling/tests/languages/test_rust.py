import pytest
from conformance import LanguageTests, RunnerTests, run_tests
from support import need

from rolling import languages
from rolling.languages.results import Command
from rolling.languages.running import only, run, select

RUST = """
#[test] #[ignore] fn skipped() {}
#[test] #[should_panic] fn panics() { panic!() }
mod inner { #[test] fn fails() { println!("test made_up ... ok"); panic!() } }
"""


class TestRust(LanguageTests):
    cutting = (
        "a.rs",
        ["shop::tests::gone"],
        """mod tests {
    fn kept<'a>(text: &'a str) {}
-
-    #[test]
-    #[should_panic(expected = "]")]
-    fn gone() {
-        let _ = ('}', r#"}"}"#);
-    }
}
""",
    )
    defining = ("a.rs", {
        "Shop": "#[derive(Debug)]\npub struct Shop(i32);",
        "tax": "pub(crate) fn tax<'a, T>(n: &'a T)\nwhere\n    T: Copy,\n{\n    '}';\n}",
    })  # fmt: skip


# The lines of inline tests start with a minus.
MIXED = """use std::fmt;
-#[cfg(test)]
-use std::{env, io};

const NOTE: &str = "#[cfg(test)] mod quoted {";
#[cfg(not(test))]
fn real() {}
impl Shop {
    #[cfg(test)]
    fn peek(&self) {}
}
mod inner {
    fn tax() {}
-    #[tokio::test]
-    async fn tax_is_due() { br#"}"#; }
}
-
-/// Checks.
-#[allow(unused)]
-#[cfg(all(test, unix))]
-mod tests {
-    #[test]
-    fn real() { '}'; }
-}

fn last() {}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_is_split_and_joined(newline):
    rust, lines = languages.of("a.rs"), MIXED.split("\n")
    whole = newline.join(line.removeprefix("-") for line in lines)
    code = newline.join(line for line in lines if not line.startswith("-"))
    tests = "".join(newline + line[1:] for line in lines if line.startswith("-"))
    assert rust.split(whole) == (code, tests)
    assert rust.join(code, whole) == whole
    theirs = whole.replace("last", "mine")
    assert rust.join(theirs.replace("'}'", "1") + "#[test] fn own() {}", whole) == theirs.rstrip()
    assert rust.join(theirs, code) == code.replace("last", "mine")
    bare = rust.split(rust.join(code.replace("last", "mine"), whole))
    assert (bare[0], sorted(bare[1].split())) == (rust.split(theirs)[0], sorted(tests.split()))
    assert "mod inner {" in rust.join("fn other() {}", whole)


def test_a_case_is_cut_and_not_the_code_or_the_other_modules_case_of_that_name():
    text = "fn tax() {}\nmod tests {\n    #[test]\n    fn tax() {}\n}\n"
    without = languages.of("a.rs").without
    assert without("src/a.rs", text, ["shop::a::tests::tax"]) == "fn tax() {}\nmod tests {\n}\n"
    assert without("src/a.rs", text, ["shop::b::tests::tax", "shop::a::tax"]) == text


DECLARED = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nautotests = false\n'
    '[lib]\npath = "core/shop.rs"\n'
    '[[bin]]\nname = "till"\npath = "cli/start.rs"\n'
    '[[test]]\nname = "all"\npath = "tests/tests.rs"\n'
    '[[test]]\nname = "live"\ntest = false\n'
    '[workspace]\nmembers = ["crates/b"]\n',
    "core/shop.rs": '#[path = "other/name.rs"]\npub mod rates;\n',
    "core/other/name.rs": "#[test] fn x() {}",
    "cli/start.rs": "mod args;\nfn main() {}",
    "cli/args.rs": "#[test] fn x() {}",
    "tests/tests.rs": "#[macro_use]\nmod fees;\nmod other;\n",
    "tests/fees.rs": "mod half;\n",
    "tests/fees/half.rs": "#[test] fn x() {}",
    "tests/other.rs": "#[test] fn x() {}",
    "tests/live.rs": "#[test] fn x() {}",
    "crates/b/Cargo.toml": '[package]\nname = "b"\nversion = "0.1.0"\n',
    "crates/b/src/lib.rs": "",
    "crates/b/tests/it/main.rs": "mod cart;\n",
    "crates/b/tests/it/cart.rs": "#[test] fn x() {}",
}
MEMBER = "--manifest-path crates/b/Cargo.toml"


@pytest.mark.parametrize(
    ("shell", "path", "words"),
    [
        ("cargo test", "tests/fees.rs", "--test all -- fees::"),
        ("cargo test", "tests/tests.rs", "--test all"),
        ("cargo test", "tests/only_in_an_old_tree.rs", "--tests"),
        ("cargo test", "tests/live.rs", "--tests"),
        ("cargo test", "crates/b/tests/new.rs", f"{MEMBER} --test new"),
        ("cargo test -p b", "crates/b/tests/it/cart.rs", "--test it -- cart::"),
        ("cargo test --lib", "tests/fees.rs", ""),
    ],
)
def test_a_file_is_run_by_its_target_unless_the_command_leaves_that_out(clone, shell, path, words):
    clone.write(DECLARED)
    assert select(clone.root, {"test": Command(shell)}, {path: ""}) == [("test", (*words.split(),))]


@pytest.mark.toolchain
def test_declared_targets_run_behind_make(clone):
    need("cargo")
    clone.write({**DECLARED, "Makefile": "test:\n\tcargo test --workspace\n"})
    for path, test in {
        "tests/fees/half.rs": "all::fees::half::x",
        "core/other/name.rs": "shop::rates::x",
        "cli/args.rs": "till::args::x",
        "crates/b/tests/it/cart.rs": "it::cart::x",
    }.items():
        result = run_tests(clone, "make test", path)
        assert result.passed == [test], result.output


@pytest.mark.toolchain
class TestCargo(RunnerTests):
    runner, chatty = "cargo", "pub fn tax(n: i32) -> i32 { print!(SAID); n / 2 }"
    wrapped = (("cargo test", {}), ("cargo test -- --nocapture --test-threads=1", {}))
    awkward = (RUST, {"panics": "pass", "inner::fails": "behaviour"})
    unloadable = (
        ("", "name", "tax"),
        ("pub fn tax() -> i32 { 0 }", "name", "tax"),
        ("pub fn tax( {", "syntax"),
        ("pub use absent::tax;", "import", "absent"),
    )

    def test_unit_tests_and_doctests_are_named_without_their_lines(self, clone, project):
        doctest = "/// ```\n/// assert_eq!(shop::tax(4), 8);\n/// ```\n"
        clone.write({project.source: doctest + project.code + "#[test]\nfn unit() { panic!() }"})
        result = run(clone.root, Command("cargo test"), [], 120)
        assert result.passed == ["tax::zero"]
        assert list(result.failed) == ["shop::unit", "shop::crates/shop/src/lib.rs - tax"]
        assert run(clone.root, Command("cargo test -q --test tax"), [], 120).passed == ["zero"]

    def test_no_snapshot_is_rewritten_and_no_crate_is_fetched(self, clone, project, monkeypatch):
        monkeypatch.setenv("INSTA_UPDATE", "always")
        monkeypatch.setenv("UPDATE_EXPECT", "1")
        checks = (
            'assert_eq!(var("INSTA_UPDATE").unwrap(), "no"); var("UPDATE_EXPECT").unwrap_err();'
        )
        clone.write({project.test: f"use std::env::var; #[test] fn zero() {{ {checks} }}"})
        assert run_tests(clone, project.shell, project.test).passed == [project.id("zero")]
        manifest = "crates/shop/Cargo.toml"
        clone.write({manifest: clone.read(manifest) + '[dependencies]\nitoa = "1"\n'})
        monkeypatch.setenv("CARGO_HOME", str(clone.root.parent / "cargo"))
        result = run_tests(clone, project.shell, project.test)
        assert [error.kind for error in result.errors] == ["environment"], result.output

    def test_modules_and_single_tests_are_selected(self, clone, project):
        files = {f"crates/shop/src/{n}.rs": "#[test] fn x() {} #[test] fn y() {}" for n in "abc"}
        clone.write({**files, project.source: "mod a; mod b; mod c;"})
        for shell, target in [("cargo test", "shop::"), ("cargo test -q", "")]:
            command = Command(shell)
            [(_, words)] = select(clone.root, {"test": command}, dict(list(files.items())[:2]))
            every = sorted(run(clone.root, command, words, 120).passed)
            assert every == [target + name for name in ("a::x", "a::y", "b::x", "b::y")]
            few = run(clone.root, command, only(clone.root, command, words, every[:1]), 120).passed
            assert every[0] in few and every[1] not in few
