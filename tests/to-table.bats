#!/usr/bin/env bats

load helpers

# Rank 2 has no records.  The attr comes last, as Caliper's do.
job() {
	stream 'metric|1|time|ms|cost' 'metric|2|calls||calls' 'metric|3|peak|B|gauge' \
		'node|1|0|function|main|module=app' 'node|2|1|line|a.c:7' \
		'node|3|2|function|f|module=lib' 'node|4|3|function|f|module=lib' \
		'tags|1|rank=0' 'tags|2|rank=1' 'tags|3|rank=2' 'tags|4|rank=10' \
		'rec|1|1||1000|1|7' 'rec|2|1||500' 'rec|3|1||2000|2|8' \
		'rec|4|2||4000|3|9' 'rec|3|4||6000|1' "attr|size=$1"
}

tsv() {
	job 4 | to-table -f tsv "$@"
}

@test "to-table counts lines toward their frame, and recursion once" {
	run tsv
	assert_rows 'function|time|time (inc)|calls|peak' 'f|12|12|6|-' 'main|1.5|13.5|1|7'
}

@test "to-table groups by name, path and kind" {
	run tsv --by name -m time
	assert_line "$(rows 'a.c:7|0.5|12.5')"
	run tsv --by path -m peak
	assert_rows 'path|peak' 'main;a.c:7;f;f|9' 'main;a.c:7;f|8' 'main|7'
	run tsv --by kind -m time
	assert_rows 'kind|time' 'function|13' 'line|0.5'
}

@test "to-table groups by fields, tags and attrs, alone or together" {
	run tsv --by module -m time
	assert_rows 'module|time' 'lib|12' 'app|1.5'
	run tsv --by size,rank,function -m time
	assert_rows 'size|rank|function|time|time (inc)' '4|10|f|6|6' '4|1|f|4|4' \
		'4|0|f|2|2' '4|0|main|1.5|3.5' '4|10|main||6' '4|1|main||4'
	refuses 1 'no key "host"; the input has size, function, name, path, kind, run, rank, module' \
		to-table --by host < <(job 4)
}

@test "to-table sorts by inclusive cost and limits the rows" {
	run tsv -i -n 1 -m time
	assert_rows 'function|time|time (inc)' 'main|1.5|13.5'
	refuses 2 '--rows needs an integer' to-table -n few
}

@test "to-table as text has shares and fitting units" {
	run to-table < <(job 4)
	assert_rows '  time      %  time (inc)       %  calls  function' \
		'12.0 s  88.9%      12.0 s   88.9%      6  f' \
		'1.50 s  11.1%      13.5 s  100.0%      1  main'
}

@test "to-table keeps every digit of integers and nanoseconds" {
	stream 'metric|1|time|ns|cost' 'metric|2|n||cost' 'metric|3|x||cost' 'node|1|0|region|a' \
		'rec|1|0||9007199254740993|9007199254740993|0.1' 'rec|1|0||2|2|0.2' >in
	run to-table --by kind -f tsv in
	assert_line "$(rows 'region|9007199.254740995|9007199254740995|0.3')"
}

@test "to-table joins the units of several runs" {
	run to-table -f tsv < <(folded-read -m time --unit s <<<'a 1' && folded-read -m time --unit us <<<'a 5')
	assert_line "$(rows 'a|1.000005|1.000005')"
}

@test "to-table keeps names text in TSV, CSV and JSON" {
	stream 'metric|1|n||cost' 'node|1|0|region|=cmd,"x"' $'node|2|1|region|a;b\\t\\\\\e\xff' \
		'rec|1|0||2' 'rec|2|0||1' >in
	run to-table --by path -f tsv in
	assert_line -n 2 "$(rows $'=cmd,"x";a\\;b\\t\\\\\e\xff|1|1')"
	run to-table -f csv in
	assert_line -n 1 "\"'=cmd,\"\"x\"\"\",2,3"
	run jq -c '.[1]' < <(to-table -f json in)
	assert_output '{"function":"a;b\t\\\u001b\\xff","n":1,"n (inc)":1}'
	run on_terminal 'to-table -f tsv in'
	refute_output --partial $'\e'
}

@test "--spread counts a rank that never entered a function as 0" {
	run tsv --spread rank -m time
	assert_rows 'function|time (min)|time (mean)|time (max)|time (max at)|time (imbalance)' \
		'f|0|3|6|10|2' 'main|0|0.375|1.5|0|4'
	run tsv --spread rank -m time -i
	assert_line --partial "$(rows 'main|0|3.375|6|10|1.7777')"
}

@test "--spread gives the same after squash" {
	run to-table -f tsv --spread rank < <(job 4 | squash --by rank)
	assert_output "$(tsv --spread rank)"
}

@test "--spread compares only the ranks that share the other keys" {
	stream 'metric|1|n||cost' 'tags|1|host=a|rank=0' 'tags|2|host=a|rank=1' 'tags|3|host=b|rank=2' \
		'rec|0|1||1' 'rec|0|2||3' 'rec|0|3||5' >in
	run to-table --by host --spread rank -f tsv in
	assert_line -n 1 "$(rows 'b|5|5|5|2|1')"
	assert_line -n 2 "$(rows 'a|1|2|3|1|1.5')"
}

@test "--spread counts untagged cost only beside the ranks that it ran with" {
	run to-table --by run --spread rank -m time -f tsv < <(job 4 && stream 'metric|1|time|s|cost' 'rec|0|0||1')
	assert_line -n 1 --partial "$(rows 'test|0|3.375|6|10')"
	assert_line -n 2 "$(rows 'test (2)|1|1|1|(none)|1')"
	refuses 1 'no value of "n" has the tag "rank"' to-table --spread rank < <(stream 'metric|1|n||cost' 'tags|1|rank=0' 'rec|0|0||1')
}

@test "runs with one label stay apart" {
	run to-table --pivot run -f tsv < <(stacks 'a 1' && stacks 'a 3')
	assert_rows 'function|stdin|stdin (2)' 'a|1|3'
}

@test "--spread refuses a missing tag and a gauge" {
	refuses 1 'no key "thread"' to-table --spread thread < <(job 4)
	refuses 1 'is a gauge' to-table --spread rank -m peak < <(job 4)
	refuses 2 'one --spread or one --pivot' to-table --spread rank --pivot size
}

@test "--pivot puts numeric columns in numeric order" {
	run to-table --pivot size -f tsv < <(job 128 && job 27 && job 27)
	assert_rows 'function|27|128' 'f|24|12' 'main|3|1.5'
	run tsv --pivot rank -i
	assert_rows 'function|0|1|2|10' 'main|3.5|4||6' 'f|2|4||6'
	run tsv --by rank --pivot function
	assert_rows 'rank|f|main' '10|6|' '1|4|' '0|2|1.5'
}

@test "to-table orders many equal rows by name" {
	seq 3000 | sed 's/.*/a_long_shared_start_& 1/' >in
	run cut -f 1 < <(folded-read in | to-table -f tsv | tail -n +2)
	assert_output "$(cut -d ' ' -f 1 in | sort)"
}

@test "in region-mpi, main;write has minimum 0 and imbalance 4" {
	need_corpus
	run to-table --by path --spread rank -f tsv < <(cali-read "$CORPUS/caliper/recorded/region-mpi.cali")
	assert_line --regexp $'^main;write\t0\t.*\t4$'
}

@test "the LULESH runs pivot into their flat profiles" {
	need_corpus
	cd "$CORPUS/caliper/public"
	run awk -F '\t' '
		FNR == 1 { file++; for (i = 1; i <= NF; i++) if ($i ~ /^self\(sum#inclusive/) column = i }
		file < 3 { want[file, $1] = $column; next }
		FNR == 1 { print; next }
		{ for (i = 1; i <= 2; i++) if ((want[i, $1] - $(i + 1)) ^ 2 < 1e-12) right++ }
		END { print (FNR > 20 && right == 2 * (FNR - 1)) ? "equal" : "different" }' \
		lulesh-{27,64}-ranks.flat.tsv <(cali-read lulesh-{64,27}-ranks.cali | to-table --pivot jobsize -f tsv)
	assert_rows 'function|27|64' equal
}
