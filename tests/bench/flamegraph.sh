# shellcheck shell=bash
# to-flamegraph on random call trees with 5,000 names.  Each of RANKS ranks
# spends 1 ms in each node, and every hundredth node gets 99 ms more.

random_tree() {
	awk -v nodes="$1" -v ranks="$2" -v OFS='\t' 'BEGIN {
		print "profpipe", 1
		print "run", "random"
		print "metric", 1, "time", "s", "cost"
		for (i = 1; i <= nodes; i++) {
			parent = int(i * (1 - rand() / 2))
			print "node", i, parent < i ? parent : 0, "function",
				"solver::stage_" (i % 5000) "(mesh const&)"
		}
		for (rank = 1; rank <= ranks; rank++) {
			print "tags", rank, "rank=" rank
			for (i = 1; i <= nodes; i++)
				print "rec", i, rank, "", i % 100 ? 0.001 : 0.1
		}
		print "end"
	}'
}

flame_case() {
	local nodes=$(($1 * SCALE)) ranks=$2
	random_tree "$nodes" "$ranks" >tree.nr
	baseline "Tree of $nodes nodes, ranks: $ranks" tree.nr
	timed 3 'to-flamegraph -o tree.svg tree.nr'
	expect "time: $((nodes * ranks * 199 / 100000)) s in all" \
		"$(grep -o 'time: .* in all' tree.svg)"
	expect tree.svg "$(find tree.svg -size -4000k)"
}

flame_case 100000 1
flame_case 100000 32
flame_case 1000000 1
