module RollingRecorder
  # Shows plain data as text, and anything else as its class. `inspect` could run a query.
  module Values
    MOST_ITEMS = 5 # of an array or a hash
    DEEPEST = 2 # arrays and hashes inside others
    # The toolkit cuts a value much shorter, but has to see the whole of a secret to mask it.
    LONGEST_TEXT = 2000
    LONGEST_NUMBER = 200 # bits
    # An object may lie about its class, and a class about its name.
    CLASS = Kernel.instance_method(:class)
    NAME = Module.instance_method(:name)

    class << self
      def name_of(kind)
        NAME.bind(kind).call
      end

      def show(value, depth = 0)
        kind = name_of(CLASS.bind(value).call)
        show_plain(value, kind, depth) || "<#{kind || "anonymous"}>"
      end

      private

      def show_plain(value, kind, depth)
        case kind
        when "NilClass", "TrueClass", "FalseClass", "Float", "Symbol" then value.inspect
        when "Rational", "Time", "Date", "DateTime", "Pathname" then value.to_s
        when "BigDecimal" then value.to_s("F") if value.exponent.abs < LONGEST_NUMBER
        when "Integer" then value.to_s if value.bit_length < LONGEST_NUMBER
        when "String" then value[0, LONGEST_TEXT].inspect
        when "Class", "Module" then name_of(value)
        when "Array" then show_array(value, depth + 1) if depth < DEEPEST
        when "Hash" then show_hash(value, depth + 1) if depth < DEEPEST
        end
      end

      def show_array(array, depth)
        "[#{items(array) { |item| show(item, depth) }}]"
      end

      def show_hash(hash, depth)
        pairs = items(hash) do |key, value|
          label = Symbol === key ? key : show(key, depth)
          "#{label}: #{show(value, depth)}"
        end
        "{#{pairs}}"
      end

      def items(collection, &block)
        shown = collection.first(MOST_ITEMS).map(&block)
        shown << "and #{collection.size - MOST_ITEMS} more" if collection.size > MOST_ITEMS
        shown.join(", ")
      end
    end
  end
end
