# shellcheck shell=bash
# Counts checks that pass and fail.

passed=0
failed=0

# check LABEL COMMAND...: runs the command, and shows its output if it fails.
# As in any condition, errexit is off inside the command.
check() {
	local start=$SECONDS output
	if output=$("${@:2}" 2>&1); then
		echo "ok      $1 ($((SECONDS - start)) s)"
		passed=$((passed + 1))
	else
		echo "FAILED  $1"
		awk 'NR <= 300; END { if (NR > 300) print "... and", NR - 300, "more lines" }' <<<"$output"
		failed=$((failed + 1))
	fi
}

# Adds the counts in a line that summarize printed. Fails on any other line.
add_summary() {
	[[ $1 =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]] || return 1
	passed=$((passed + BASH_REMATCH[1]))
	failed=$((failed + BASH_REMATCH[2]))
}

# step LABEL COMMAND...: runs a script that ends with summarize, and adds up its
# counts. If it fails without saying how often, that counts once.
step() {
	local start=$SECONDS before=$failed status=0 line last=
	echo "== $1"
	while IFS= read -r line; do
		printf '   %s\n' "$line"
		last=$line
	done < <("${@:2}")
	wait $! || status=1
	add_summary "$last" || true
	((failed > before)) || failed=$((failed + status))
	echo "== $1 $( ((failed == before)) && echo passed || echo FAILED) in $((SECONDS - start)) s"
}

summarize() {
	echo "$passed passed, $failed failed"
	((failed == 0))
}
