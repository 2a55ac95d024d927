# shellcheck shell=bash
# A PyTorch trace with 630,000 slices, two thirds of them Python frames.

read -r slices overruns host device < <(make-kineto $((10000 * SCALE)) 2>&1 >trace.json)

nanoseconds() {
	to-folded -m "$1" trace.nr | awk '{ sum += $NF } END { printf "%.0f", sum }'
}

baseline "Kineto trace" trace.json
timed 2 'trace-read trace.json | trim-trace | to-traceevent'
timed - 'trace-read trace.json | to-table'

(
	ulimit -d 262144
	trace-read trace.json | trim-trace 2>notes | tee trace.nr | to-traceevent | grep -c '"ph":"X"' >count
)
expect "$slices" "$(<count)"
expect "trim-trace: trimmed $overruns of $slices spans" "$(<notes)"
expect "$host $device" "$(nanoseconds time) $(nanoseconds gpu_time)"

baseline "Its stream" trace.nr
timed 3 'trim-trace trace.nr'
timed 3 'trim-trace --from 1s --to 3s trace.nr'
timed 3 'to-traceevent trace.nr'
