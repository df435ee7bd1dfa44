# Go starts each of its tools through this script. Only `cover` needs help, for which see cover.py.
python=$1
plan=$2
shift 2
case $1 in
  */cover) exec "$python" -I -S "${0%/*}/cover.py" "$plan" "$@" ;;
  *) exec "$@" ;;
esac
