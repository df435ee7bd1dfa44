import pytest
from conformance import LanguageTests, RunnerTests, run_tests

GO = """package tax
import ("fmt"; "testing")
func Test_noisy(t *testing.T) { fmt.Print("no newline") }
func Test_skipped(t *testing.T) { t.Skip() }
func Test_sub(t *testing.T) {
    t.Run("a b", func(t *testing.T) {})
    t.Run("c", func(t *testing.T) { t.Error("undefined: x") })
}
func Test_waiting(t *testing.T) { t.Parallel() }
func Test_panics(t *testing.T) { panic("no") }
func Test_never(t *testing.T) {}
"""


class TestGo(LanguageTests):
    cutting = (
        "a_test.go",
        ["example.com/a/b::TestGone/case_1"],
        """package a

import (
	_ "embed"
-	"net/url"
	"testing"
)

func TestKept(t *testing.T) {} // no url.Parse here
-
-// TestGone is the half cent.
-func TestGone(t *testing.T) {
-	url.Parse(`
-}`)
-}
""",
    )
    defining = ("a.go", {
        "Shop": "type Shop struct {\n\tn int\n}",
        "Tax": "func (s *Shop) Tax(a interface{}) int {\nagain:\n\treturn '}'\n}",
    })  # fmt: skip


@pytest.mark.toolchain
class TestGoTest(RunnerTests):
    runner = "go"
    chatty = 'package tax\nimport "fmt"\nfunc Tax(n int) int { fmt.Print(SAID); return n / 2 }'
    wrapped = (
        ("go test -failfast", {}),
        ("go test -v", {}),
        ("go test -json $(go list ./...)", {}),
    )
    awkward = (
        GO,
        {"noisy": "pass", "sub/a_b": "pass", "sub/c": "behaviour", "panics": "behaviour"},
    )
    unloadable = (
        ('package tax\nimport _ "rates"', "import", "rates"),
        ("package tax\nfunc Tax() int { return 0 }", "name", "Tax"),
        ("package tax\nfunc Tax( {", "syntax"),
    )

    def test_a_second_run_owes_nothing_to_the_first(self, clone, project):
        results = [run_tests(clone, project.shell, project.test) for _ in range(2)]
        assert results[1].passed == [project.id("zero")] and "(cached)" not in results[1].output

    def test_the_persons_own_flags_still_count(self, clone, project, tmp_path, monkeypatch):
        (tmp_path / "env").write_text("GOFLAGS=-tags=shop\n")
        monkeypatch.setenv("GOENV", str(tmp_path / "env"))
        monkeypatch.delenv("GOFLAGS", raising=False)
        clone.write({project.test: "//go:build shop\n\n" + clone.read(project.test)})
        assert run_tests(clone, project.shell, project.test).passed == [project.id("zero")]
