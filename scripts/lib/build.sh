# shellcheck shell=bash
# Builds under build/, and stages a private PostgreSQL that has the extension.
# JSONL_FLAVOUR is "default", "cassert" or "sanitize".

# shellcheck source=scripts/lib/postgres.sh
source "$(dirname "${BASH_SOURCE[0]}")/postgres.sh"

FLAVOUR=${JSONL_FLAVOUR:-default}
SANITIZERS='-g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'
# How a function that differs between PostgreSQL's versions shows itself.
FLAVOUR_CFLAGS='-Werror=implicit-function-declaration -Werror=incompatible-pointer-types'
case $FLAVOUR in
default | cassert) ;;
sanitize) FLAVOUR_CFLAGS+=" -O1 $SANITIZERS" ;;
*) die "JSONL_FLAVOUR must be default, cassert or sanitize" ;;
esac

# Sets BUILD to a folder for this server and flavour, and MAKE_ARGUMENTS.
configure_build() {
	local compiler key
	MAKE_ARGUMENTS=("PG_CONFIG=$PG_CONFIG" with_llvm=no "COPT=$FLAVOUR_CFLAGS")
	key=$("$PG_CONFIG" | cat - <(echo "$FLAVOUR_CFLAGS") | cksum)
	BUILD=$ROOT/build/pg$PG_MAJOR-$FLAVOUR-${key%% *}
	mkdir -p "$BUILD"

	# conda-forge's servers record a compiler, flags and an xlocale.h that
	# only their build machine has.
	read -r compiler _ < <("$PG_CONFIG" --cc)
	if ! command -v "$compiler" >/dev/null; then
		mkdir -p "$BUILD/shim"
		[[ -e $BUILD/shim/xlocale.h ]] || echo '#include <locale.h>' >"$BUILD/shim/xlocale.h"
		MAKE_ARGUMENTS+=('CC=gcc -Ishim'
			"CFLAGS=-g -O2 -Wall -fPIC -fno-strict-aliasing -fwrapv $FLAVOUR_CFLAGS")
	fi
}

copy_sources() (
	cd "$ROOT" || exit
	cp --preserve=timestamps --parents Makefile jsonl_fdw.c jsonl_fdw.control \
		src/*/*.[ch] sql/jsonl_fdw--*.sql "$1"
)

# Builds, and installs under the folder $1. The build works on copies that keep
# their times: VPATH would pick up objects that a plain make left in the tree.
build_extension() (
	configure_build
	exec 9>"$BUILD/lock"
	flock 9
	[[ -e $BUILD/jsonl_fdw.so ]] || say "Building jsonl_fdw for PostgreSQL $PG_MAJOR."
	rm -f "$BUILD"/src/*/*.[ch] "$BUILD"/sql/* "$BUILD/jsonl_fdw.so"
	copy_sources "$BUILD"
	MAKEFLAGS='' make -s -C "$BUILD" -j "$(nproc)" "${MAKE_ARGUMENTS[@]}" \
		DESTDIR="$1" install >&2
)

# Links each entry of the folder $2 into its twin under $1, unless it is there
# already or is another copy of this extension.
link_folder() {
	local entry
	local -a entries=()
	mkdir -p "$1$2"
	for entry in "$2"/*; do
		[[ -e $1$entry || ${entry##*/} == jsonl_fdw* ]] || entries+=("$entry")
	done
	((${#entries[@]} == 0)) || ln -s -t "$1$2" "${entries[@]}"
}

# conda-forge's server does not look for its folders beside itself. Its
# installer writes them into the program, in slots padded with NULs, so do the
# same to the copy $1 for the folders $3... under $2. Other servers have no
# such slots and stay as they are.
rewrite_folders() {
	perl -0777 -i -pe '
		BEGIN { ($stage, @folders) = splice @ARGV, 1; $room = length $stage }
		for $folder (@folders) { s/(?<=\0)\Q$folder\E\0{$room}(?=\0)/$stage$folder/g }
	' "$@"
}

# A library built with ASan needs its runtime loaded before anything else. Ours
# starts that runtime first, too: started by a malloc inside another library's
# call to gettext, it deadlocks. A suppression matches any frame of a stack, and
# core is in them all, so stacks of allocations end at malloc's caller.
preload_sanitizers() {
	gcc -shared -fPIC -D_GNU_SOURCE -fsanitize=address -Wl,-z,initfirst \
		-o "$1.first.so" "$ROOT/test/sanitize/preload.c"
	cp "$ROOT/test/sanitize/leaks.txt" "$1.leaks"
	mv "$1" "$1.real"
	cat >"$1" <<-END
		#!/bin/sh
		export LD_PRELOAD=$(gcc -print-file-name=libasan.so):\$0.first.so
		export ASAN_OPTIONS=detect_stack_use_after_return=0:abort_on_error=1:malloc_context_size=2
		export LSAN_OPTIONS=leak_check_at_exit=0:print_suppressions=0:suppressions=\$0.leaks
		export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
		exec "\$0.real" "\$@"
	END
	chmod +x "$1"
}

# Completes the folder $1, where the extension is installed, to a whole
# PostgreSQL, and sets BINDIR. The server finds its files relative to its real
# path, so the programs that lead to it are copies and the rest are links.
mirror_postgres() {
	local stage=$1 bindir sharedir pkglibdir folder
	bindir=$("$PG_CONFIG" --bindir)
	sharedir=$("$PG_CONFIG" --sharedir)
	pkglibdir=$("$PG_CONFIG" --pkglibdir)
	BINDIR=$stage$bindir
	mkdir -p "$BINDIR"
	cp "$bindir"/{postgres,initdb,pg_ctl,pg_upgrade} "$BINDIR"
	for folder in "$bindir" "$sharedir/extension" "$sharedir" "$pkglibdir"; do
		link_folder "$stage" "$folder"
	done
	if [[ -d ${bindir%/*}/conda-meta ]]; then
		rewrite_folders "$BINDIR/postgres" "$stage" "$sharedir" "$pkglibdir"
	fi
	[[ $FLAVOUR != sanitize ]] || preload_sanitizers "$BINDIR/postgres"
	chmod -R a+rX "$stage"
}

stage_postgres() {
	build_extension "$1"
	mirror_postgres "$1"
}

# make_programs NAME ARGUMENT...: runs test/programs.mk into build/NAME.
make_programs() {
	mkdir -p "$ROOT/build/$1"
	MAKEFLAGS='' flock "$ROOT/build/$1/lock" \
		make -s -C "$ROOT" -f test/programs.mk -j "$(nproc)" OUT="build/$1" "${@:2}"
}
