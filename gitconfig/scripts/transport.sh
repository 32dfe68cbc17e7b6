#!/bin/sh
# curl would send a login from ~/.netrc before git asked any helper.
@FIND_CORE@
unset NETRC
export HOME="${0%/*}"
exec "$git_core/${0##*/}" "$@"
