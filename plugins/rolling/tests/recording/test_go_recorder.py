"""Go's recorder under `go test`."""

import projects  # noqa: F401  It gives every test the same build cache.
import pytest
from recorder_conformance import RecorderTests, WrongVersionTests, names, observe, record, results
from support import need

from rolling.languages import running
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Command
from rolling.recording import reading

pytestmark = pytest.mark.toolchain

SHOP = """\
package shop

import "reflect"

func Seed() {}

func Checkout(item string, number int) int {
	return total(item, number)
}

func total(item string, number int) (sum int) {
	for i := 0; i < number; i++ {
		sum += price(item)
	}
	return sum
}

func price(item string) int { return 3 }

type till struct{}

func Pay(way string) string {
	return reflect.ValueOf(till{}).MethodByName("Pay" + way).Call(nil)[0].String()
}

func (till) PayCard() string { return "card" }

func (till) PayCash() string { return "cash" }

func Ship() chan string {
	sent := make(chan string)
	go func() { sent <- label() }()
	return sent
}

func label() string { return "sent" }

func Notify() bool {
	done := make(chan bool)
	go deliver(done)
	return <-done
}

func deliver(done chan bool) { done <- true }

func Refund() int { return 0 }
"""
CONDITIONS = {
    "checkout": 'Checkout("tea", 2) == 6',
    "dispatch": 'Pay("Card") == "card"',
    "later": '<-Ship() == "sent"',
    "thread": "Notify()",
    "failing": "Refund() == 1",
}
SCENES = {scene: f"{scene}_test.go" for scene in CONDITIONS}
COMMON = {
    ".gitignore": "*.out\n",
    "go.mod": "module example.com/shop\n\ngo 1.18\n",
    "shop.go": SHOP,
}
HEADING = 'package shop\n\nimport "testing"\n\n'
# A suite as testify runs one: each method is a subtest, after the set-up.
SUITE = f"""{HEADING}
type Suite struct {{
	t      *testing.T
	orders chan chan string
}}

func (s *Suite) T() *testing.T {{ return s.t }}

func TestSuite(t *testing.T) {{
	s := &Suite{{orders: make(chan chan string)}}
	go func() {{ <-s.orders <- label() }}()
	t.Run("TestRefund", func(t *testing.T) {{ s.t = t; Seed(); s.TestRefund() }})
	t.Run("TestOrder", func(t *testing.T) {{ s.t = t; Seed(); s.TestOrder() }})
}}
"""
METHODS = """package shop

func (s *Suite) TestRefund() { Refund() }

func (s *Suite) TestOrder() {
	answer := make(chan string)
	s.orders <- answer
	<-answer
}
"""


@pytest.fixture(autouse=True)
def go():
    need("go")


def scene_files():
    files = {}
    for scene, condition in CONDITIONS.items():
        test = f"func Test_{scene}(t *testing.T) {{\n\tif !({condition}) {{ t.Fail() }}\n}}\n"
        files[SCENES[scene]] = HEADING + test
    files[SCENES["checkout"]] += "\nfunc TestMain(m *testing.M) {\n\tSeed()\n\tm.Run()\n}\n"
    return files


class TestGoTest(WrongVersionTests, RecorderTests):
    shell = "go test ./..."
    detail = Detail.FUNCTIONS
    sources = ["shop.go"]  # noqa: RUF012
    scenes = SCENES
    files = COMMON | scene_files()
    own_tools = (
        ("go test -coverprofile=cover.out ./...", {}, "cover.out"),
        (
            "make test",
            {"Makefile": "test:\n\tgo test -cpuprofile cpu.out -o shop.out\n"},
            "cpu.out",
        ),
    )

    def test_an_overlay_is_compiled_under_the_projects_coverage_too(self, clone):
        self.create(clone)
        overlay = self.wrong_version(clone)
        seen = observe(clone, "go test -cover ./...", [], [SCENES["checkout"]], overlay=overlay)
        assert (len(seen.runs[0].failed), seen.overlaid) == (1, {"shop.go"}), seen.runs[0].output
        assert not running.can_overlay(clone.root, Command("go test -overlay=own.json ./..."))


def recorded(clone, files, shell="go test ./...", code=0):
    """Return the record of each test file, and the names of what each test reached."""
    files = COMMON | files
    clone.commit("Start", files)
    tests = [path for path in files if path.endswith("_test.go")]
    sources = [path for path in files if path.endswith(".go") and path not in tests]
    [run], records, _ = record(clone, shell, sources, tests)
    assert run.code == code, run.output
    reached = {}
    for _, its_tests in records.values():
        for test in its_tests:
            assert test.id in run.passed or code
            reached[test.id.partition("::")[2]] = names(test.callers)
    return {path: file for path, (file, _) in records.items()}, reached


def test_the_methods_of_a_suite_are_tests_of_the_file_that_has_them(clone):
    files, reached = recorded(clone, {"suite_test.go": SUITE, "methods_test.go": METHODS})
    assert reached == {
        "TestSuite": set(),
        "TestSuite/TestRefund": {"refund"},
        "TestSuite/TestOrder": {"label"},
    }
    assert files["suite_test.go"].functions == {}
    assert names(files["methods_test.go"].functions) == {"refund", "label"}
    assert names(files["methods_test.go"].fixtures) == {"seed"}
    assert "suite_test.go" in files["methods_test.go"].digests


@pytest.mark.parametrize("name", ["TestAlone", "TestSuite/TestRefund"])
def test_a_run_that_is_narrowed_to_one_test_has_its_functions_alone(clone, tmp_path, name):
    more = "func TestAlone(t *testing.T) { Refund() }\nfunc TestOther(t *testing.T) { Notify() }\n"
    text = SUITE + METHODS.removeprefix("package shop") + more
    clone.commit("Start", {**COMMON, "a_test.go": text})
    command = Command("go test ./...")
    [(_, words)] = running.select(clone.root, {"test": command}, {"a_test.go": text})
    words = running.only(clone.root, command, words, [f"example.com/shop::{name}"])
    (tmp_path / "recording").mkdir()
    request = RecordingRequest(
        tmp_path / "recording", clone.root, ["shop.go"], [], ["a_test.go"], calls=True
    )
    run = running.run(clone.root, command, words, 240, request)
    [(_, tests)] = reading.records(request, Detail.FUNCTIONS, run)
    [test] = [test for test in tests if test.id == f"example.com/shop::{name}"]
    assert names(test.callers) == {"refund"}
    assert "example.com/shop::TestOther" not in {test.id for test in tests}


def test_tests_that_run_at_the_same_time_are_told_apart(clone):
    tests = """
var turn = make(chan bool)

func TestFirst(t *testing.T) {
	t.Parallel()
	turn <- true
	Notify()
	<-turn
}

func TestSecond(t *testing.T) {
	t.Parallel()
	<-turn
	t.Run("late", func(t *testing.T) { t.Parallel(); Refund(); turn <- true })
}
"""
    _, reached = recorded(clone, {"a_test.go": HEADING + tests}, "go test -parallel 4 ./...")
    assert reached == {"TestFirst": {"notify", "deliver"}, "TestSecond": {"refund"}}


def test_external_tests_build_tags_and_the_start_up_of_each_package(clone):
    external = (
        '//go:build slow\n\npackage cart_test\n\nimport (\n\t"fmt"\n\t"example.com/shop"\n)\n\n'
        "func init() { shop.Seed() }\n\n"
        "func Example() {\n\tfmt.Println(shop.Refund())\n\t// Output: 0\n}\n"
    )
    tests = {
        "cart/cart.go": "package cart\n",
        "cart/cart_test.go": external,
        "a_test.go": HEADING + "func TestUnnamed(*testing.T) { label() }\n",
    }
    files, reached = recorded(clone, tests, "go test -tags slow ./...")
    assert reached == {"Example": {"refund"}, "TestUnnamed": {"label"}}
    assert names(files["cart/cart_test.go"].fixtures) == {"seed"}
    assert files["a_test.go"].fixtures == files["a_test.go"].startup == []


def test_odd_source_still_compiles_and_keeps_its_lines(clone):
    source = (
        'package shop // func no() {\r\n\r\nimport "runtime"\r\n\r\n'
        "const text = `é\nfunc quoted() {\n`\n"
        "func generic[T interface{ ~int }](\n\tv T, // {\n"
        ") struct{ v T } { return struct{ v T }{v} }\n"
        "func maker() func() interface{} { return nil }\n"
        "func line() int { _, _, n, _ := runtime.Caller(0); return n }\n"
    )
    test = (
        "func TestOdd(t *testing.T) {\n\tgeneric(1)\n\tmaker()\n\tif line() != 12 { t.Fail() }\n}\n"
    )
    _, reached = recorded(clone, {"odd.go": source, "a_test.go": HEADING + test})
    assert reached == {"TestOdd": {"generic", "maker", "line"}}


def test_the_projects_coverage_is_the_same_as_without_the_recorder(clone):
    shell = "go test -coverprofile=cover.out -covermode=atomic -coverpkg=./... ./..."
    test = HEADING + "func TestIt(t *testing.T) { Notify() }\n"
    _, reached = recorded(clone, {"a_test.go": test}, shell)
    assert reached == {"TestIt": {"notify", "deliver"}}
    profile = clone.read("cover.out")
    (clone.root / "cover.out").unlink()
    running.run(clone.root, Command(shell), [], 240)
    assert clone.read("cover.out") == profile


def test_a_second_run_is_not_answered_from_the_cache(clone):
    _, reached = recorded(clone, {"a_test.go": HEADING + "func TestIt(t *testing.T) { Seed() }\n"})
    _, records, _ = record(clone, "go test ./...", ["shop.go"], ["a_test.go"])
    assert names(records["a_test.go"][0].functions) == reached["TestIt"] == {"seed"}


def test_what_a_test_reached_before_its_process_died_is_kept(clone):
    test = (
        'package shop\nimport ("os"; "testing")\nfunc TestIt(t *testing.T) { Seed(); os.Exit(3) }\n'
    )
    _, reached = recorded(clone, {"a_test.go": test}, code=1)
    assert reached == {"TestIt": {"seed"}}


def test_a_failing_subtest_is_a_problem_of_its_file(clone):
    test = 'func TestIt(t *testing.T) { t.Run("a", func(t *testing.T) { t.Fail() }) }\n'
    files, _ = recorded(clone, {"a_test.go": HEADING + test}, code=1)
    assert "TestIt/a" in files["a_test.go"].problem


def test_a_command_with_an_overlay_of_its_own_keeps_it_and_records_nothing(clone):
    files = {
        "a_test.go": HEADING + "func TestIt(t *testing.T) { extra() }\n",
        "extra.txt": "package shop\nfunc extra() {}\n",
        "overlay.json": '{"Replace": {"extra.go": "extra.txt"}}',
    }
    clone.commit("Start", COMMON | files)
    shell = "go test -overlay overlay.json -vet=off ./..."
    runs, records, _ = record(clone, shell, ["shop.go"], ["a_test.go"])
    assert results(runs) == (["example.com/shop::TestIt"], [], [0])
    assert records["a_test.go"][0].problem == "the recorder saw none of its tests"
