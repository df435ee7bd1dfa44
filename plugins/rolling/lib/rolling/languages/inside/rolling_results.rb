# Makes RSpec and Minitest write a line of JSON for each result. This loads before Bundler, so it
# requires nothing: even `json` would fix a version that the Gemfile may not allow.
module RollingResults
  PATH = ENV["ROLLING_RUBY"]
  @file = nil # opened before the tests, which may stub File

  class << self
    def start(reporter)
      return if @file
      ENV.delete("ROLLING_RUBY") # a runner that a test starts is not ours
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

  hooks = { "RSpec::Core::Reporter" => RSpecReporter, "Minitest::CompositeReporter" => MinitestReporter }
  name = Module.instance_method(:name)
  watch = TracePoint.new(:class) do |opened|
    hook = hooks[name.bind(opened.self).call]
    opened.self.prepend(hook) if hook
  end
  watch.enable if PATH
end
