#!/bin/sh
# Usage: device_link.sh <flags> <command>...
# Runs a link command. A device link that lacks smfit's link options, as it does under the old CMP0105,
# gets <flags> in their place.
flags=$1
shift
case " $* " in
  *" -DSMFIT_LINK_OPTIONS "*) ;;
  *" -dlink "*) export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS-} $flags" ;;
esac
exec "$@"
