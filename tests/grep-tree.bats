#!/usr/bin/env bats

load helpers

grepped() {
	stacks 'main 1' 'main;solve 2' 'main;solve;dot 4' 'main;solve;solve 8' \
		'main;io;dot 16' '(none) 32' | grep-tree "$@" | to-folded
}

ranks() {
	stream 'metric|1|n||cost' 'node|1|0|function|a|module=/lib/libm.so' 'node|2|0|function|b' \
		'tags|1|rank=0' 'tags|2|rank=1' 'tags|3|rank=5' \
		'rec|1|1||1' 'rec|1|2||2' 'rec|2|3||4' 'rec|2|0||8'
}

@test "grep-tree keeps the cost at and under matches, and -v the rest" {
	run grepped solve
	assert_rows 'main;solve 2' 'main;solve;dot 4' 'main;solve;solve 8'
	run grepped -v solve
	assert_rows '(none) 32' 'main 1' 'main;io;dot 16'
}

@test "grep-tree takes extended patterns, in either case with -i" {
	run grepped -i '^(IO|x)$'
	assert_rows 'main;io;dot 16'
	run to-folded < <(stacks 'café 1' 'cafés 2' | grep-tree '^caf.$')
	assert_rows 'café 1'
	refuses 2 'bad pattern "("' grep-tree '('
	refuses 2 'needs a pattern' grep-tree
}

@test "--root makes the outermost matches the top level" {
	run grepped --root 'solve|dot'
	assert_rows 'dot 16' 'solve 2' 'solve;dot 4' 'solve;solve 8'
	refuses 2 '--root' grep-tree -v --root a
}

@test "a pattern that matches nothing says so" {
	refuses 0 '"absent" matches nothing' grep-tree absent < <(ranks)
	refute_line --partial rec
}

@test "--field matches a field in place of the name" {
	run to-folded < <(ranks | grep-tree --field module 'libm\.so')
	assert_rows 'a 3'
	refuses 1 'no node field "file"; the input has module' grep-tree --field file x < <(ranks)
}

@test "--tag selects records, with or without a pattern" {
	run to-folded < <(ranks | grep-tree --tag rank=0,4-7)
	assert_rows 'a 1' 'b 4'
	run to-folded < <(ranks | grep-tree -v --tag rank=0,4-7)
	assert_rows 'a 2' 'b 8'
	run to-folded < <(ranks | grep-tree -v --tag rank=0,4-7 a)
	assert_rows 'a 2' 'b 12'
	refuses 1 'no rank "9"; the input has 0, 1, 5' grep-tree --tag rank=0,9 < <(ranks)
	refuses 1 'no tag "host"; the input has rank' grep-tree --tag host=a < <(ranks)
}

@test "ranks that a pattern leaves idle still count, and those left out do not" {
	run to-table --spread rank -f tsv < <(ranks | grep-tree a)
	assert_line "$(rows 'a|0|1|2|1|2')"
	run to-table --spread rank -f tsv < <(ranks | grep-tree --tag rank=0-1 a)
	assert_line --partial "$(rows 'a|1|1.5|2|1|1.33')"
}
