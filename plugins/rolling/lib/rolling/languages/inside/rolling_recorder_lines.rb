module RollingRecorder
  # Reports the first execution of each watched line. It leaves `Coverage` to the project, since a
  # process has only one.
  class LineWatcher
    def initialize(root, lines)
      @waiting = lines.select { |path, _| path.end_with?(".rb") }
      @waiting.transform_values! { |numbers| numbers.to_h { |number| [number, true] } }
      @files = Project.new(root, @waiting.keys, [])
    end

    def start
      @waiting.each_key { |path| RollingRecorder.emit(executed: path, lines: []) }
      # Bundler loads whatever a gemspec requires before it loads the recorder.
      $LOADED_FEATURES.each do |file|
        path = @files.path_of(file)
        RollingRecorder.emit(executed: path, lines: nil) if path
      end
      trace = TracePoint.new(:script_compiled) do |event|
        code = event.instruction_sequence
        path = !event.eval_script && @files.path_of(code.absolute_path)
        watch(code, path) if path
      end
      trace.enable
    end

    private

    def watch(code, path)
      statements = lines_in(code)
      RollingRecorder.emit(statements: path, lines: statements)
      waiting = @waiting[path]
      return if statements.none? { |line| waiting[line] }
      trace = TracePoint.new(:line) do |event|
        RollingRecorder.emit(executed: path, lines: [event.lineno]) if waiting.delete(event.lineno)
      end
      trace.enable(target: code)
    end

    def lines_in(code)
      lines = code.trace_points.select { |_line, event| event == :line }.map(&:first)
      code.each_child { |child| lines.concat(lines_in(child)) }
      lines
    end
  end
end
