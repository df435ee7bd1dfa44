module RollingRecorder
  # Has `require` and `load` take an overlay's text in place of a file's own. Ruby asks `load_iseq`
  # for a file's code before it reads the file, so the text is compiled in memory and cached nowhere.
  class Overlay
    # This variable tells a worker, or a test's subprocess, that it is a part of the tests.
    INHERITED = "ROLLING_RECORDING_TESTS_BEGUN"
    RUNNERS = %w[rspec rake_test_loader.rb].freeze

    def initialize(root, texts, tests)
      @texts = texts
      @overlaid = Project.new(root, texts.keys, [])
      @tests = Project.new(root, tests, [])
      @is_test_process = ENV.key?(INHERITED)
    end

    def install
      overlay = self
      hook = Module.new do
        define_method(:load_iseq) { |file| overlay.code_of(file) || (super(file) if defined?(super)) }
      end
      RubyVM::InstructionSequence.singleton_class.prepend(hook)
    end

    # Return the code to run for a file, or nil if that is the file's own.
    def code_of(file)
      path = test_process?(file) && @overlaid.path_of(file)
      return unless path
      code = RubyVM::InstructionSequence.compile(@texts[path], file, Project::REAL_PATH.call(file))
      RollingRecorder.emit(overlaid: path)
      code
    rescue SyntaxError => error
      RollingRecorder.emit(uncompiled: path, message: error.message)
      raise
    end

    private

    # Another step of the command, such as a migration, may work on real data. It gets the real files.
    def test_process?(file)
      return true if @is_test_process
      is_runner = RUNNERS.include?(File.basename($PROGRAM_NAME))
      return false unless is_runner || @tests.path_of($PROGRAM_NAME) || @tests.path_of(file)
      ENV[INHERITED] = "1"
      @is_test_process = true
    end
  end
end
