module RollingRecorder
  # Tells the timeline where the tests of RSpec and Minitest begin and end. Their ids are those that
  # rolling_results.rb reports.
  module Runners
    module RSpecExample
      def run(*)
        file = Runners.file_of_group(example_group)
        Timeline.for_test.test(self, file, Runners.id_of_example(self)) { super }
      end

      private

      def run_before_example
        super
        Timeline.current.enter(self, "own")
      end

      def run_after_example
        Timeline.current.enter(self, "fixture")
        super
      end
    end

    module RSpecGroup
      def run_before_context_hooks(*)
        Timeline.current.shared_fixture(Runners.file_of_group(self)) { super }
      end

      def run_after_context_hooks(*)
        Timeline.current.shared_fixture(Runners.file_of_group(self)) { super }
      end
    end

    module MinitestTest
      def run(*)
        extend(MinitestParts)
        file = Runners.file_of_test(self)
        Timeline.for_test.test(self, file, Runners.id_of_test(self)) { super }
      end
    end

    # This extends the test itself, so that it goes around the hooks of the test's own class.
    module MinitestParts
      def after_setup
        super
        Timeline.current.enter(self, "own")
      end

      def before_teardown
        Timeline.current.enter(self, "fixture")
        super
      end
    end

    # A test's code may be in a shared module or a macro, so a test belongs to the file that was
    # being loaded when it was defined, or else when its class was.
    module MinitestClass
      def inherited(test_class)
        Runners.note_file(test_class, nil)
        super
      end

      def method_added(name)
        Runners.note_file(self, name.to_s) if name.to_s.start_with?("test_")
        super
      end
    end

    HOOKS = { "RSpec::Core::Example" => RSpecExample, "Minitest::Test" => MinitestTest }.freeze
    CLASS_HOOKS = {
      "RSpec::Core::ExampleGroup" => RSpecGroup,
      "Minitest::Test" => MinitestClass,
    }.freeze
    TOP_LEVEL = ["<top (required)>", "<main>"].freeze
    @files = {} # by a Minitest class and the name of a test

    class << self
      # Put each hook in when Ruby opens the class that it is for.
      def follow
        trace = TracePoint.new(:class) do |event|
          opened = event.self
          name = Values.name_of(opened)
          opened.prepend(HOOKS[name]) if HOOKS[name]
          opened.singleton_class.prepend(CLASS_HOOKS[name]) if CLASS_HOOKS[name]
        end
        trace.enable
      end

      def file_of_group(group)
        outermost = group.parent_groups.last
        outermost && PROJECT.path_of(outermost.metadata[:absolute_file_path])
      end

      def id_of_example(example)
        metadata = example.metadata
        file = (metadata[:rerun_file_path] || metadata[:file_path]).delete_prefix("./")
        groups = example.example_group.parent_groups.reverse.map(&:description)
        untitled = metadata[:description_args].first.to_s.empty?
        title = untitled ? RollingResults.send(:code_as_title, metadata) : example.description
        steady([file, *groups, title].join(" > "))
      rescue StandardError # A runner that a test starts has no RollingResults, and needs no ids.
        ""
      end

      def note_file(test_class, name)
        loading = caller_locations.find { |frame| TOP_LEVEL.include?(frame.label) }
        @files[[test_class, name]] = loading && PROJECT.path_of(loading.absolute_path)
      end

      def file_of_test(test)
        @files[[test.class, test.name.to_s]] || @files[[test.class, nil]]
      end

      def id_of_test(test)
        steady("#{test.class.name}##{test.name.to_s.scrub.sub(/\Atest_0\d{3}_/, "test_")}")
      end

      private

      # Return an id without the addresses of objects, which differ in each run.
      def steady(id)
        id.scrub.gsub(/:0x\h{8,}/, "")
      end
    end
  end
end
