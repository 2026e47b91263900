# shellcheck shell=bash
# A throwaway server, in a scratch folder that goes away with the script.

# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

# The server refuses to run as root.
server_user() {
	if ((EUID != 0)); then
		echo "$EUID"
	else
		id -u postgres 2>/dev/null || id -u nobody
	fi
}

# Runs a command as the server's user, who may be unable to read the checkout.
as_server() (
	cd / || exit
	((EUID != 0)) ||
		set -- setpriv --reuid "$(server_user)" --regid "$(id -g "$(server_user)")" --clear-groups "$@"
	exec "$@"
)

# Stops every server under the scratch folder, those of TAP tests too.
remove_scratch() {
	local pid_file
	[[ -d $SCRATCH ]] || return 0
	while IFS= read -rd '' pid_file; do
		as_server "$("$PG_CONFIG" --bindir)/pg_ctl" stop -s -m immediate -D "${pid_file%/*}" || true
	done < <(find "$SCRATCH" -maxdepth 4 -name postmaster.pid -not -path "$SCRATCH/input/*" -print0)
	rm -rf "$SCRATCH"
}

# Sets SCRATCH.
make_scratch() {
	local parent=${TMPDIR:-/tmp}
	as_server test -x "$parent" || parent=/tmp
	SCRATCH=$(mktemp -d "$parent/jsonl_fdw.XXXXXX")
	trap remove_scratch EXIT
	((EUID != 0)) || chmod 755 "$SCRATCH"

	# No trap runs after SIGKILL, so a process outside our group stands by.
	# shellcheck disable=SC2016
	SCRATCH=$SCRATCH setsid -f bash -c \
		'while kill -0 "$1" && [[ -d $SCRATCH ]]; do sleep 1; done; source "$0"; remove_scratch' \
		"$ROOT/scripts/lib/server.sh" $$ </dev/null &>/dev/null
}

# start_server [SETTING...]: starts the PostgreSQL in BINDIR and points clients
# at it. Only its owner can reach the socket, which is why trust is safe.
start_server() {
	local home=$SCRATCH/server
	unset PGHOSTADDR PGSERVICE PGREQUIREAUTH PGREQUIREPEER PGTARGETSESSIONATTRS
	export PGHOST=$home PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
	export PGDATA=$home/data JSONL_SERVER_LOG=$home/log PATH=$BINDIR:$PATH

	install -d -m 700 -o "$(server_user)" "$home"
	as_server initdb --no-sync -A trust -U postgres -E UTF8 --locale=C.UTF-8 >/dev/null
	printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '${home//\'/\'\'}'" "$@" \
		>>"$PGDATA/postgresql.conf"
	as_server pg_ctl start -s -l "$JSONL_SERVER_LOG" </dev/null || {
		cat "$JSONL_SERVER_LOG" >&2
		die "the server did not start"
	}
}

# Everything from a bare machine to a running server with the extension.
provide_server() {
	find_postgres
	make_scratch
	stage_postgres "$SCRATCH/stage"
	start_server "$@"
}
