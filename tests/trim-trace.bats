#!/usr/bin/env bats

load helpers
load traces

# main [0, 100) calls f [10, 40), whose child g overruns it.  A kernel and a
# sample come later.
job() {
	stream 'metric|1|time|ns|cost' 'metric|2|calls||calls' 'metric|3|gpu_time|ns|cost' \
		'node|1|0|region|main' 'node|2|1|region|f' 'node|3|2|region|g' 'node|4|3|kernel|k' \
		'tags|1|thread=0' 'tags|2|device=0' 'mark|1||M|thread_name|name=t' 'mark|1|1005|i|tick' \
		'mark|1|1020|X|range|.dur=60|a=b' 'span|1|1|1000|100|70' 'span|2|1|1010|30|10' \
		'span|3|1|1020|70|20|a:=1' 'span|4|2|1025|100|100' 'rec|1|1|1050|1'
}

# The Python id, thread and both durations of each span that trimming changes.
changes() {
	trace-read "$1" >before.nr
	trim-trace before.nr | paste before.nr - | awk -F '\t' -v OFS='\t' '
		$1 == "tags" { sub(/.*thread=/, "", $(NF)); thread[$2] = $NF }
		$1 == "span" && $5 != $(NF / 2 + 5) {
			id = match($0, /Python id:=[0-9]+/) ? substr($0, RSTART + 11, RLENGTH - 11) : "none"
			print id, thread[$3], $5, $(NF / 2 + 5) }' | sort -n
}

@test "trim-trace shortens a child, changes nothing else, and says so" {
	job | trim-trace >out.nr 2>notes
	job | sed 's/1020\t70/1020\t20/' | cmp - out.nr
	assert_equal "$(<notes)" 'trim-trace: trimmed 1 of 4 spans'
}

@test "trimming goes from the roots down, and leaves a frame without a parent alone" {
	read_trace "$(frame a 0 10 1 null)" "$(frame b 2 20 2 1)" "$(frame c 4 15 3 2)" "$(frame late 12 5 4 2)" \
		"$(frame missing 30 50 5 99)" "$(frame elsewhere 5 50 6 1 '"tid":2')" | trim-trace >out.nr
	run cut -f 1,3 < <(spans out.nr)
	assert_rows 'a|10000' 'a;b|8000' 'a;b;c|6000' 'late|5000' 'missing|50000' 'elsewhere|50000'
	trim-trace out.nr | cmp - out.nr
}

@test "the frames that overrun in a recording are trimmed, with or without Python ids" {
	changes "$FIXTURES/torch_overrun.json.gz" | cmp - <(tail -n +2 "$FIXTURES/torch_overrun.trimmed.tsv")
	gunzip <"$FIXTURES/torch_overrun.json.gz" | sed 's/"Python /"Was /g' >bare.json
	changes bare.json | cut -f 2- | sort | cmp - <(tail -n +2 "$FIXTURES/torch_overrun.trimmed.tsv" | cut -f 2- | sort)
}

@test "exactly the corpus's frames are trimmed" {
	need_corpus
	for answer in "$CORPUS"/traceevent/recorded/*.trimmed.tsv; do
		changes "${answer%.trimmed.tsv}.json.gz" | cmp - <(awk 'NR > 1 && $4 >= 0' "$answer")
	done
}

@test "a window clips spans and ranges, and keeps the SELF that lies inside" {
	run grep -E '^(span|mark|rec)' < <(job | trim-trace --from 15ns --to 50ns 2>/dev/null)
	assert_rows 'mark|1||M|thread_name|name=t' 'mark|1|1020|X|range|.dur=30|a=b' 'span|1|1|1015|35|10' \
		'span|2|1|1015|25|5' 'span|3|1|1020|20|20|a:=1' 'span|4|2|1025|25|25'
}

@test "windows add up to the whole, after a filter too" {
	make-kineto 3 2>/dev/null | trace-read >kineto.nr
	trace-read "$FIXTURES/torch_overrun.json.gz" | prune-tree --drop aten:: >pruned.nr
	job >job.nr
	for input in kineto.nr pruned.nr job.nr; do
		for window in '--to 33ns' '--from 33ns --to 45.678us' '--from 45.678us --to 0.5ms' '--from 0.5ms'; do
			# shellcheck disable=SC2086 # the options are separate words
			trim-trace $window <"$input"
		done >parts.nr
		to-folded parts.nr | sort | cmp - <(to-folded "$input" | sort)
		assert_equal "$(total gpu_time parts.nr)" "$(total gpu_time "$input")"
	done
}

@test "a window counts from the first run, and spills without changing" {
	{ read_trace "$(slice a 100 10)" && read_trace "$(slice b 90 15)"; } >in.nr
	run spans < <(trim-trace --from 0s --to 8us in.nr 2>/dev/null)
	assert_rows 'a|100000|8000|8000' 'b|100000|5000|5000'
	trace-read "$FIXTURES/torch_overrun.json.gz" | tee in.nr | PROFPIPE_MEMORY=1k trim-trace --to 1ms >out.nr
	trim-trace --to 1ms in.nr | cmp - out.nr
}

@test "--min-duration turns short spans into records and loses nothing" {
	run grep -E '^(span|rec)' < <(job | trim-trace --min-duration 30ns 2>/dev/null)
	assert_rows 'span|1|1|1000|100|70' 'span|2|1|1010|30|10' 'rec|3|1|1020|20|1' 'span|4|2|1025|100|100' 'rec|1|1|1050|1'
	job | trim-trace --min-duration 1s | squash | cmp - <(job | squash)
}

@test "a profile passes through, but has no window" {
	stacks 'a 1' | trim-trace | cmp - <(stacks 'a 1')
	refuses 1 'record has no time' trim-trace --to 1s < <(stacks 'a 1')
	refuses 2 '--to must be later' trim-trace --from 2s --to 1s
	refuses 2 'soon' trim-trace --from soon
	refuses 1 'before the stream' trim-trace < <(job | sed '$d')
}
