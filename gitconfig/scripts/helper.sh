#!/bin/sh
# git's credential helper. It gives a token only for that token's own host and
# repository, and stores nothing.
[ "$1" = get ] || exit 0

refuse() {
	echo "tokenbroker: this session has no credential for that URL: $1" >&2
	echo quit=1
	exit 0
}

protocol='' host='' path='' file='' token=''
while IFS= read -r line || [ -n "$line" ]; do
	case $line in
	'') break ;;
	protocol=*) protocol=${line#*=} ;;
	host=*) host=${line#*=} ;;
	path=*) path=${line#*=} ;;
	esac
done

case $protocol:${host%:443} in
https:@HOST@) ;;
*) refuse "@REACH@" ;;
esac

path=${path%/}
case $path in */*/info/lfs) path=${path%/info/lfs} ;; esac
case ${path%.git} in
@REPOSITORIES@
*) refuse "@REACH@" ;;
esac

case $file in /*) ;; *) file=${0%/*}/../$file ;; esac
[ -r "$file" ] && read -r token <"$file"
[ -n "$token" ] || refuse "its token was revoked; see 'tokenbroker sessions'"
printf 'username=x-access-token\npassword=%s\n' "$token"
