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

# step LABEL COMMAND...: runs a script that ends with summarize, and adds up its
# counts. If it fails without saying how often, that counts once.
step() {
	local start=$SECONDS status=0 line last=
	echo "== $1"
	while IFS= read -r line; do
		printf '   %s\n' "$line"
		last=$line
	done < <("${@:2}")
	wait $! || status=1
	if [[ $last =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
		passed=$((passed + BASH_REMATCH[1]))
		((BASH_REMATCH[2] == 0)) || status=${BASH_REMATCH[2]}
	fi
	failed=$((failed + status))
	echo "== $1 $( ((status == 0)) && echo passed || echo FAILED) in $((SECONDS - start)) s"
}

summarize() {
	echo "$passed passed, $failed failed"
	((failed == 0))
}
