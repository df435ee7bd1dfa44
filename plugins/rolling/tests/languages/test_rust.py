import pytest
from conformance import LanguageTests, RunnerTests

from rolling.languages.results import Command
from rolling.languages.running import run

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


@pytest.mark.toolchain
class TestCargo(RunnerTests):
    runner, chatty = "cargo", "pub fn tax(n: i32) -> i32 { print!(SAID); n / 2 }"
    wrapped = (("cargo test", {}), ("cargo test -- --nocapture --test-threads=1", {}))
    awkward = (RUST, {"panics": "pass", "inner::fails": "behaviour"})
    unloadable = (
        ("", "name", "tax"),
        ("pub fn tax() -> i32 { 0 }", "name", "tax"),
        ("pub fn tax( {", "syntax"),
    )

    def test_unit_tests_and_doctests_are_named_without_their_lines(self, clone, project):
        doctest = "/// ```\n/// assert_eq!(shop::tax(4), 8);\n/// ```\n"
        clone.write({project.source: doctest + project.code + "#[test]\nfn unit() { panic!() }"})
        result = run(clone.root, Command("cargo test"), [], 120)
        assert result.passed == ["tax::zero"]
        assert list(result.failed) == ["shop::unit", "shop::crates/shop/src/lib.rs - tax"]
        assert run(clone.root, Command("cargo test -q --test tax"), [], 120).passed == ["zero"]
