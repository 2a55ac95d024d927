#!/usr/bin/env bats
# cali-read on event traces.

load helpers
load cali

# events LINE...: a trace.  A line is one for cali, or TIME[+DURATION] followed by
# ATTRIBUTE=VALUE pairs, which go in a chain of nodes, outermost first.
# "b:", "s:" and "e:" stand for event.begin#, event.set# and event.end#.  Other
# attributes than region are strings of thread scope unless a line defines them.
events() {
	local all
	mapfile -t all < <(printf '%s\n' "$@" | awk '
	BEGIN {
		print "attr 30 time.offset.ns 2 85 nsec\nattr 31 time.duration.ns 2 2133 nsec"
		ids["region"] = 20
		id = 100
	}
	$1 == "attr" { ids[$3] = $2 }
	$1 !~ /^[0-9]/ { print; next }
	{
		parent = ""
		for (i = 2; i <= NF; i++) {
			split($i, pair, "=")
			sub(/^b:/, "event.begin#", pair[1])
			sub(/^s:/, "event.set#", pair[1])
			sub(/^e:/, "event.end#", pair[1])
			if (!(pair[1] in ids)) print "attr", ids[pair[1]] = ++id, pair[1], 3, 84
			print "node", ++id, ids[pair[1]], pair[2], parent
			parent = id
		}
		print "ctx", parent == "" ? "-" : parent, sub(/\+/, "=", $1) ? "30=31" : "30", $1
	}')
	cali "${all[@]}"
}

# The spans and ranges of the stream on standard input, in the columns of the
# corpus.  Times count from each run's start, or from ORIGIN if that is set.
# With "samples" as its argument, it gives the samples.
timeline() {
	awk -F'\t' -v OFS='\t' -v wanted="${1:-spans}" -v origin="${ORIGIN:-}" '
	function field(key, from,  i) {
		for (i = from; i <= NF; i++)
			if (index($i, key "=") == 1) return substr($i, length(key) + 2)
		return ""
	}
	# A double does not hold nanoseconds since 1970.
	function since(time,  cut) {
		cut = length(time) > 9 ? length(time) - 9 : 0
		return sprintf("%.0f", (substr(time, 1, cut) - seconds) * 1e9 + substr(time, cut + 1) - nanoseconds)
	}
	function range(lane, name, start, duration, category,  state) {
		if (field(".cat", 6) != "") category = field(".cat", 6)
		state = field("unmatched", 6)
		if (wanted == "spans")
			print lanes[lane], name, since(start), duration, category,
				(state == "" ? "closed" : state) ids[lane]
	}
	$1 == "run" && !(origin && seconds) { seconds = nanoseconds = 0; settled = 0 }
	$1 == "attr" && !settled && field("starttime.sec", 2) != "" { seconds = field("starttime.sec", 2) }
	$1 == "attr" && !settled && field("starttime.nsec", 2) != "" { nanoseconds = field("starttime.nsec", 2) }
	$1 == "metric" { settled = 1 }
	$1 == "node" { names[$2] = $5; categories[$2] = field("cat", 6) }
	$1 == "tags" {
		lanes[$2] = field("rank", 3) field("process", 3) OFS field("thread", 3)
		ids[$2] = field("pthread.id", 3) == "" ? "" : OFS field("pthread.id", 3)
	}
	$1 == "span" { range($3, names[$2], $4, $5, categories[$2]) }
	$1 == "mark" && $4 == "X" { range($2, $5, $3, field(".dur", 6)) }
	$1 == "rec" && wanted == "samples" { print lanes[$3], names[$2], since($4) }' | sort
}

# spans ARGUMENT...: process, thread, name, start and duration.
spans() {
	cali-read "$@" 2>/dev/null | timeline | cut -f1-5
}

answers() {
	zcat -f "$1" | tail -n +2 | sort
}

@test "cali-read reproduces every span of the corpus, also when it spills" {
	need_corpus
	local file inputs count=0
	for file in "$CORPUS"/caliper/recorded/*.spans.tsv*; do
		mapfile -t inputs < <(compgen -G "${file%.spans.tsv*}.cali*" || printf '%s\n' "${file%.spans.tsv}"/*)
		cali-read --salvage "${inputs[@]}" >whole.nr
		timeline <whole.nr | diff - <(answers "$file")
		stream-info whole.nr >/dev/null
		PROFPIPE_MEMORY=4k cali-read --salvage "${inputs[@]}" | cmp - whole.nr
		count=$((count + 1))
	done
	((count >= 15))
}

@test "cali-read reproduces the corpus's samples and synchronised ranks" {
	need_corpus
	cd "$CORPUS/caliper/recorded"
	cali-read trace-samples.cali | timeline samples | diff - <(answers trace-samples.samples.tsv)
	cali-read --sync trace-mpi-sync/* | ORIGIN=first timeline | diff - <(answers trace-mpi-sync.synced.tsv)
}

@test "a trace gives spans with self times, on the wall clock" {
	events '10+10 b:region=main' '30+20 region=main b:region=f' '70+40 region=main region=f e:region=f' \
		'100+30 region=main e:region=main' 'attr 40 starttime.sec 2 1612' 'attr 41 starttime.nsec 2 1612' \
		'node 50 40 1700000000' 'node 51 41 5 50' 'globals 51' >in
	run bash -c 'cali-read in | grep -v ^attr'
	assert_rows 'profpipe|1' 'run|in' 'metric|1|time|ns|cost|' 'metric|2|calls||calls|' \
		'tags|1|process=0|thread=0' 'node|1|0|region|main|cat=region' 'span|1|1|1700000000000000015|90|50' \
		'node|2|1|region|f|cat=region' 'span|2|1|1700000000000000035|40|40' end
}

@test "a region of two attributes leaves the category to its spans" {
	events 'attr 40 loop 3 276' '1+1 b:region=a' '2+1 region=a e:region=a' '3+1 b:loop=a' '5+2 loop=a e:loop=a' >in
	run bash -c 'cali-read in | grep "^node\|^span"'
	assert_rows 'node|1|0|region|a' 'span|1|1|1|1|1|.cat=region' 'span|1|1|3|2|2|.cat=loop'
}

@test "threads without ids are told apart by their links, across chunks" {
	# Two of the threads end their first chunks at the same time.
	events '60+40 region=a e:region=a' '20+20 b:region=a' '25+25 b:region=d' '26+1 region=d e:region=d' \
		'50+30 region=b e:region=b' '5+5 b:region=c' '7+2 region=c e:region=c' '20+13 b:region=b' >in
	run spans in
	assert_rows '0|0|b|20|30' '0|0|c|5|2' '0|1|a|20|40' '0|2|d|25|1'
}

@test "a long trace keeps its total, in memory or not" {
	local nanoseconds
	nanoseconds=$(make-cali trace in 600000)
	cali-read in >whole.nr
	PROFPIPE_MEMORY=64k cali-read in | cmp - whole.nr
	run awk '$1 == "span" { sum += $6; lanes[$3] } END { for (l in lanes) n++; printf "%.0f %d", sum, n }' whole.nr
	assert_output "$nanoseconds 4"
}

@test "without links, a step back in time starts a thread or an earlier chunk" {
	events '50 region=a e:region=a' '20 b:region=a' '10 b:region=b' '30 region=b e:region=b' >in
	run spans in
	assert_rows '0|0|b|10|20' '0|1|a|20|30'
}

@test "without links, ids sort out threads that take turns" {
	events '1 pthread.id=77 b:region=a' '2 pthread.id=66 b:region=b' '3 pthread.id=77 region=a e:region=a' \
		'5 pthread.id=66 region=b e:region=b' >in
	run spans in
	assert_rows '0|0|a|1|2' '0|1|b|2|3'
	run lines tags in
	assert_rows '1|process=0|thread=0|pthread.id=77' '2|process=0|thread=1|pthread.id=66'
}

@test "without links, the records of one id may come in any order" {
	events '1 pthread.id=5 b:region=a' '9 pthread.id=5 region=a e:region=a' \
		'3 pthread.id=5 region=a b:region=b' '4 pthread.id=5 region=a region=b e:region=b' >in
	run by thread,path time in
	assert_rows '0|a|0.000000007' '0|a;b|0.000000001'
}

@test "a pthread.id outranks a link that only happens to fit" {
	events '1+1 pthread.id=7 b:region=a' '1+1 pthread.id=6 b:region=b' '4+3 pthread.id=7 region=a e:region=a' \
		'6+5 pthread.id=6 region=b e:region=b' >in
	run spans in
	assert_rows '0|0|a|1|3' '0|1|b|1|5'
}

@test "events that hold their names are spans, though no record has a path" {
	cali 'attr 30 time.offset.ns 2 85' 'attr 31 event.begin#region 3 85' 'attr 32 event.end#region 3 85' \
		'attr 33 event.begin#step 1 85' 'ctx - 30=31 1=a' 'ctx - 30=33 2=0' 'ctx - 30=32 5=a' >in
	run --separate-stderr by path time in
	assert_rows 'a|0.000000004'
}

@test "a thread stays whole when some of its records were filtered out" {
	events '10+10 b:region=a' '50+5 region=a b:region=b' '70+1 region=a region=b e:region=b' \
		'90+2 region=a e:region=a' >in
	run spans in
	assert_rows '0|0|a|10|80' '0|0|b|50|20'
}

@test "a trace that was merged or filtered all through needs no memory for that" {
	need_memory_limits
	local shape
	# The step between a thread's records is 10, and the second shape lost some.
	for shape in '3 10' '1 4'; do
		{
			events '1+1 b:region=f' | head -n -2
			awk -v threads="${shape% *}" -v duration="${shape#* }" 'BEGIN {
				print "__rec=node,id=200,attr=8,data=event.end#region,parent=3\n__rec=node,id=201,attr=200,data=f"
				for (i = 0; i < 600000 / threads; i++)
					for (t = 1; t <= threads; t++)
						print "__rec=ctx,ref=" (i % 2 ? 201 : 102) ",attr=30=31,data=" i * 10 + t "=" (i ? duration : t)
				print "__rec=globals"
			}'
		} >in
		(ulimit -d 40000 && PROFPIPE_MEMORY=4M cali-read in >out.nr)
		run awk '$1 == "span" { sum += $6; lanes[$3] } END { for (l in lanes) n++; print sum, n }' out.nr
		assert_output "3000000 ${shape% *}"
	done
}

@test "a region that made no events does not let time count twice" {
	events '10+10 b:region=a' '20+10 region=a region=quiet b:region=b' \
		'50+30 region=a region=quiet region=b e:region=b' '110+60 region=a e:region=a' >in
	run by path time in
	assert_rows 'a|0.00000007' 'a;b|0.00000003'
}

@test "the old time.offset is in microseconds" {
	cali 'attr 30 time.offset 2 85 usec' 'attr 31 event.begin#region 3 84' 'attr 32 event.end#region 3 84' \
		'node 40 31 a' 'node 41 20 a' 'node 42 32 a 41' 'ctx 40 30 2' 'ctx 42 30 5' >in
	run spans in
	assert_rows '0|0|a|2000|3000'
}

@test "unmatched ranges reach to the ends of their thread, and one line counts them" {
	run --separate-stderr cali-read "$FIXTURES"/trace-{late-start,cut}.cali
	[[ $stderr == 'cali-read: 5 unmatched: 2 with no begin '*' 3 with no end '* && $stderr != *$'\n'* ]]
	run timeline <<<"$output"
	assert_line "$(rows '0|0|setup|42254|35713|region|no-begin')"
	assert_line "$(rows '1|0|main|43325|236595|region|no-end')"
	run --separate-stderr cali-read "$FIXTURES/trace-single.cali"
	[[ -z $stderr ]]
}

@test "a set replaces the innermost value, nested or not" {
	events '1+1 b:region=main' '2+1 region=main b:region=a' '5+3 region=main region=a s:region=b' \
		'9+4 region=main region=b e:region=b' '10+1 region=main s:stage=x' '12+2 region=main stage=x s:stage=y' \
		'15+3 region=main stage=y e:stage=y' '20+5 region=main e:region=main' >in
	run by path calls in
	assert_rows 'main|1' 'main;a|1' 'main;b|1'
	run lines mark in
	assert_rows '1|10|X|x|.cat=stage|.dur=2' '1|12|X|y|.cat=stage|.dur=3'
}

@test "another thread may close a range that has the scope of the process" {
	events 'attr 40 job 3 268' 'attr 41 event.begin#job 3 76' 'attr 42 event.end#job 3 76' \
		'40+40 job=x e:job=x' '10+10 b:job=x' '15+5 job=x b:region=r' '20+5 job=x region=r e:region=r' >in
	run --separate-stderr by thread,path time in
	assert_rows '0|x|0.000000025' '0|x;r|0.000000005'
	[[ -z $stderr ]]
}

@test "a rank found anywhere holds for the file, and merged ranks stay apart" {
	events '1+1 b:region=a' '3+2 mpi.rank=7 region=a e:region=a' >seven
	events '1+1 b:region=b' '2+1 region=b e:region=b' >unknown
	events '1+1 mpi.rank=2 b:region=c' '4+3 mpi.rank=2 region=c e:region=c' \
		'1+1 mpi.rank=3 b:region=c' '6+5 mpi.rank=3 region=c e:region=c' >merged
	run lines tags seven unknown merged
	assert_rows '1|rank=7|thread=0' '1|process=1|thread=0' '1|rank=2|thread=0' '2|rank=3|thread=0'
}

@test "--sync lines up the last marks, and says when a file has none" {
	events '5+5 ts.sync=0' '100+95 ts.sync=1' '110+10 b:region=a' '120+10 region=a e:region=a' >one
	events '1000+1000 ts.sync=0' '1030+30 b:region=a' '1040+10 region=a e:region=a' >two
	run spans --sync one two
	assert_rows '0|0|a|110|10' '1|0|a|130|10'
	run spans one two
	assert_rows '0|0|a|110|10' '1|0|a|1030|10'
	refuses 0 'no ts.sync mark' cali-read --sync "$FIXTURES/trace-single.cali"
}

@test "--pid-attributes and --tid-attributes name the lanes" {
	events '1+1 node=4 worker=9 b:region=a' '2+1 node=4 worker=5 b:region=b' \
		'3+1 node=4 worker=9 region=a e:region=a' '7+4 node=4 worker=5 region=b e:region=b' >in
	run spans --pid-attributes=absent,node --tid-attributes worker in
	assert_rows '4|5|b|2|5' '4|9|a|1|2'
	refuses 2 'a list' cali-read --tid-attributes a,,b in
}

@test "an OpenMP thread keeps its number, and equal ids get lanes of their own" {
	events '1+1 omp.thread.id=1 b:region=a' '2+1 omp.thread.id=1 region=a e:region=a' \
		'5+5 omp.thread.id=1 b:region=b' '6+1 omp.thread.id=1 region=b e:region=b' >in
	run lines tags in
	assert_rows '1|process=0|thread=1' '2|process=0|thread=0|omp.thread.id=1'
}

@test "--counters marks each record that has one of the attributes" {
	events '1+1 x=5 y=0.25' '2+1 z=1' '3+1 y=7' >in
	run lines mark --counters 'load=x,y' --counters z in
	assert_rows '1|1|C|load|x:=5|y:=0.25' '1|2|C|counter|z:=1' '1|3|C|load|y:=7'
	refuses 0 'no record of a trace has a number for the counter "g"' cali-read --counters g=absent in
}

@test "Umpire's pools are counters, and a timed async event is a range" {
	events '1+1 umpire.alloc.name=HOST umpire.alloc.current.size=1024' '90+89 async.end=wait event.duration.ns=50' >in
	run lines mark in
	assert_rows '1|1|C|Alloc HOST|size:=1024' '1|40|X|wait|.cat=async|.dur=50'
}

@test "samples add no time to the spans around them" {
	events '10+10 b:region=a' '15+5 region=a source.function#cali.sampler.pc=f' '30+15 region=a e:region=a' >in
	run bash -c 'cali-read in | to-table -f tsv --by path -m time -m samples | cut -f1,2,4'
	assert_rows 'path|time|samples' 'a|0.00000002|' 'a;f||1'
}

@test "unwound stacks of spans and samples reach the Trace Event file" {
	local frame=source.function#callpath.address
	events '10+10 b:region=a' "15+5 region=a $frame=main $frame=g source.function#cali.sampler.pc=g" \
		"30+15 region=a $frame=main $frame=\"f\" e:region=a" >in
	cali-read --callpath in | to-traceevent >out.json
	run jq -c '(.traceEvents[] | select(.ph == "X") | .stack),
		(.stackFrames as $all | $all["\(.samples[0].sf)"] | [$all["\(.parent)"].name, .name])' out.json
	assert_rows '["main","\"f\""]' '["main","g"]'
}

@test "a sample keeps its CPU" {
	events '15 cpuinfo.cpu=3 source.function#cali.sampler.pc=f' '20 source.function#cali.sampler.pc=f' >in
	run lines metric in
	assert_rows '1|samples||cost|' '2|cpuinfo.cpu||gauge|'
	run lines rec in
	assert_rows '1|1|15|1|3' '1|1|20|1'
}

@test "a trace without spans takes its time from the records" {
	events '10+10 region=a source.function#cali.sampler.pc=f' '15+5 region=a' >in
	run lines metric in
	assert_rows '1|time|ns|cost|time.duration.ns' '2|samples||cost|'
	run lines rec in
	assert_rows '2|1|10|10|1' '1|1|15|5'
}

@test "a hardware counter is a cost of the open region, and a repeated value is none" {
	cali 'attr 30 time.offset.ns 2 85' 'attr 31 event.begin#region 3 84' 'attr 32 event.end#region 3 84' \
		'attr 33 papi.cycles 2 2133' 'node 40 31 a' 'node 41 20 a' 'node 42 32 a 41' \
		'attr 34 problem.size 2 2133' 'ctx 40 30=33=34 2=10=64' 'ctx 42 30=33=34 5=700=64' >in
	run lines metric in
	assert_rows '1|time|ns|cost|' '2|calls||calls|' '3|papi.cycles||cost|'
	run by path papi.cycles in
	assert_rows '(none)|10' 'a|700'
}

@test "CUDA activities lie on a device lane, under their launch and on its clock" {
	events 'attr 40 cupti.activity.start 2 65' 'attr 41 cupti.activity.duration 2 2113' \
		'attr 42 cupti.activity.kind 3 84' 'attr 43 cupti.kernel.name 3 84' \
		'10+10 cupti.timestamp=5010 b:region=launch' '30+20 cupti.timestamp=5031 region=launch e:region=launch' \
		'node 50 20 launch' 'node 51 42 kernel 50' 'node 52 43 axpy 51' 'node 53 42 memcpy' \
		'ctx 52 40=41 5020=100' 'ctx 53 40=41 5050=30' >in
	run bash -c 'cali-read in | grep "^tags\|^span"'
	assert_rows 'tags|1|process=0|device=0' 'span|2|1|5020|100|100|.cat=kernel' 'span|3|1|5050|30|30|.cat=memcpy' \
		'tags|2|process=0|thread=0' 'span|1|2|5010|21|21'
	run by path gpu_time in
	assert_line "$(rows 'launch;axpy|0.0000001')"
}

@test "ROCm activities keep their device and queue, and join the wall clock" {
	events 'attr 40 rocm.starttime 2 65' 'attr 41 rocm.activity.duration 2 2113' 'attr 42 rocm.activity 3 84' \
		'attr 43 rocm.activity.device 2 84' 'attr 44 rocm.activity.queue 2 84' 'attr 45 starttime.sec 2 1612' \
		'10+10 rocm.host.timestamp=5010' 'node 50 42 copy' 'node 51 43 2 50' 'node 52 44 7 51' \
		'ctx 52 40=41 5020=100' 'node 53 45 3' 'globals 53' >in
	run bash -c 'cali-read in | grep "^tags\|^span"'
	assert_rows 'tags|1|process=0|device=2|stream=7' 'span|1|1|3000000020|100|100|.cat=copy'
}

@test "activities share a lane whether or not they name the rank, and give counters" {
	cali 'attr 40 cupti.activity.start 2 65' 'attr 41 cupti.activity.duration 2 2113' \
		'attr 42 cupti.activity.kind 3 84' 'attr 43 mpi.rank 1 77' 'attr 44 bytes 2 65' 'node 50 42 memcpy' \
		'ctx 50 40=41 50=1' 'ctx 50 40=41=43=44 10=2=3=64' 'ctx 50 40=41 5=4' >in
	run bash -c 'cali-read --counters copied=bytes in | grep "^tags\|^span\|^mark" | cut -f1-6'
	assert_rows 'tags|1|rank=3|device=0' 'mark|1|10|C|copied|bytes:=64' \
		'span|1|1|5|4|4' 'span|1|1|10|2|2' 'span|1|1|50|1|1'
}

@test "gputrace ranges pair up within their block, in order of time" {
	cali 'attr 30 gputrace.timestamp 2 85' 'attr 31 gputrace.block 2 85' 'attr 32 gputrace.begin 3 84' \
		'attr 33 gputrace.end 3 84' 'attr 34 gputrace.region 3 84' 'node 40 32 k' 'node 41 34 k' 'node 42 33 k 41' \
		'ctx 42 30=31 15=0' 'ctx 40 30=31 12=1' 'ctx 40 30=31 10=0' 'ctx 42 30=31 30=1' >in
	run bash -c 'cali-read in | grep "^tags\|^mark"'
	assert_rows 'tags|1|process=0|block=0' 'mark|1|10|X|k|.cat=gpu|.dur=5' \
		'tags|2|process=0|block=1' 'mark|2|12|X|k|.cat=gpu|.dur=18'
}

@test "a profile beside a trace of the same work is left out" {
	events 'attr 40 sum#time.duration.ns 2 85' 'attr 41 aggregate.slot 2 85' 'node 50 20 a' 'ctx 50 40=41 20=0' \
		'10+10 b:region=a' '30+20 region=a e:region=a' >in
	run --separate-stderr by path time in
	assert_rows 'a|0.00000002'
	[[ $stderr == *'read only the trace' ]]
}

@test "a trace in JSON is a trace" {
	echo '[{"event.begin#region":"a","time.offset.ns":5},{"path":"a","event.end#region":"a","time.offset.ns":9}]' >in
	run spans in
	assert_rows '0|0|a|5|4'
}

@test "a time that is no time is refused" {
	refuses 1 '"time.offset.ns" is not a time: "1x"' cali-read <(events '1x b:region=a')
	refuses 1 'over the limit' cali-read <(events '9000000000000000000 b:region=a')
}

@test "a trace may be 50,000 deep" {
	{
		events '1 b:region=f' | head -n -1
		awk 'BEGIN {
			print "__rec=node,id=200,attr=8,data=event.end#region,parent=3\n__rec=node,id=201,attr=200,data=f"
			for (i = 2; i <= 100000; i++) print "__rec=ctx,ref=" (i <= 50000 ? 102 : 201) ",attr=30,data=" i
			print "__rec=globals"
		}'
	} >in
	run bash -c 'ulimit -s 256 && cali-read in | to-table -f tsv --by kind'
	assert_rows 'kind|time|calls' 'region|0.000099999|50000'
}

@test "every rank and thread reaches the Trace Event file" {
	run bash -c "cali-read --sync '$FIXTURES'/trace-rank?.cali 2>/dev/null | to-traceevent |
		jq -c '[.traceEvents[] | select(.ph == \"X\") | .pid] | unique'"
	assert_output '[0,1,2,3]'
	run bash -c "cali-read '$FIXTURES/trace-threads-noid.cali' | to-traceevent |
		jq -c '[.traceEvents[] | select(.ph == \"X\") | .tid] | [length, (unique | length)]'"
	assert_output '[88,7]'
}
