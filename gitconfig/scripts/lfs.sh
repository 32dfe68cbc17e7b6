#!/bin/sh
# Git LFS would read ~/.netrc and send the login by itself.
unset NETRC
export HOME="${0%/*}"
set -f
IFS=:
for dir in $PATH; do
	case $dir in /*) ;; *) continue ;; esac
	if [ -x "$dir/git-lfs" ] && [ ! -e "$dir/@HELPER@" ]; then
		exec "$dir/git-lfs" "$@"
	fi
done
echo "git-lfs is not installed" >&2
exit 127
