# shellcheck shell=bash
# Three stages on small files, where starting up is the whole cost.

# shellcheck disable=SC2154 # run sets here
cp -R "$here"/../../fixtures/{sample-hot.cali,solver.d,torch_overrun.json.gz} .
baseline 'Small files, for which the goal is 0.010 s' sample-hot.cali
timed - 'cali-read sample-hot.cali | squash | to-folded'
timed - 'hpct-read solver.d | prune-tree --min-percent 1 | to-flamegraph'
timed - 'trace-read torch_overrun.json.gz | trim-trace | to-traceevent'
expect 572 "$(cali-read sample-hot.cali | to-folded -m samples | awk '{ sum += $NF } END { print sum }')"
