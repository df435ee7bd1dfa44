"""Ruby's recorder under RSpec and Minitest, with Minitest's threads and forked workers."""

import pytest
from recorder_conformance import (
    RecorderTests,
    WrongVersionTests,
    names,
    observe,
    record,
    short_name,
)
from support import need

from rolling.languages import running
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Command
from rolling.recording import calls
from rolling.recording.working_files import WorkingFiles

pytestmark = pytest.mark.toolchain

SHOP = """\
class Shop
  def seed
    1
  end

  def checkout(item, number)
    total([item] * number)
  end

  def total(items)
    items.sum { |item| price(item) }
  end

  def price(item)
    3
  end

  def pay(way)
    send("pay_#{way}")
  end

  def pay_card
    "card"
  end

  def pay_cash
    "cash"
  end

  def ship
    parcel = Fiber.new do
      Fiber.yield
      label
    end
    parcel.resume
    parcel.resume
  end

  def label
    "sent"
  end

  def notify
    Thread.new { deliver }.value
  end

  def deliver
    "done"
  end

  def refund
    0
  end
end
"""
CHECKS = {
    "checkout": ('checkout("tea", 2)', "6"),
    "dispatch": ('pay("card")', '"card"'),
    "later": ("ship", '"sent"'),
    "thread": ("notify", '"done"'),
    "failing": ("refund", "1"),
}
SPECS = {scene: f"spec/{scene}_spec.rb" for scene in CHECKS}
TESTS = {scene: f"test/{scene}_test.rb" for scene in CHECKS}
COMMON = {".gitignore": "covered\nGemfile.lock\n", "lib/shop.rb": SHOP}
RAKEFILE = 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n'
COVERAGE = {
    "cover.rb": """\
require "coverage"
Coverage.start
at_exit do
  _, lines = Coverage.result.find { |file, _| file.end_with?("lib/shop.rb") }
  File.write("covered", lines.inspect) if lines
end
"""
}
# Each test runs in a fork that ends without its exit handlers, and sends its result to the parent.
FORKING = """\
class Forking
  def start; end
  def shutdown; end

  def <<(job)
    test_class, name, reporter = job
    reader, writer = IO.pipe
    worker = fork do
      writer.write(Marshal.dump(test_class.new(name).run))
      exit!
    end
    writer.close
    reporter.record(Marshal.load(reader.read))
    Process.wait(worker)
  end
end
Minitest.parallel_executor = Forking.new
Minitest::Test.parallelize_me!
"""
THREADS = """\
Minitest.parallel_executor = Minitest::Parallel::Executor.new(2)
Minitest::Test.parallelize_me!
"""


@pytest.fixture(autouse=True)
def ruby():
    for program in ("ruby", "rspec", "rake"):
        need(program)


def as_specs():
    files = {}
    for scene, (call, expected) in CHECKS.items():
        before = "  before { Shop.new.seed }\n" if scene == "checkout" else ""
        example = f'  it("works") {{ expect(Shop.new.{call}).to eq {expected} }}\n'
        files[SPECS[scene]] = f'require "shop"\nRSpec.describe Shop do\n{before}{example}end\n'
    return files


def as_classes(helper=""):
    files = {
        "Rakefile": RAKEFILE,
        "test/test_helper.rb": f'require "minitest/autorun"\nrequire "shop"\n{helper}',
    }
    for scene, (call, expected) in CHECKS.items():
        heading = f'require_relative "test_helper"\nclass {scene.title()}Test < Minitest::Test\n'
        before = "  def setup\n    Shop.new.seed\n  end\n" if scene == "checkout" else ""
        test = f"  def test_it\n    assert_equal {expected}, Shop.new.{call}\n  end\n"
        files[TESTS[scene]] = f"{heading}{before}{test}end\n"
    return files


class RubyRecorderTests(RecorderTests):
    detail = Detail.CALLS
    sources = ["lib/shop.rb"]  # noqa: RUF012


class TestRSpec(WrongVersionTests, RubyRecorderTests):
    shell = "rspec"
    scenes = SPECS
    files = COMMON | as_specs()
    own_tools = (("rspec --require ./cover", COVERAGE, "covered"),)


class TestMinitest(RubyRecorderTests):
    shell = "ruby -Ilib -Itest"
    scenes = TESTS
    files = COMMON | as_classes()
    own_tools = (('RUBYOPT="-r./cover $RUBYOPT" rake test', COVERAGE, "covered"),)


class TestMinitestInThreads(TestMinitest):
    shell = "rake test"
    files = COMMON | as_classes(THREADS)
    own_tools = (("ruby -Ilib -Itest -r./cover", COVERAGE, "covered"),)


class TestMinitestInForks(TestMinitest):
    shell = "rake test"
    files = COMMON | as_classes(FORKING)


def recorded_spec(clone, body, source=SHOP, with_calls=False, shell="rspec"):
    path = "spec/a_spec.rb"
    spec = f'require "shop"\nRSpec.describe "Shop" do\n{body}end\n'
    clone.commit("Start", {**COMMON, "lib/shop.rb": source, path: spec})
    [run], records, traced = record(clone, shell, ["lib/shop.rb"], [path], with_calls)
    assert run.code == 0, run.output
    if with_calls:
        return {short_name(call.function): call for _, call in calls.flattened(traced)}
    file, tests = records[path]
    assert {test.id for test in tests} == set(run.passed)
    return file, reached_by(tests)


def reached_by(tests):
    return {test.id.rpartition(" > ")[2]: names(test.callers) for test in tests}


def test_tests_that_run_at_once_keep_their_own_calls_and_threads(clone):
    test = """\
require_relative "test_helper"
class BothTest < Minitest::Test
  ASKED, ANSWERED = Queue.new, Queue.new

  def test_notify
    ASKED.pop
    Shop.new.notify
    ANSWERED << true
  end

  def test_refund
    ASKED << true
    Thread.start { Shop.new.refund }.join
    ANSWERED.pop
  end
end
"""
    path = "test/both_test.rb"
    clone.commit("Start", {**COMMON, **as_classes(THREADS), path: test})
    _, records, _ = record(clone, "ruby -Ilib -Itest", ["lib/shop.rb"], [path])
    assert reached_by(records[path][1]) == {
        "BothTest#test_notify": {"notify", "deliver"},
        "BothTest#test_refund": {"refund"},
    }


def test_a_shared_test_belongs_to_the_file_that_takes_it_in(clone):
    shared = "module Refunds\n  def test_refund\n    Shop.new.refund\n  end\nend\n"
    test = (
        'require_relative "test_helper"\ndescribe "A café" do\n  include Refunds\n'
        '  it("labels") { Shop.new.label }\nend\n'
    )
    path = "test/café_test.rb"
    clone.git("config", "core.quotePath", "false")
    clone.commit("Start", {**COMMON, **as_classes(shared), path: test})
    [run], records, _ = record(clone, "ruby -Ilib -Itest", ["lib/shop.rb"], [path])
    file, tests = records[path]
    reached = reached_by(tests)
    assert reached == {"A café#test_refund": {"refund"}, "A café#test_labels": {"label"}}
    assert set(reached) == set(run.passed)
    assert "test/test_helper.rb" in file.digests


def test_hooks_and_loading_are_told_from_an_example_and_its_lazy_subject(clone):
    body = """\
  Shop.new.pay_cash
  before(:context) { Shop.new.seed }
  after { Shop.new.label }
  subject { Shop.new.refund }
  it { is_expected.to eq 0 }
"""
    file, reached = recorded_spec(clone, body)
    assert (names(file.startup), names(file.fixtures)) == ({"pay_cash"}, {"seed", "label"})
    assert reached == {"`it { is_expected.to eq 0 }`": {"refund"}}


def test_a_process_that_a_test_starts_is_part_of_that_test(clone):
    body = """\
  it("is quiet") {}
  it "runs a command" do
    command = %w[ruby -w -rshop -e] << "Shop.new.refund"
    expect(IO.popen({ "RUBYLIB" => "lib" }, command, err: %i[child out], &:read)).to eq ""
  end
"""
    _, reached = recorded_spec(clone, body)
    assert reached == {"is quiet": set(), "runs a command": {"refund"}}


def test_source_that_is_loaded_before_the_recorder_is_recorded(clone):
    shell = 'RUBYOPT="-r./lib/shop $RUBYOPT" rspec'
    _, reached = recorded_spec(clone, '  it("refunds") { Shop.new.refund }\n', shell=shell)
    assert reached == {"refunds": {"refund"}}


def test_a_test_that_stubs_what_the_recorder_uses_is_recorded_all_the_same(clone):
    body = """\
  before do
    expect(File).not_to receive(:realpath)
    expect(ENV).not_to receive(:store)
  end
  it("refunds") { Shop.new.refund }
"""
    _, reached = recorded_spec(clone, body)
    assert reached == {"refunds": {"refund"}}


def test_values_are_plain_data_with_secrets_masked_and_nothing_else_is_touched(clone):
    source = """\
class Lazy < BasicObject
  def method_missing(*)
    ::Kernel.exit!(1)
  end
end

def log_in(user, password, rows, *, way: :card, **more, &block)
  user
end
"""
    body = """\
  it("logs in") { log_in(Lazy.new, "hunter2-s3cret", [*0..8], 1, api_key: "q8Zr4LmN0pXv7Tb2"); 1 }
"""
    log_in = recorded_spec(clone, body, source, with_calls=True)["log_in"]
    assert log_in.returns == "<Lazy>"
    assert log_in.args == {
        "user": "<Lazy>",
        "password": '"[masked]"',
        "rows": "[0, 1, 2, 3, 4, and 4 more]",
        "way": ":card",
        "more": '{api_key: "[masked]"}',
    }


def test_a_method_that_raises_is_told_from_one_that_returns_nil(clone):
    source = """\
def refuse
  raise ArgumentError
end

def pass_on
  return refuse
rescue KeyError
  1
ensure
  tidy
end

def tidy
  nil
end

def forgive
  pass_on
rescue ArgumentError
  return
end

def drain
  loop { [].each.next }
  nil
end
"""
    found = recorded_spec(clone, '  it("goes on") { forgive; drain }\n', source, with_calls=True)
    assert {name for name, call in found.items() if call.raises} == {"refuse", "pass_on"}
    assert {found[name].returns for name in ("tidy", "forgive", "drain")} == {"nil"}


def test_the_calls_of_one_example_leave_out_another_whose_title_matches(clone, tmp_path):
    body = '  it("pays") { Shop.new.pay_card }\n  it("pays in cash") { Shop.new.pay_cash }\n'
    path, test = "spec/a_spec.rb", "spec/a_spec.rb > Shop > pays"
    clone.commit("Start", {**COMMON, path: f'require "shop"\nRSpec.describe Shop do\n{body}end\n'})
    command, folder = Command("rspec"), tmp_path / "recording"
    folder.mkdir()
    request = RecordingRequest(folder, clone.root, ["lib/shop.rb"], [path], [path], True, test)
    words = running.only(clone.root, command, [path], [test])
    assert len(running.run(clone.root, command, words, 240, request).passed) == 2
    traced = calls.from_events(request.events(), WorkingFiles(clone.root))
    assert [call.function for call in traced] == ["lib/shop.rb#Shop.pay_card"]


def test_an_overlay_is_loaded_by_the_tests_and_by_no_other_step(clone):
    clone.commit("Start", COMMON | as_specs())
    shell = "ruby -Ilib -e 'require %(shop); exit Shop.new.refund' && rspec"
    overlay = {"lib/shop.rb": SHOP.replace("    0\n", "    1\n")}
    seen = observe(clone, shell, [], [SPECS["failing"]], overlay=overlay)
    assert (seen.runs[0].code, len(seen.runs[0].passed), seen.overlaid) == (0, 1, {"lib/shop.rb"})
