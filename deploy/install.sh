#!/bin/sh
# Builds shorten for a Linux server with systemd, and installs or upgrades it there.
# It needs Go and ssh here, and root or sudo on the server.
set -eu

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

usage="usage: deploy/install.sh [USER@]SERVER [DOMAIN[,DOMAIN...]]"
[ $# = 1 ] || [ $# = 2 ] || fail "$usage"
server=$1
domains=${2-}
case $server in
"" | -*) fail "$usage" ;;
esac
# The server's shell reads the domains, so they may hold nothing that it would act on.
case $domains in
*[!A-Za-z0-9.,-]*) fail "give a host name in ASCII, such as s.example.com, not '$domains'" ;;
esac
command -v go >/dev/null || fail "Go is not installed; see https://go.dev/dl"

system=$(ssh "$server" uname -sm)
case $system in
*"Linux x86_64") arch=amd64 ;;
*"Linux aarch64") arch=arm64 ;;
*) fail "$server is $system, and this script knows only Linux on x86_64 and aarch64" ;;
esac

files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT
trap 'exit 1' HUP INT TERM
cd "$(dirname "$0")"
echo "Building for linux/$arch. The first build takes a while."
CGO_ENABLED=0 GOOS=linux GOARCH=$arch go build -ldflags='-s -w' -o "$files/shorten" ..
cp setup.sh shorten.service shorten.env "$files"

echo "Copying to $server."
# shellcheck disable=SC2016 # These variables are the server's.
upload=$(tar -czf - -C "$files" shorten setup.sh shorten.service shorten.env |
	ssh "$server" 'folder=$(mktemp -d) && tar -xzmof - -C "$folder" && echo "$folder"')
# A login script may have printed lines before the folder's name.
upload=$(echo "$upload" | tail -n 1)

# The terminal lets sudo ask for a password.
ssh -t "$server" "sh '$upload/setup.sh' $domains; status=\$?; rm -r '$upload'; exit \$status"
