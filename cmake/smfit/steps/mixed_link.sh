#!/bin/sh
# Usage: mixed_link.sh <prefix> <command>...
# Runs a link command, but refuses a device link in which a newer file calls CUB or Thrust.
#
# The file <prefix><configuration> has a line with the problem and one with the advice. Each further
# line is "object <path>" for an object to look at, or "spared <name>" for one that is not newer.
prefix=$1
shift
case " $* " in
  *" -dlink "*) ;;
  *) exec "$@" ;;
esac

# A command names its configuration only where the generator has several.
for list in "$prefix"*; do
  case $* in *".dir/${list#"$prefix"}/"*) break ;; esac
done

# Each device-wide algorithm asks for the linked image's label, which CUB keeps in a cache with this
# tag. An object has no such symbol if it only includes CUB, or only uses it inside kernels.
calls_cub() {
  grep -q 18PtxVersionCacheTag "$1" && grep -q __nv_relfatbin "$1"
}

is_spared() {
  grep -qxF "spared ${1##*/}" "$list"
}

status=0
{
  read -r problem
  read -r advice
  while read -r kind object; do
    if [ "$kind" = object ] && calls_cub "$object" && ! is_spared "$object"; then
      printf 'smfit: error: %s %s\n       %s\n' "${object##*/}" "$problem" "$advice" >&2
      status=1
    fi
  done
} <"$list" || exit
[ "$status" = 0 ] && exec "$@"
