# shellcheck shell=bash
# What every script needs: strict mode, messages and Debian packages.

set -euo pipefail
shopt -s nullglob inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# Prints the comment that opens the running script.
usage() {
	sed -n '2,/^[^#]/s/^# \?//p' "$0"
}

case ${1-} in
-h | --help)
	usage
	exit
	;;
esac

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "this needs root or sudo: $*"
	fi
}

# One at a time: apt's own timeout does not cover an update.
apt_get() {
	as_root flock --close /etc/apt env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null >/dev/null
}

# Prints those of the named packages that are not installed. Systems without
# dpkg are left to supply their own.
missing_packages() {
	local package
	command -v dpkg-query >/dev/null || return 0
	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i\ * ]] ||
			printf '%s\n' "$package"
	done
}

require_packages() {
	local -a missing
	mapfile -t missing < <(missing_packages "$@")
	((${#missing[@]})) || return 0
	say "Installing missing packages: ${missing[*]}"
	apt_get update || say "Some package lists could not be updated."
	apt_get install -y --no-install-recommends "${missing[@]}" ||
		die "could not install ${missing[*]}"
}
