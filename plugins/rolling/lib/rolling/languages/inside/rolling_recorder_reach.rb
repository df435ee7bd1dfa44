module RollingRecorder
  # Reports the first call of each function in each part of a test.
  #
  # A suite has many thousands of these events, and making their JSON would be most of the cost of
  # recording. So each is put together from pieces of text that are made once.
  class ReachWatcher
    NEAR = 4 # A caller is usually within this many frames, and the whole stack is slow to fetch.

    def initialize
      @places = Hash.new { |places, path| places[path] = {} }.compare_by_identity
    end

    def watch(code, path)
      trace = PROJECT.source?(path) ? source_trace(path) : helper_trace(path)
      trace.enable(target: code)
    end

    private

    def source_trace(path)
      TracePoint.new(:call) do |event|
        moment = Timeline.current.moment
        report(moment, path, event) if moment.first_reach?(path, event.lineno)
      end
    end

    # All that matters of a helper is that a test depends on its file, so one event is enough.
    # Blocks count too, since factories and shared examples have no methods.
    def helper_trace(path)
      TracePoint.new(:call, :b_call) do |event|
        moment = Timeline.current.moment
        report(moment, path, event) if moment.first_reach?(path, :any)
      end
    end

    def report(moment, path, event)
      function = place(path, event.lineno, event.method_id || "")
      # The frames to skip are this method, the TracePoint's block and the function itself.
      called_by = nearest_source(caller_locations(3, NEAR))
      called_by ||= nearest_source(caller_locations(3 + NEAR)) || "null"
      RollingRecorder.write(%({#{moment.members},"function":#{function},"caller":#{called_by}}\n))
    rescue StandardError # An error here would be raised in the project's code.
      nil
    end

    def nearest_source(frames)
      frames&.each do |frame|
        path = PROJECT.path_of(frame.absolute_path)
        next unless path && PROJECT.source?(path)
        name = frame.base_label # The body of a class or a file has a name such as `<class:Cart>`.
        return place(path, frame.lineno, name) unless name.match?(/\A<\w/)
      end
      nil
    end

    # Return the JSON for the function that has this line.
    def place(path, line, name)
      @places[path][line] ||= Json.generate([path, line, name])
    end
  end
end
