module RollingRecorder
  # Tells the project's own code from that of Ruby and the gems.
  class Project
    REAL_PATH = File.method(:realpath) # This is bound now, since a test may stub File.

    def initialize(root, sources, helpers)
      @paths = (sources + helpers).to_h { |path| [File.join(root, path).b, path] }
      @sources = sources.to_h { |path| [path, true] }
      # Ruby gives a file's name in the encoding of the locale, so names are compared as bytes.
      @known = Hash.new { |known, file| known[file] = file && @paths[real_path(file).b] }
    end

    # Return a file's path from the root, or nil if it is not one of the project's.
    def path_of(file)
      @known[file]
    end

    def source?(path)
      @sources.key?(path)
    end

    # Yield each piece of the project's code with its path, as it is compiled. A TracePoint that is
    # aimed at these pieces leaves the runner and the gems at their full speed.
    def each_compiled(&block)
      offer = lambda do |code|
        path = path_of(code.absolute_path)
        block.call(code, path) if path
      rescue ArgumentError # Ruby refuses to aim at code that has none of the events.
        nil
      end
      methods_so_far.each(&offer)
      trace = TracePoint.new(:script_compiled) do |event|
        offer.call(event.instruction_sequence) unless event.eval_script
      end
      trace.enable
    end

    private

    def real_path(file)
      REAL_PATH.call(file)
    rescue SystemCallError # Code that is built into Ruby has no file.
      file
    end

    # Return the code of every method, if some source was loaded before the recorder. Bundler does
    # that to whatever a gemspec requires.
    def methods_so_far
      return [] if $LOADED_FEATURES.none? { |file| source?(path_of(file)) }
      methods = ObjectSpace.each_object(Module).flat_map do |owner|
        names = owner.instance_methods(false) + owner.private_instance_methods(false)
        names.map { |name| owner.instance_method(name) }
      end
      methods.map { |method| RubyVM::InstructionSequence.of(method) }.compact.uniq
    end
  end
end
