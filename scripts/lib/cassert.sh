# shellcheck shell=bash
# Builds a PostgreSQL with assertions from Debian's source package.

# shellcheck source=scripts/lib/postgres.sh
source "$(dirname "${BASH_SOURCE[0]}")/postgres.sh"

# Unpacks the source package $1 as ./source. apt works on a private copy of the
# machine's sources, with each turned into its deb-src twin.
fetch_source() {
	local file
	local -a apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources/sources.list"
		-o "Dir::Etc::SourceParts=$PWD/sources" -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
	mkdir sources lists
	for file in /etc/apt/*.list /etc/apt/sources.list.d/*.{list,sources}; do
		sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"sources/copy-${file##*/}"
	done
	"${apt[@]}" update || say "Some source lists could not be fetched."
	"${apt[@]}" source --download-only "$1"
	# Debian's patches move the server's folders and sockets to fixed places.
	dpkg-source --no-check --skip-patches --extract ./*.dsc source
}

# For cache_folder: builds the server and the named contrib modules.
build_cassert() (
	local module
	require_packages dpkg-dev bzip2 bison flex perl pkg-config libicu-dev libxml2-dev \
		libreadline-dev zlib1g-dev
	say "Building PostgreSQL $PG_MAJOR with assertions in $CACHED"
	rm -rf "$CACHED/work"
	mkdir -p "$CACHED/work"
	cd "$CACHED/work" || exit
	fetch_source "postgresql-$PG_MAJOR"
	cd source || exit
	./configure -q --prefix="$CACHED" --enable-cassert --with-icu --with-libxml CFLAGS=-Og
	MAKEFLAGS='' make -s -j "$(nproc)" install
	for module; do
		MAKEFLAGS='' make -s -j "$(nproc)" -C "contrib/$module" install
	done
	rm -rf "$CACHED/work"
)

# Sets PG_CONFIG to such a build of the version that Debian installs.
select_cassert() {
	unset PG_CONFIG
	find_postgres
	cache_folder "pg$PG_MAJOR-cassert" build_cassert file_fdw pg_stat_statements postgres_fdw
	PG_CONFIG=$CACHED/bin/pg_config
}
