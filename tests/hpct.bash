# What the tests of hpct-read share, after helpers.bash.

export SOLVER=$FIXTURES/solver.d

# solver GENERATOR DIRECTORY [OPTION...]: the run of solver.d, in another form.
# Each of its ranks takes 2 s.
solver() {
	"$1" -f "$FIXTURES/solver.outline" -r 4 -s 5 "${@:3}" "$2" >/dev/null
}

# Prints the flat profile of a stream: name and self value, by name.
flat() {
	to-table -f tsv "$@" | awk -F '\t' 'NR > 1 && $2 != 0 && $2 != "" { print $1 "\t" $2 }' | sort
}

# The same in whole microseconds.
microseconds() {
	flat "$@" | awk -F '\t' '{ printf "%s\t%.0f\n", $1, $2 * 1e6 }'
}

# The same from a generator's answer.
answer() {
	awk -F '\t' '{ sum[$1] += $2 } END { for (f in sum) printf "%s\t%.0f\n", f, sum[f] }' | sort
}

# by KEYS [OPTION...]: a stream's values by some keys, without the header.
by() {
	to-table -f tsv --by "$@" | tail -n +2 | sort
}

# peek FILE OFFSET [BYTES]: a little-endian number.
peek() {
	od --endian=little -An -j "$2" -N "${3:-8}" -t "u${3:-8}" "$1" | tr -d ' '
}

# poke FILE OFFSET NUMBER [BYTES]
poke() {
	local i byte bytes=
	for ((i = 0; i < ${4:-8}; i++)); do
		printf -v byte '\\x%02x' $(($3 >> 8 * i & 255))
		bytes+=$byte
	done
	printf '%b' "$bytes" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# profile_info DATABASE NUMBER: the offset of a record in profile.db.  The
# generator's profiles are the summary, and then the ranks from the last.
profile_info() {
	echo $(($(peek "$1/profile.db" "$(peek "$1/profile.db" 24)") + 48 * $2))
}
