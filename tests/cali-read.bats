#!/usr/bin/env bats
# cali-read on profiles.  Traces are in cali-read-trace.bats.

load helpers
load cali

TIME='attr 30 sum#sum#time.duration 5 2113 sec'
TREE=('node 40 20 main' 'node 41 20 solve 40' 'node 42 20 step 41')

# reproduces SUFFIX KEYS [OPTION]: every such file of the corpus, and after squash.
reproduces() {
	local answers input commas=${2//[^,]/} count=0
	for answers in "$CORPUS"/caliper/*/*."$1".tsv*; do
		input=$(compgen -G "${answers%."$1".tsv*}.[cj][as][lo][in]*")
		[[ $input == */trace-2016.cali ]] && continue
		echo "$input"
		cali-read "${@:3}" "$input" >stream.nr
		to-table -f tsv --by "$2" stream.nr | agrees "$answers" $((${#commas} + 1))
		squash stream.nr | to-table -f tsv --by "$2" | agrees "$answers" $((${#commas} + 1))
		count=$((count + 1))
	done
	((count > 1))
}

@test "cali-read reproduces the corpus's flat profiles" {
	need_corpus
	reproduces flat name
}

@test "cali-read reproduces the corpus's paths" {
	need_corpus
	reproduces paths path
}

@test "cali-read reproduces the corpus's ranks and unwound stacks" {
	need_corpus
	reproduces ranks rank,path
	reproduces callpaths path --callpath
}
