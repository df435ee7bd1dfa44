module RollingRecorder
  # Reports every call that a test itself makes, with its values and what came of it.
  class CallWatcher
    MOST_CALLS = 50_000
    PROCESS_ID = Process.method(:pid) # This is bound now, since a test may stub it.
    # A call that has not ended. One that is not reported has no id.
    Call = Struct.new(:id, :line, :unwinding)

    # Ruby reports a method that an exception ends as if it had returned nil. So the open calls are
    # marked at a `raise`, and cleared when a `rescue` clause matches, which it does by `===`.
    def initialize(only)
      @only = only
      @count = 0
      @rescues = TracePoint.new(:c_return) { |event| mark_open_calls(false) if rescued?(event) }
      TracePoint.new(:raise) { on_raise }.enable
    end

    def watch(code, path)
      return unless PROJECT.source?(path)
      last_lines = last_lines_in(code)
      trace = TracePoint.new(:call, :return) do |event|
        event.event == :call ? on_call(event, path) : on_return(event, last_lines)
      rescue StandardError # An error here would be raised in the project's code.
        nil
      end
      trace.enable(target: code)
    end

    private

    # Return the calls that are open in this fiber, with the innermost last.
    def stack
      Thread.current[:rolling_recorder_calls] ||= []
    end

    def wanted?
      fields = Timeline.current.moment.fields
      return false unless fields["part"] == "own" && @count < MOST_CALLS
      @only.empty? || fields["test"] == @only
    end

    def on_call(event, path)
      parent = stack.last&.id
      call = Call.new(nil, event.lineno, false)
      stack.push(call)
      return unless wanted?
      call.id = "#{PROCESS_ID.call}.#{@count += 1}"
      function = [path, event.lineno, event.method_id]
      args = arguments(event)
      RollingRecorder.emit(call: call.id, parent: parent, function: function, args: args)
      RollingRecorder.emit(cut: true) if @count == MOST_CALLS
    end

    def on_return(event, last_lines)
      call = stack.pop
      return unless call&.id
      # C code, such as that of `loop`, rescues with no event. The method then runs to its `end`.
      reached_end = event.lineno > call.line && event.lineno == last_lines[call.line]
      if call.unwinding && nil.equal?(event.return_value) && !reached_end
        RollingRecorder.emit(call: call.id, raises: true)
      else
        mark_open_calls(false) if call.unwinding
        RollingRecorder.emit(call: call.id, returns: Values.show(event.return_value))
      end
    end

    def on_raise
      return unless stack.last&.id
      mark_open_calls(true)
      @rescues.enable unless @rescues.enabled? # It slows all code, so it waits until it is needed.
    end

    def rescued?(event)
      return false unless event.method_id == :=== && true.equal?(event.return_value)
      Class === event.self && Exception >= event.self
    end

    def mark_open_calls(unwinding)
      stack.each { |call| call.unwinding = unwinding }
    end

    def arguments(event)
      variables = event.binding
      names = event.parameters.map { |kind, name| name unless kind == :block }
      # An anonymous parameter has no name, or one such as `*`.
      (names & variables.local_variables).to_h do |name|
        [name, Values.show(variables.local_variable_get(name))]
      end
    end

    # Return the line of each method's `end`, by the line of its `def`.
    def last_lines_in(code, found = {})
      returns = code.trace_points.select { |_line, event| event == :return }
      found[code.first_lineno] = returns.map(&:first).max unless returns.empty?
      code.each_child { |child| last_lines_in(child, found) }
      found
    end
  end
end
