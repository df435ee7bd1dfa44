# Records what Ruby's tests call. languages/recorders.py describes the events that it writes.
#
# This loads before Bundler, so its parts require no library: that would load a version which the
# Gemfile may not allow.
begin
  require_relative "rolling_recorder_json"
  require_relative "rolling_recorder_project"
  require_relative "rolling_recorder_timeline"
  require_relative "rolling_recorder_runners"
  require_relative "rolling_recorder_reach"
  require_relative "rolling_recorder_values"
  require_relative "rolling_recorder_calls"
  require_relative "rolling_recorder_overlay"
  require_relative "rolling_recorder_lines"

  module RollingRecorder
    folder = ENV.fetch("ROLLING_RECORDING")
    WANTED = Json.parse(File.read(File.join(folder, "wanted.json")))
    PROJECT = Project.new(*WANTED.fetch_values("root", "sources", "helpers"))
    EVENTS = File.open(File.join(folder, "ruby.jsonl"), "ab")

    def self.emit(event)
      write("#{Json.generate(event)}\n")
    end

    # Write a line in one piece and at once, so that forked workers can share the file.
    def self.write(line)
      EVENTS.syswrite(line)
    rescue IOError, SystemCallError # A full disk or a closed file must not fail the test.
      nil
    end

    root, overlay, lines = WANTED.fetch_values("root", "overlay", "lines")
    Overlay.new(root, overlay, WANTED.fetch("tests")).install unless overlay.empty?
    LineWatcher.new(root, lines).start unless lines.empty?
    unless WANTED.fetch("sources").empty? && WANTED.fetch("helpers").empty?
      watcher = WANTED.fetch("calls") ? CallWatcher.new(WANTED.fetch("only")) : ReachWatcher.new
      PROJECT.each_compiled { |code, path| watcher.watch(code, path) }
      Runners.follow
    end
  end
rescue StandardError, ScriptError
  nil # The tests run all the same, and the toolkit says that the recorder saw none of them.
end
