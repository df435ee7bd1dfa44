module RollingRecorder
  # One part of one test, or the start-up. Its `fields` begin each of its events.
  class Moment
    attr_reader :fields

    def initialize(fields)
      @fields = fields
      @seen = {}.compare_by_identity
    end

    # Return the fields as JSON, without the braces.
    def members
      @members ||= Json.generate(fields)[1..-2]
    end

    # Say whether the function at this line is reached for the first time.
    def first_reach?(path, line)
      lines = (@seen[path] ||= {})
      lines[line] ? false : (lines[line] = true)
    end
  end

  # Knows which test a thread is running, and which part of it.
  #
  # The main thread has a timeline, and so has each worker thread that runs tests. A worker is put
  # in a ThreadGroup of its own. The threads that its tests start inherit the group, and find the
  # worker's timeline by it.
  class Timeline
    # This variable tells a process that a test starts which test it is a part of.
    INHERITED = "ROLLING_RECORDING_TEST"
    # These are bound now, since a test may stub them or freeze the clock.
    SET_VARIABLE = ENV.method(:store)
    CLOCK = Process.method(:clock_gettime)
    WORKERS = {}.compare_by_identity

    def self.current
      return MAIN if WORKERS.empty?
      WORKERS[Thread.current.group] || MAIN
    end

    # Return the timeline on which this thread is to run a test.
    def self.for_test
      return current if Thread.current == Thread.main || current != MAIN || MAIN.busy?
      WORKERS[ThreadGroup.new.add(Thread.current)] = new
    end

    attr_reader :moment

    def initialize(fields = nil)
      @idle = Moment.new("part" => "startup")
      @moment = fields ? Moment.new(fields) : @idle
      @runnable = nil
      @parts = {}
    end

    def busy?
      !@moment.equal?(@idle)
    end

    # Run a test in the block, and time it. Tests that it runs itself count as a part of it.
    def test(runnable, file, id)
      return yield if busy?
      test = { "file" => file, "test" => id }
      @runnable = runnable
      @parts = %w[fixture own].to_h { |part| [part, Moment.new(test.merge("part" => part))] }
      began = CLOCK.call(Process::CLOCK_MONOTONIC)
      begin
        during(@parts["fixture"]) { yield }
      ensure
        @runnable = nil
        RollingRecorder.emit(test.merge("seconds" => CLOCK.call(Process::CLOCK_MONOTONIC) - began))
      end
    end

    # Count what is called from now on as this part of the running test.
    def enter(runnable, part)
      move_to(@parts[part]) if runnable.equal?(@runnable)
    end

    # Count the calls in the block as a fixture that several tests of a file share.
    def shared_fixture(file, &block)
      return yield if busy?
      during(Moment.new("file" => file, "part" => "fixture"), &block)
    end

    private

    def during(moment)
      move_to(moment)
      yield
    ensure
      move_to(@idle)
    end

    def move_to(moment)
      @moment = moment
      return unless equal?(MAIN) # Workers share one environment, so they must not set it.
      SET_VARIABLE.call(INHERITED, busy? ? "{#{moment.members}}" : nil)
    end

    MAIN = new(ENV[INHERITED] && Json.parse(ENV[INHERITED]))
  end
end
