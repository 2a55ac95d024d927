#!/usr/bin/env bats

load helpers

@test "invert-tree puts each function above its callers" {
	run to-folded < <(stacks 'main 1' 'main;a;dot 2' 'main;b;dot 4' 'main;a;a 8' '(none) 16' | invert-tree)
	assert_rows '(none) 16' 'a;a;main 8' 'dot;a;main 2' 'dot;b;main 4' 'main 1'
}

@test "the roots are the flat profile, with lines in their frames and calls kept" {
	stream 'metric|1|time|s|cost' 'metric|2|calls||calls' 'node|1|0|function|main' \
		'node|2|1|line|a.c:3' 'node|3|2|function|f' 'node|4|3|function|f' \
		'rec|2|0||1' 'rec|3|0||2|5' 'span|4|0|0|4000000000|4000000000' >in
	run grep -v ';' < <(invert-tree in | to-table --by path -i -f tsv)
	assert_rows 'path|time|time (inc)|calls' 'f||6|6' 'main|1|1|'
}

@test "a deep recursion with cost at every level inverts whole" {
	awk 'BEGIN { for (i = 1; i <= 200; i++) { s = s (i > 1 ? ";" : "") substr("abc", i % 3 + 1, 1); if (i % 5) print s, i } }' >in
	awk '{ n = split($1, f, ";"); s = f[n]; while (--n) s = s ";" f[n]; print s, $2 }' in | sort >wanted
	folded-read in | invert-tree | to-folded | diff wanted -
}
