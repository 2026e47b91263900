# shellcheck shell=bash
# Finds or installs the PostgreSQL to build against.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The newest server that Debian's packages have put here, else their default.
debian_version() {
	local -a servers=(/usr/lib/postgresql/*/bin/postgres)
	if ((${#servers[@]})); then
		printf '%s\n' "${servers[@]}" | cut -d/ -f5 | sort -V | tail -n 1
		return
	fi
	command -v apt-cache >/dev/null ||
		die "no PostgreSQL server found: set PG_CONFIG to its pg_config"
	say "PostgreSQL is not installed: looking for its packages."
	apt_get update || say "Some package lists could not be updated."
	LC_ALL=C apt-cache depends postgresql |
		sed -n 's/.*Depends: postgresql-\([0-9]\+\)$/\1/p'
}

# Debian's server package creates and starts a cluster unless told not to.
require_debian_server() (
	local setting=/etc/postgresql-common/createcluster.d/jsonl_fdw.conf
	if [[ $(missing_packages "postgresql-$1") ]]; then
		as_root mkdir -p "${setting%/*}"
		trap 'as_root rm -f "$setting"' EXIT
		echo 'create_main_cluster = false' | as_root tee "$setting" >/dev/null
	fi
	require_packages "postgresql-$1" "postgresql-server-dev-$1"
)

# Sets PG_CONFIG and PG_MAJOR, and installs what a build needs.
find_postgres() {
	local bindir
	if [[ ${PG_CONFIG-} ]]; then
		bindir=$("$PG_CONFIG" --bindir) || die "cannot run PG_CONFIG=$PG_CONFIG"
	elif ! bindir=$(pg_config --bindir 2>/dev/null) || [[ ! -x $bindir/postgres ]]; then
		bindir=/usr/lib/postgresql/$(debian_version)/bin
	fi
	require_packages gcc libc6-dev make libjson-c-dev libisal-dev libzstd-dev libexpat1-dev libkrb5-dev
	# Debian's flavours of libcurl's headers exclude each other, and any will do.
	command -v curl-config >/dev/null || require_packages libcurl4-openssl-dev
	if [[ $bindir =~ ^/usr/lib/postgresql/([0-9]+)/bin$ ]]; then
		require_debian_server "${BASH_REMATCH[1]}"
	fi
	[[ -x $bindir/postgres ]] || die "there is no PostgreSQL server in $bindir"

	export PG_CONFIG=$bindir/pg_config
	PG_MAJOR=$("$PG_CONFIG" --version | sed 's/^PostgreSQL \([0-9]*\).*/\1/')
	((PG_MAJOR >= 14)) || die "PostgreSQL $PG_MAJOR is too old: 14 or later is needed"
}

# cache_folder NAME FUNCTION ARGUMENT...: sets CACHED to a folder that may be
# deleted at any time. The function fills it, unless the file "complete" there
# shows that it has done so with the same arguments.
cache_folder() {
	local cache=${XDG_CACHE_HOME:-$HOME/.cache}
	# The server's user cannot read root's home.
	((EUID != 0)) || cache=/var/cache
	CACHED=$cache/jsonl_fdw/$1
	! grep -qsxF -- "${*:3}" "$CACHED/complete" || return 0
	(
		umask 022
		mkdir -p "${CACHED%/*}"
		exec 9>"$CACHED.lock"
		flock 9
		! grep -qsxF -- "${*:3}" "$CACHED/complete" || exit 0
		[[ -e $CACHED/complete ]] || rm -rf "$CACHED"
		"${@:2}" >&2
		echo "${*:3}" >"$CACHED/complete"
	)
}

# For cache_folder: installs the named packages.
install_from_conda() {
	local action=create
	if ! command -v micromamba >/dev/null; then
		say "$1 comes from conda-forge, which needs micromamba on PATH."
		exit 69
	fi
	say "Installing $1 from conda-forge in $CACHED"
	[[ ! -e $CACHED/complete ]] || action=install
	micromamba "$action" -qy -p "$CACHED" --override-channels -c conda-forge "$@"
}

# Sets PG_CONFIG to a major version: Debian's if it is installed, else
# conda-forge's.
select_version() {
	[[ $1 =~ ^1[4-8]$ ]] || die "\"$1\" is not a PostgreSQL version from 14 to 18"
	export PG_CONFIG=/usr/lib/postgresql/$1/bin/pg_config
	[[ ! -x ${PG_CONFIG%/*}/postgres ]] || return 0
	cache_folder "pg$1" install_from_conda \
		"postgresql=$1" json-c=0.18 isa-l zstd libcurl expat pgvector
	PG_CONFIG=$CACHED/bin/pg_config
}
