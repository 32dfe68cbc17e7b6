#!/bin/sh
# Runs git's own program of the name that this was called by.
@FIND_CORE@
exec "$git_core/${0##*/}" "$@"
