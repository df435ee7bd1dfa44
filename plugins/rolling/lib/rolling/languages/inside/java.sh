#!/bin/sh
# Stands in for `java` during one run. It adds our flags where Maven or Gradle is being started,
# however deep in scripts that is. The toolkit sets two variables in place of the next line.
# VARIABLES

# A build that a test starts must get the real `java`, and none of our flags.
PATH=$(printf '%s\n' "$PATH" | tr : '\n' | grep -vxF "$stand_in/bin" | paste -sd: -)
program=java
if [ -n "$real_home" ]; then
  export JAVA_HOME="$real_home"
  program=$real_home/bin/java
fi

for tool in "$stand_in"/*.flags; do
  . "$tool" # this sets $launcher and $flags
  if printf '%s\n' "$@" | grep -Eq "$launcher"; then
    eval "set -- \"\$@\" $flags"
  fi
done
exec "$program" "$@"
