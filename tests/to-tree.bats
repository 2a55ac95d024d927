#!/usr/bin/env bats

load helpers

example() {
	stream 'metric|1|time|ms|cost|wall' 'metric|2|calls||calls' \
		'node|1|0|region|main' 'node|2|1|region|read' 'node|3|1|region|solve' \
		'node|4|1|region|never' 'rec|2|0||0.5|1' 'rec|3|0||1999.5|40'
}

@test "to-tree shows the hottest first, aligned and in fitting units" {
	run to-tree < <(example)
	assert_rows \
		'time (inc)       %    time       %  name' \
		'    2.00 s  100.0%                  main' \
		'    2.00 s  100.0%  2.00 s  100.0%    solve' \
		'    500 us    0.0%  500 us    0.0%    read'
}

@test "to-tree takes metrics by name or alias" {
	run to-tree -m calls -m wall < <(example)
	assert_line -n 0 --regexp '^calls  time \(inc\)'
	assert_line -n 2 --regexp '^   40  .* solve$'
	refuses 1 'no metric "cycles"; the input has time, calls' to-tree -m cycles < <(example)
}

@test "to-tree shows cost outside all nodes as (none)" {
	run to-tree < <(stacks '(none) 1' 'a 3')
	assert_line -n 2 --regexp '^ +1  25.0% +1  25.0%  \(none\)$'
}

@test "to-tree uses colour only on a terminal, and honours NO_COLOR" {
	example >in
	run on_terminal 'to-tree in'
	assert_output --partial $'\e[0;31m'
	run on_terminal 'NO_COLOR=1 to-tree in'
	assert_output --partial '└ read'
	refute_output --partial $'\e'
}

@test "to-tree fits names to a terminal and keeps them whole in a pipe" {
	name="start$(printf 'x%.0s' {1..300})end"
	stacks "main;$name 1" >in
	run on_terminal 'stty cols 90; NO_COLOR=1 to-tree in'
	assert_line -n 2 --regexp 'startx+\.\.\.x+end$'
	assert_equal "$(LC_ALL=C.UTF-8 wc -m <<<"${lines[2]}")" 91
	run to-tree in
	assert_output --partial "$name"
}

@test "to-tree spells out bytes that would steer a terminal" {
	run to-tree < <(printf 'a\e[2J\0\xff\xc2\x9b 1\n' | folded-read)
	assert_line -n 1 --partial 'a\x1b[2J\x00\xff\xc2\x9b'
}

@test "to-tree numbers the levels of a very deep tree" {
	run to-tree < <(stacks "$(seq -s ';' 300) 1")
	assert_line -n 300 --regexp ' \[300\] 300$'
}

@test "to-tree says when there is nothing to show" {
	refuses 0 'no measurements of "n"' to-tree < <(stream 'metric|1|n||cost')
	refuses 1 'no measurements' to-tree < <(stream)
}
