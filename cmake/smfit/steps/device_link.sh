#!/bin/sh
# Usage: device_link.sh <flags> <command>...
# Runs a link command. A device link that lacks smfit's link options, as it does under the old CMP0105,
# gets <flags> in their place. The flag lto-in:<configuration> means -dlto, if the link is for that one.
typed=$1
shift
flags=
set -f
for flag in $typed; do
  case $flag in
    lto-in:*) case $* in *".dir/${flag#lto-in:}/"*) flags="$flags -dlto" ;; esac ;;
    *) flags="$flags $flag" ;;
  esac
done
case " $* " in
  *" -DSMFIT_LINK_OPTIONS "*) ;;
  *" -dlink "*) export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS-} $flags" ;;
esac
exec "$@"
