# Finds a Python that works, and starts $_program in it. The executables in bin/ source this.
#
# The project's commands inherit this environment, so names here start with `_` to change none
# that the person exports. -I and -S keep the project's modules and virtual environment out.
# A version manager's shim goes by the folder it runs in, and an exercise can bring back an old
# pin, so a Python that may be a shim only ever runs from `/`.

_launch=${_self%/*}/../lib/launch.py
[ -z "${_launch%%/*}" ] || _launch=$PWD/$_launch

# Calls $1 with each $_python in turn, until it succeeds. The `..` are beside a folder of shims.
_first_python() {
  IFS=:
  for _name in python3 'python3.[1-9][0-9]' python3.9 python \
    '../versions/*/bin/python3' '../installs/python/*/bin/python3'; do
    for _folder in $PATH; do
      for _python in "$_folder"/$_name; do
        [ -x "$_python" ] && "$1" && return
      done
    done
  done
  return 1
}

# The answer goes out on descriptor 3, so that nothing printed by a failing Python can spoil it.
_runs_hook() {
  (cd / && exec "$_python" -I -S -X utf8 "$_launch" hook) 3>&1 >/dev/null 2>&1
}

# Leaves the interpreter itself in $_python, since a shim would change the environment.
_works() {
  _python=$(cd / && "$_python" -I -S -X utf8 "$_launch" probe 3>&1 >/dev/null 2>&1 </dev/null) &&
    [ -x "$_python" ]
}

# An installed bin/python3 is the same file as its python3.N, which saves starting it to ask.
_is_installed_or_works() {
  for _minor in 9 10 11 12 13 14 15 16; do
    [ "$_python" -ef "${_python%/bin/python3}/bin/python3.$_minor" ] && return
  done
  _works
}

_check=_is_installed_or_works _failure=1
case $_program:${1-} in
  hook:*)
    [ "${OS-}" = Windows_NT ] || _first_python _runs_hook && exit 0
    return
    ;;
  tutor:context) _check=_works _failure=0 ;; # any other code would abort the skill unexplained
esac

if [ "${OS-}" = Windows_NT ]; then
  echo "Rolling Start does not run on native Windows. Use WSL, with Claude Code and the clone inside it."
elif _first_python "$_check"; then
  exec "$_python" -I -S -X utf8 "$_launch" "$_program" "$@"
else
  echo "Rolling Start needs Python 3.9 or later, and none on PATH works. Install one and try again."
  command -v python3 >/dev/null && echo "\`python3 -V\` says: $(cd / && python3 -V 2>&1 </dev/null)"
fi
exit "$_failure"
