#!/usr/bin/env bats

load helpers

# renames NAME WANTED OPTION...: and without the options it stays.
renames() {
	stream "node|1|0|function|$1" >in
	assert_equal "$(rename-nodes "${@:3}" in | awk -F '\t' '$1 == "node" { print $5 }')" "$2"
	assert_equal "$(rename-nodes in)" "$(cat in)"
}

@test "-e substitutes as sed -E does" {
	for script in 's/a/X/' 's/a/X/g' 's/A/[&]/gi' 's#(b)(a)/#\2\1\##' 's/^.//g' 's/a*/-/g' \
		's/\//\&/' 's/x*$/!/' 's/(z)?n/<\1>/g'; do
		renames 'ba/nana' "$(sed -E "$script" <<<'ba/nana')" -e "$script"
	done
	renames abc ayy -e s/b/c/ -e s/c/y/g
}

@test "-e refuses a bad script" {
	for script in s/a/b y/a/b/ s/a/b/q; do
		refuses 2 '--expression needs s/PATTERN/TEXT/' rename-nodes -e "$script"
	done
	refuses 2 'has no group 1' rename-nodes -e 's/a/\1/'
}

@test "--shorten leaves out parameters, templates, modules and addresses" {
	while IFS='|' read -r name wanted; do
		renames "$name" "$wanted" --shorten
	done <<'END'
std::vector<int, std::allocator<int> >::at(unsigned long) const|std::vector::at
PMPI_Bcast [libmpi.so.40.30.1]|PMPI_Bcast
f(int) [clone .isra.0] [a.out]|f
f._omp_fn.0|f._omp_fn.0
name[abi:cxx11](int)|name
<unknown procedure> 0x24680 [libpsm2.so.2.2]|<unknown procedure>
<built-in method add of Tensor object at 0x7f3a10>|<built-in method add of Tensor object>
(anonymous namespace)::f<g(int), ((3)>(2))>(char)|(anonymous namespace)::f
run()::{lambda(int)#1}::operator()(int) const|run::{lambda#1}::operator()
train.py(12): <listcomp>|train.py(12): <listcomp>
forward (train.py:12)|forward (train.py:12)
<gpu kernel>|<gpu kernel>
a<b|a<b
END
}

@test "--shorten keeps operators whole" {
	for operator in '==' '<' '()' '<<' '>' '->' '[]' '<=>' ' new[]' '+='; do
		renames "A<B>::operator$operator(C<D> const&) const" "A::operator$operator" --shorten
	done
	renames 'bool operator< <T>(T, T)' 'bool operator<' --shorten
	renames 'operator<< <T>(T)' 'operator<<' --shorten
	renames 'call<&A::operator>(int)>(int)' call --shorten
}

@test "nodes that become equal merge, with their children" {
	run to-folded < <(stacks 'f<int>;g 1' 'f<long>;g 2' | rename-nodes --shorten)
	assert_rows 'f;g 3'
}

@test "--file-prefix moves whole directories in fields and names" {
	stream 'node|1|0|function|/b/f|file=src/b/a.c|line=3' 'node|2|1|loop|loop /b/a.c:4|file=/b/a.c' \
		'node|3|2|line|/build/a.c:5|file=/build/a.c' >in
	run grep ^node < <(rename-nodes --file-prefix /b/=/home/me in)
	assert_rows 'node|1|0|function|/b/f|file=/home/me/a.c|line=3' \
		'node|2|1|loop|loop /home/me/a.c:4|file=/home/me/a.c' 'node|3|2|line|/build/a.c:5|file=/build/a.c'
	assert_equal "$(rename-nodes in)" "$(cat in)"
	refuses 2 '--file-prefix needs' rename-nodes --file-prefix /b
}

@test "--label-kind puts the kind in front, once" {
	renames f 'function: f' --label-kind
	run cut -f 5 < <(stream 'node|1|0|loop|loop a.c:4' 'node|2|1|line|a.c:5' | rename-nodes --label-kind | grep ^node)
	assert_rows 'loop a.c:4' 'line a.c:5'
}
