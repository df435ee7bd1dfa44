from pathlib import Path

import pytest
from conformance import LanguageTests, RunnerTests, run_tests
from projects import DOUBLES, PROJECTS, ZERO

from rolling import languages
from rolling.authoring.draft.tree import Tree
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.languages.running import only, run, select

CHATTY = "module Tax\n  def self.tax(n)\n    print SAID\n    n / 2\n  end\nend\n"
UNLOADABLE = (
    ("require 'absent_gem'", "import", "absent_gem"),
    ("Shop::Rate", "name", "Shop"),
    ("def of(", "syntax"),
)
RAKE = {
    "rspec": "require 'rspec/core/rake_task'\nRSpec::Core::RakeTask.new(:spec)\n",
    "minitest": "require 'rake/testtask'\nRake::TestTask.new\n",
}
ONE_FOLDER = {  # these leave out the folders below
    "rspec": RAKE["rspec"].rstrip() + " { |t| t.pattern = 'spec/*_spec.rb' }\n",
    "minitest": RAKE["minitest"].rstrip() + " { |t| t.pattern = 'test/*_test.rb' }\n",
}
BUNDLE = 'ruby -e \'load Gem.bin_path("bundler", "bundle")\' exec'  # Debian's has a suffix

SPEC = """require "socket"
require "tax"
RSpec.describe Tax do
  it("skipped") { skip }
  it("pending") { pending; raise "not yet" }
  it("quotes") { expect("undefined method `x'").to eq("é\\xff") }
  it("new") { Tax.rate }
  it("service") { TCPSocket.new("127.0.0.1", UNHEARD) }
  it { expect(Tax.tax(0)).to be > -1 }
  context "é" do
    after { raise "late" }
    it("torn down") {}
  end
end
"""
TEST = """require "minitest/autorun"
require "socket"
require "tax"
class TaxTest < Minitest::Spec
  def test_skipped; skip; end
  def test_quotes; assert_equal "undefined method `x'", "é"; end
  def test_new; Tax.rate; end
  def test_service; TCPSocket.new("127.0.0.1", UNHEARD); end
  it("has no number") {}
end
"""
FAILURES = {"quotes": "behaviour", "new": "name rate", "service": "environment"}


class TestRuby(LanguageTests):
    cutting = (
        "spec/a_spec.rb",
        [
            "spec/a_spec.rb > Shop::Tax > .rate > in EUR > rounds > 0",
            "spec/a_spec.rb > Shop::Tax > `it { is_expected.to be > 1 }`",
            "spec/a_spec.rb > Shop::Tax > adds 2",
            "Shop::TaxTest#test_gone",
            "Shop::TaxTest#test_half_a_cent",
        ],
        """RSpec.describe Shop::Tax do
  it "rounds > 0" do
  end
-
-  describe ".rate" do
-    context 'in EUR' do
-      before { @rate = 1 }
-      it "rounds > 0", :slow do
-        text = <<~TEXT
-it's (
-        TEXT
-      end
-    end
-  end
  it { is_expected.to be > 0 }
-  it { is_expected.to be > 1 }
  [1, 2].each do |n|
-    it("adds #{n}") { expect(n).to match(/[(]\\)/) }
  end
end

class TaxTest < Minitest::Test
  @rate = 1
-  # The half cent.
-  def test_gone
-  end
-  test "half a cent" do
-  end
end

class OtherTest < Minitest::Test
  def test_gone; end
end
""",
    )
    defining = ("a.rb", {
        "Tax": "class Shop::Tax < Base\n  def of(n)\n    n # )\n  end\nend",
        "rate": 'def self.rate(a = "#{b["("]}")\n  1\nrescue Error\n  2\nensure\n  3\nend',
        "zero?": "private def zero? = true",
    })  # fmt: skip

    def test_the_tests_of_a_tool_that_is_carried_along_bring_no_command(self, clone):
        clone.write(files := {"tests/unity/spec/a_spec.rb": "", "tests/unity/test/test_a.rb": ""})
        assert (
            list(languages.of("a.rb").guesses(Tree(clone.root, FileKinds(clone.root), files))) == []
        )

    def test_files_are_told_apart(self):
        kinds = {
            "test/test_tax.rb": "test",
            "test/test_helper.rb": "support",
            "spec/support/shared_spec.rb": "support",
            "lib/test_mode.rb": "source",
            "shop.gemspec": "dependencies",
        }
        assert {path: FileKinds(Path()).of(path) for path in kinds} == kinds


@pytest.mark.toolchain
class TestRSpec(RunnerTests):
    runner, chatty, unloadable = "rspec", CHATTY, UNLOADABLE
    wrapped = (
        ("rspec --fail-fast --order defined --format json", {}),
        ("rake spec", {"Rakefile": RAKE["rspec"]}),
        (f"{BUNDLE} rspec", {"Gemfile": "gem 'rspec'\n"}),
    )
    awkward = (SPEC, {
        **FAILURES, "`it { expect(Tax.tax(0)).to be > -1 }`": "pass", "é > torn down": "behaviour",
    })  # fmt: skip

    @pytest.mark.parametrize(("shell", "body"), [("rspec", "exit"), ("rspec --dry-run", "")])
    def test_an_example_that_did_not_end_is_no_pass(self, clone, project, shell, body):
        clone.write({project.test: f"RSpec.describe('Tax') {{ it('a') {{ {body} }} }}"})
        result = run_tests(clone, shell, project.test)
        assert result.named and not result.passed

    @pytest.mark.parametrize("option", ["", "--only-failures", "--next-failure", "--tag focus"])
    def test_no_focus_or_earlier_run_picks_the_examples(self, clone, project, option):
        tests = project.tests(ZERO, DOUBLES)[project.test].replace('it "zero"', 'fit "zero"')
        files = {
            ".rspec": f"--require ./helper {option}",
            "helper.rb": "RSpec.configure { |c| c.filter_run_when_matching :focus\n"
            "c.example_status_persistence_file_path = 'examples.txt' }",
        }
        clone.commit("Start", {**files, project.test: tests})
        result = run(clone.root, Command("rspec"), [], 60)
        assert (result.passed, [*result.failed]) == ([project.id("zero")], [project.id("doubles")])
        assert clone.git("status", "--porcelain") == ""

    def test_the_command_cannot_have_snapshots_rewritten(self, clone, project):
        spec = "RSpec.describe(1) { it('a') { expect(ENV['UPDATE_SNAPSHOTS']).to be_nil } }"
        clone.write({project.test: spec})
        assert run_tests(clone, "UPDATE_SNAPSHOTS=true rspec", project.test).passed

    def test_a_file_that_the_project_excludes_is_not_run(self, clone, project):
        spec = clone.read(project.test)
        files = {"spec/live_spec.rb": spec, "engine/a_spec.rb": spec}
        clone.write({**files, ".rspec": "--exclude-pattern spec/live_spec.rb"})
        assert run_tests(clone, "rspec", *files).passed == ["engine/a_spec.rb > Tax > zero"]


@pytest.mark.toolchain
class TestMinitest(RunnerTests):
    runner, chatty, unloadable = "minitest", CHATTY, UNLOADABLE
    wrapped = (("rake test", {"Rakefile": ONE_FOLDER["minitest"]}),)
    awkward = (TEST, {**FAILURES, "has no number": "pass"})

    def test_with_no_file_every_test_runs_whatever_is_focused(self, clone, project):
        # This is how minitest-focus narrows a run.
        gem = "class Minitest::Test\n  def self.focus\n    ARGV << '--name=test_b'\n  end\nend\n"
        focused = "class BTest < Minitest::Test\n  focus\n  def test_b; end\nend\n"
        clone.write({"test/b_test.rb": f'require "minitest/autorun"\n{gem}{focused}'})
        result = run(clone.root, Command(project.shell), [], 60)
        assert sorted(result.passed) == ["BTest#test_b", project.id("zero")], result.output


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("runner", "shell"),
    [("rspec", "rake spec"), ("minitest", "rake test"), ("minitest", "make all")],
)
def test_a_task_runs_the_chosen_tests_and_none_that_it_leaves_out(clone, runner, shell):
    project = PROJECTS[runner].create(clone)
    folder = project.test.partition("/")[0]
    command = Command(shell)
    tests = project.tests(ZERO, DOUBLES)
    other = tests[project.test].replace("TaxTest", "OtherTest")
    live = {f"{folder}/live/db_{folder}.rb": "File.write('wiped', '')\n" + other}
    task = ONE_FOLDER[runner]
    clone.write({"Rakefile": task, "Makefile": f"all:\n\trake {folder}\n", **tests, **live})
    clone.write({f"{folder}/other_{folder}.rb": other})
    [(_, words)] = select(clone.root, {"test": command}, {**tests, **live})
    result = run(clone.root, command, words, 60)
    assert (result.passed, [*result.failed]) == ([project.id("zero")], [project.id("doubles")])
    result = run(clone.root, command, only(clone.root, command, words, [project.id("zero")]), 60)
    assert (result.passed, result.failed) == ([project.id("zero")], {})
    assert not (clone.root / "wiped").exists()


@pytest.mark.parametrize(
    ("files", "shell"),
    [
        ({"spec/a_spec.rb": ""}, "rspec"),
        ({"spec/a_spec.rb": "", "Gemfile": ""}, "bundle exec rspec"),
        ({"spec/a_spec.rb": "", "Gemfile": "", "bin/rspec": ""}, "bin/rspec"),
        ({"spec/a_spec.rb": "", "Rakefile": "task spec: :compile"}, "rake spec"),
        ({"test/a_test.rb": "", "Gemfile": "", "bin/rails": ""}, "bin/rails test"),
        ({"test/a_test.rb": "", "Rakefile": RAKE["minitest"]}, "rake test"),
        ({"test/a_test.rb": ""}, "ruby -Ilib -Itest"),
    ],
)
def test_a_suite_has_one_command(clone, files, shell):
    clone.write(files)
    guesses = languages.of("a.rb").guesses(Tree(clone.root, FileKinds(clone.root), files))
    assert [guess.shell for guess in guesses if guess.runner] == [shell]
