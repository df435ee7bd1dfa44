module RollingRecorder
  # As much of JSON as the request and the events need.
  module Json
    TOKEN = /"(?:[^"\\]|\\.)*"|[\[\]{}]|\w+/
    WORDS = { "true" => true, "false" => false, "null" => nil }.freeze
    CONTROLS = { "b" => "\b", "f" => "\f", "n" => "\n", "r" => "\r", "t" => "\t" }.freeze

    class << self
      # Return the value of a text whose only numbers are whole and not negative.
      def parse(text)
        take_value(text.dup.force_encoding("UTF-8").scan(TOKEN))
      end

      def generate(value)
        case value
        when String then quote(value)
        when Symbol then quote(value.to_s)
        when Array then "[#{value.map { |item| generate(item) }.join(",")}]"
        when Hash then "{#{value.map { |key, item| member(key, item) }.join(",")}}"
        when nil then "null"
        else value.to_s
        end
      end

      private

      def take_value(tokens)
        token = tokens.shift
        case token
        when "[" then take_until("]", tokens)
        when "{" then take_until("}", tokens).each_slice(2).to_h
        when /\A"/ then unquote(token)
        when /\A\d/ then token.to_i
        else WORDS.fetch(token)
        end
      end

      def take_until(closing, tokens)
        values = []
        values << take_value(tokens) until tokens.first == closing
        tokens.shift
        values
      end

      def unquote(token)
        token[1..-2].gsub(/((?:\\u\h{4})+)|\\(.)/) do
          units, letter = Regexp.last_match.captures
          next CONTROLS.fetch(letter, letter) if letter
          [units.delete("\\\\u")].pack("H*").encode("UTF-8", "UTF-16BE", invalid: :replace)
        end
      end

      def member(key, value)
        "#{generate(key)}:#{generate(value)}"
      end

      def quote(text)
        text = text.dup.force_encoding("UTF-8").scrub unless text.ascii_only?
        %("#{text.gsub(/["\\\x00-\x1f]/) { |character| format("\\u%04x", character.ord) }}")
      end
    end
  end
end
