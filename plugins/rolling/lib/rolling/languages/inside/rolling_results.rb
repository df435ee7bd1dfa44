# Makes RSpec and Minitest run the chosen files, whatever is focused or failed last time, and write
# a line of JSON for each result. This loads before Bundler, so it requires nothing: even `json`
# would load a version that the Gemfile may not allow.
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
      CHOSEN.any? { |chosen| path == chosen || path.start_with?("#{chosen}/") }
    end

    # Say whether a Minitest class, or one of its tests, is written in a chosen file.
    def chosen_class?(test_class)
      locations = test_class.public_instance_methods.grep(/\Atest_/).map do |name|
        test_class.instance_method(name).source_location
      end
      locations << location_of(test_class)
      locations.compact.any? { |file, _line| chosen?(file) }
    end

    def start(reporter)
      return unless starting?
      # A runner that a test starts must not load this hook, or write to our report.
      ENV.delete_if { |name, _| name.start_with?("ROLLING_RUBY") }
      ENV["RUBYOPT"] = ENV["RUBYOPT"].to_s.sub("-rrolling_results", "")
      @file = File.open(PATH, "ab")
      @reporter = reporter
      @file.sync = true
      @file.write("{}\n") # an empty object says that the runner has started
    end

    def record(reporter, test, status, message = "")
      return unless reporter.equal?(@reporter)
      test = test.scrub.gsub(/:0x\h{8,}/, "") # an object's address differs in each run
      @file.write(%({"test":#{quote(test)},"status":"#{status}","message":#{quote(message)}}\n))
    end

    def record_example(reporter, example, status, error = nil)
      metadata = example.metadata
      groups = example.example_group.parent_groups.reverse.map(&:description)
      untitled = metadata[:description_args].first.to_s.empty?
      title = untitled ? code_as_title(metadata) : example.description
      file = (metadata[:rerun_file_path] || metadata[:file_path]).sub(%r{\A\./}, "")
      message = error ? explain(error) : ""
      record(reporter, [file, *groups, title].join(" > "), status, message)
    end

    def explain(error)
      if defined?(error.all_exceptions)
        return error.all_exceptions.map { |inner| explain(inner) }.join("\n")
      end
      kind = error.class.name.to_s
      kind = "Assertion" if kind.start_with?("RSpec::Expectations::", "Minitest::Assertion")
      "#{kind}: #{error.message}"
    end

    def minitest_status(result)
      return "skipped" if result.skipped?
      result.passed? ? "passed" : "failed"
    end

    private

    def location_of(test_class)
      Object.const_source_location(test_class.name.to_s)
    rescue NameError # a spec's class has its title for a name
      nil
    end

    # Name an example that has no title by its first line of code. RSpec would name it by its line
    # number, or by the last matcher that it reached, and both of those change between runs.
    def code_as_title(metadata)
      lines = IO.binread(metadata[:absolute_file_path]).force_encoding("UTF-8").scrub.lines
      first, second = lines[metadata[:line_number] - 1, 2].map(&:strip)
      only_opens_block = first =~ /(\bdo|\{)\z/
      "`#{only_opens_block ? second : first}`"
    rescue StandardError
      "`?`"
    end

    # Return the text as a JSON string, in bytes.
    def quote(text)
      escaped = text.b.gsub(/["\\\x00-\x1f]/n) { |byte| format("\\u%04x", byte.ord) }
      %("#{escaped}").b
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
      default_folder = File.join(File.realpath("."), default_path, "")
      elsewhere = CHOSEN.reject { |path| "#{path}/".start_with?(default_folder) }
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
      unless RollingResults.started?
        %i[focus focused last_run_status].each { |tag| inclusions.delete(tag) }
      end
      super
    end
  end

  module MinitestMain
    def process_args(words = [])
      return super unless RollingResults.starting?
      if RollingResults.choosing?
        Minitest::Runnable.runnables.select! { |runnable| RollingResults.chosen_class?(runnable) }
      end
      super(words + WORDS)
    end
  end

  # The gem minitest-focus runs nothing but the tests that are marked with `focus`, so this turns
  # that method off. Without the gem, calling `super` raises the error that Ruby would have raised.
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
      status = RSpec.configuration.dry_run? ? "skipped" : "passed"
      RollingResults.record_example(self, example, status)
      super
    end

    def example_failed(example)
      RollingResults.record_example(self, example, "failed", example.execution_result.exception)
      super
    end

    def example_pending(example)
      RollingResults.record_example(self, example, "skipped")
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
      status = RollingResults.minitest_status(result)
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

  # Neither runner is loaded yet, so each hook goes in when Ruby opens the class that it is for.
  real_name = Module.instance_method(:name) # a class may override its own `name`
  trace = TracePoint.new(:class) do |event|
    opened = event.self
    name = real_name.bind(opened).call
    opened.prepend(hooks[name]) if hooks[name]
    opened.singleton_class.prepend(class_hooks[name]) if class_hooks[name]
  end
  trace.enable
end
