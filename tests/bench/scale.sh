# shellcheck shell=bash
# Ten times the other cases' inputs, in 256 MB for each process.  It needs 5 GB
# in TMPDIR.  Each ratio should be near that of the smaller input.

export repeats=1
ulimit -d 262144

folded_total() {
	awk '{ sum += $NF } END { printf "%.0f", sum }' "$@"
}

samples=$(make-cali sample sample.cali 2560)
baseline 'Caliper sample profile, 2,560 ranks' sample.cali
timed 2.4 'cali-read sample.cali | squash | to-folded -m samples -o out'
expect "$samples" "$(folded_total out)"
rm sample.cali

nanoseconds=$(make-cali trace trace.cali 20000000)
baseline 'Caliper trace, 20 million events' trace.cali
timed 3 'cali-read trace.cali | to-traceevent'
expect 10000004 "$(cali-read trace.cali | to-traceevent | grep -c '"ph":"X"')"
expect "$nanoseconds" "$(cali-read trace.cali | to-folded | folded_total)"
rm trace.cali

read -r slices _ host _ < <(make-kineto 100000 2>&1 >trace.json)
baseline 'Kineto trace, 6.3 million slices' trace.json
timed 2.4 'trace-read trace.json | trim-trace | to-traceevent'
expect "$slices" "$(trace-read trace.json | trim-trace 2>/dev/null | to-traceevent | grep -c '"ph":"X"')"
expect "$host" "$(trace-read trace.json | to-folded | folded_total)"
rm trace.json

microseconds=$(make-hpct -n 10000 -r 5120 ranks.d | awk -F '\t' '{ sum += $2 } END { printf "%.0f", sum }')
baseline 'HPCToolkit, 5,120 ranks' ranks.d/profile.db
timed - 'hpct-read ranks.d | prune-tree --min-percent 1 | to-flamegraph'
expect "$microseconds" "$(hpct-read ranks.d | prune-tree --min-percent 1 | to-folded --unit us | folded_total)"
