# Makes RSpec and Minitest run the chosen files, whatever is focused or failed last time, and write
# a line of JSON for each result. This loads before Bundler, so it requires nothing: even `json`
# would fix a version that the Gemfile may not allow.
module RollingResults
  PATH = ENV["ROLLING_RUBY"]
  CHOSEN = ENV["ROLLING_RUBY_CHOSEN"].to_s.split("\n") # files and folders, by their real paths
  WORDS = ENV["ROLLING_RUBY_WORDS"].to_s.split("\n")
  BARE = ENV["ROLLING_RUBY_BARE"] == "yes" # the command leaves it to each call to name its files
  ENV.delete("UPDATE_SNAPSHOTS") # with any value, rspec-snapshot rewrites what it expects
  @reporter = nil
  @file = nil # opened before the tests, which may stub File

  class << self
    def started?
      !@file.nil?
    end

    def starting?
      PATH && !started?
    end

    def choosing?
      starting? && !CHOSEN.empty?
    end

    def chosen?(file)
      return false unless file && File.exist?(file)
      path = File.realpath(file)
      CHOSEN.any? { |one| path == one || path.start_with?("#{one}/") }
    end

    # Whether a class of Minitest's, or one of its tests, is written in a chosen file.
    def chosen_class?(tests)
      places = tests.public_instance_methods.grep(/\Atest_/).map do |name|
        tests.instance_method(name).source_location
      end
      places << home_of(tests)
      places.compact.any? { |file, _| chosen?(file) }
    end

    def start(reporter)
      return unless starting?
      # A runner that a test starts is not ours.
      ENV.delete_if { |name, _| name.start_with?("ROLLING_RUBY") }
      ENV["RUBYOPT"] = ENV["RUBYOPT"].to_s.sub("-rrolling_results", "")
      @reporter, @file = reporter, File.open(PATH, "ab")
      @file.sync = true
      @file.write("{}\n")
    end

    def record(reporter, test, status, message = "")
      return unless reporter.equal?(@reporter)
      test = test.scrub.gsub(/:0x\h{8,}/, "")
      @file.write(%({"test":#{quote(test)},"status":"#{status}","message":#{quote(message)}}\n))
    end

    def example(reporter, example, status, error = nil)
      about = example.metadata
      groups = example.example_group.parent_groups.reverse.map(&:description)
      title = about[:description_args].first.to_s.empty? ? code(about) : example.description
      file = (about[:rerun_file_path] || about[:file_path]).sub(%r{\A\./}, "")
      record(reporter, [file, *groups, title].join(" > "), status, error ? explain(error) : "")
    end

    def explain(error)
      return error.all_exceptions.map { |e| explain(e) }.join("\n") if defined?(error.all_exceptions)
      kind = error.class.name.to_s
      "#{kind =~ /\A(RSpec::Expectations::|Minitest::Assertion)/ ? "Assertion" : kind}: #{error.message}"
    end

    private

    def home_of(tests)
      Object.const_source_location(tests.name.to_s)
    rescue NameError # a spec's class has its title for a name
      nil
    end

    # RSpec calls an example with no title after its line, or after the last matcher that it reached.
    def code(about)
      lines = IO.binread(about[:absolute_file_path]).force_encoding("UTF-8").scrub.lines
      first, second = lines[about[:line_number] - 1, 2].map(&:strip)
      "`#{first =~ /(\bdo|\{)\z/ ? second : first}`"
    rescue StandardError
      "`?`"
    end

    def quote(text)
      %("#{text.b.gsub(/["\\\x00-\x1f]/n) { |byte| format("\\u%04x", byte.ord) }}").b
    end
  end

  module RSpecOptions
    def initialize(words)
      super(RollingResults.starting? ? words + WORDS : words)
    end
  end

  module RSpecConfiguration
    def files_to_run
      return super unless RollingResults.choosing?
      files = super.select { |file| RollingResults.chosen?(file) }
      return files unless BARE
      # What is under the default path, and yet not among its files, was excluded on purpose.
      usual = File.join(File.realpath("."), default_path, "")
      elsewhere = CHOSEN.reject { |path| "#{path}/".start_with?(usual) }
      files | get_files_to_run(elsewhere)
    end

    def only_failures?
      RollingResults.started? && super
    end

    # The file lists each example, and decides what the person's next --only-failures runs.
    def example_status_persistence_file_path=(path)
      super if RollingResults.started?
    end
  end

  module RSpecFilters
    def prune(examples)
      %i[focus focused last_run_status].each { |tag| inclusions.delete(tag) } unless RollingResults.started?
      super
    end
  end

  module MinitestMain
    def process_args(words = [])
      return super unless RollingResults.starting?
      if RollingResults.choosing?
        Minitest::Runnable.runnables.select! { |tests| RollingResults.chosen_class?(tests) }
      end
      super(words + WORDS)
    end
  end

  # The gem minitest-focus runs nothing but the tests that are marked with it.
  module MinitestFocus
    def focus(*)
      super unless defined?(super)
    end
  end

  module RSpecReporter
    def start(*)
      RollingResults.start(self)
      super
    end

    def example_passed(example)
      RollingResults.example(self, example, RSpec.configuration.dry_run? ? "skipped" : "passed")
      super
    end

    def example_failed(example)
      RollingResults.example(self, example, "failed", example.execution_result.exception)
      super
    end

    def example_pending(example)
      RollingResults.example(self, example, "skipped")
      super
    end

    def notify_non_example_exception(error, context)
      RollingResults.start(self)
      RollingResults.record(self, context.lines.first.strip, "error", RollingResults.explain(error))
      super
    end

    def fail_fast_limit_met?
      false
    end
  end

  module MinitestReporter
    def start(*)
      RollingResults.start(self)
      super
    end

    def record(result)
      owner = defined?(result.klass) ? result.klass : result.class.name
      name = result.name.to_s.sub(/\Atest_0\d{3}_/, "test_") # `it` numbers its tests in order
      status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
      message = result.failure ? RollingResults.explain(result.failure.error) : ""
      RollingResults.record(self, "#{owner}##{name}", status, message)
      super
    end
  end

  hooks = {
    "RSpec::Core::ConfigurationOptions" => RSpecOptions,
    "RSpec::Core::Configuration" => RSpecConfiguration,
    "RSpec::Core::FilterManager" => RSpecFilters,
    "RSpec::Core::Reporter" => RSpecReporter,
    "Minitest::CompositeReporter" => MinitestReporter,
  }
  class_hooks = { "Minitest" => MinitestMain, "Minitest::Test" => MinitestFocus }
  name = Module.instance_method(:name)
  watch = TracePoint.new(:class) do |opened|
    called = name.bind(opened.self).call
    opened.self.prepend(hooks[called]) if hooks[called]
    opened.self.singleton_class.prepend(class_hooks[called]) if class_hooks[called]
  end
  watch.enable
end
