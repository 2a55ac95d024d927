#!/usr/bin/env bats

load helpers

# The frames of the picture in an SVG: x, row, width, class and tooltip.
frames() {
	sed -n 's|^<g><title>\(.*\)</title><rect x="\([^"]*\)" y="\([^"]*\)" width="\([^"]*\)"[^>]* class="\([^"]*\)".*|\2\t\3\t\4\t\5\t\1|p' "$1" |
		awk -F '\t' -v OFS='\t' '{ $1 -= 10; $2 = ($2 - 76) / 17; print }'
}

places() {
	frames "$1" | cut -f 1-3,5
}

well_formed() {
	need_program xmllint
	xmllint --noout "$1"
}

# browse SVG SCRIPT: runs JavaScript in the page, and prints what it says.
browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run
		--disable-background-networking --disable-component-update
		--disable-sync --user-data-dir="$PWD/chromium" "--window-size=1216,800")
	((EUID == 0)) && flags+=(--no-sandbox)
	{
		sed '$d' "$1"
		echo '<desc id="said"/><script><![CDATA[{'
		cat "$ROOT/tests/flamegraph-driver.js"
		echo "$2"
		echo '}]]></script></svg>'
	} >driven.svg
	timeout 120 chromium "${flags[@]}" --dump-dom "file://$PWD/driven.svg" 2>chromium.log |
		sed -n 's/^said: //p' | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g'
}

small() {
	stacks 'main;solve;dot 40' 'main;solve;axpy 10' 'main;solve 10' \
		'main;io;dot;dot 15' 'main;io;dot 5' 'main 20'
}

changed() {
	stacks 'main;slower;leaf 10' 'main;faster 40' 'main;same 20' 'main;old 10' >before.nr
	stacks 'main;slower;leaf 40' 'main;faster 20' 'main;same 20' 'main;fresh 10' >after.nr
	diff-runs before.nr after.nr
}

# So many leaves of cost 1 under main, one in ten named needle, and one of $2.
haystack() {
	awk -v n="$1" -v big="$2" 'BEGIN {
		for (i = 0; i < n; i++)
			print "main;g" int(i / 100) ";h" i % 100 ";" (i % 10 ? "hay" : "needle"), 1
		print "main;big", big
	}' | folded-read
}

awkward() {
	printf '%b 10\n' '<script>alert(1)</script>' 'a&amp b]]>c' '\033[2J"q'"'" \
		'nul\0byte' 'bad\xff\xef\xbf\xbe' 'größe' | folded-read
}

@test "widths are inclusive costs, with the widest sibling first" {
	small | to-flamegraph -o graph.svg
	run places graph.svg
	assert_rows '0|0|1180|all — 100 (100.0%), self 0' \
		'0|1|1180|main — 100 (100.0%), self 20' \
		'0|2|708|solve — 60 (60.0%), self 10' \
		'0|3|472|dot — 40 (40.0%), self 40' \
		'472|3|118|axpy — 10 (10.0%), self 10' \
		'708|2|236|io — 20 (20.0%), self 0' \
		'708|3|236|dot — 20 (20.0%), self 5' \
		'708|4|177|dot — 15 (15.0%), self 15'
}

@test "a label that is too long loses its directory, then its middle or its end" {
	# 1180 pixels in all, and 6.65 to a letter.
	stacks 'main 697' 'lib/nn/linear.py(124): forward 173' \
		'abcdefghijklmnopqrstuvwxyz0123456789 160' 'größenordnungen 74' 'operator/(a) 60' 'tiny 16' |
		to-flamegraph >graph.svg
	run sed -n 's|^<g>.*">\(.*\)</text></g>|\1|p' graph.svg
	assert_rows all main 'linear.py(124): forward' 'abcdefghijklm...3456789' 'größenord…' 'operato…'
	need_program chromium
	assert_equal "$(browse graph.svg 'labels().forEach(say)')" "$output"
}

@test "a name has one colour, whatever the graph and the order of its input" {
	stacks 'a;x 1' 'b;y 1' 'c 1' | to-flamegraph >one.svg
	stacks 'c 1' 'b;y 1' 'a;x 1' | to-flamegraph | cmp - one.svg
	stacks 'q;r 9' 'q;y 1' | to-flamegraph >two.svg
	assert_equal "$(frames one.svg | grep 'y —' | cut -f 4)" \
		"$(frames two.svg | grep 'y —' | cut -f 4)"
	(($(frames one.svg | sed 1d | cut -f 4 | sort -u | wc -l) > 1))
}

@test "-m picks the metric, tooltips have its unit, and the root's cost shows" {
	stream 'metric|1|time|ns|cost' 'metric|2|bytes|B|cost|alloc' 'metric|3|peak|B|gauge' \
		'node|1|0|region|main' 'rec|1|0||1500000|30000000|1' 'rec|0|0||500000' >in.nr
	to-flamegraph in.nr >time.svg
	run places time.svg
	assert_rows '0|0|1180|all — 2.00 ms (100.0%), self 0 s' \
		'0|1|885|main — 1.50 ms (75.0%), self 1.50 ms' \
		'885|1|295|(none) — 500 us (25.0%), self 500 us'
	to-flamegraph -m alloc in.nr | grep 'main — 30.0 MB (100.0%)'
	refuses 1 'time, bytes, peak' to-flamegraph -m cycles in.nr
	refuses 1 'is a gauge' to-flamegraph -m peak in.nr
	refuses 2 'one metric' to-flamegraph -m time -m bytes in.nr
}

@test "a negative cost counts in the figures and has no width" {
	stream 'metric|1|n||cost' 'node|1|0|region|a' 'node|2|1|region|b' \
		'node|3|0|region|c' 'rec|1|0||-1' 'rec|2|0||3' 'rec|3|0||2' | to-flamegraph >graph.svg
	run places graph.svg
	assert_line "$(rows '0|1|708|a — 2 (50.0%), self -1')"
	grep -q 'Negative costs have no width' graph.svg
}

@test "a diff is coloured by inclusive change, and shows what is new or gone" {
	changed | to-flamegraph >graph.svg
	run frames graph.svg
	assert_rows '0|0|1180|c7|all — 80 → 90 (+10, +12.5%)' \
		'0|1|1180|c7|main — 80 → 90 (+10, +12.5%)' \
		'0|2|472|c10|slower — 10 → 40 (+30, +300.0%)' \
		'0|3|472|c10|leaf — 10 → 40 (+30, +300.0%)' \
		'472|2|236|c1|faster — 40 → 20 (-20, -50.0%)' \
		'708|2|236|c5|same — 20 → 20 (same)' \
		'944|2|118|c10|fresh — 0 → 10 (+10, new)' \
		'1062|2|118|c0 gone|old — 10 → 0 (-10, gone)'
	grep -E '^\.c10\{fill:#[ef].[0-7].[0-7].\}' graph.svg
	grep -E '^\.c0\{fill:#[0-7]...[ef].\}' graph.svg
}

@test "awkward names, units and titles give a well-formed file that loads nothing" {
	awkward | sed 's/^\(metric\t1\t\)samples\t/\1<m>\t"]]>\&/' |
		to-flamegraph --title $'</svg>&\033\xff' >graph.svg
	well_formed graph.svg
	run xmllint --xpath 'concat(count(//*[local-name()="script"]), " ", //*[@id="title"])' graph.svg
	assert_output '1 </svg>&\x1b\xff'
	run -1 grep -E 'href|src=|url\(|@import' graph.svg
}

@test "a profile without cost gives a note and an empty graph" {
	stacks 'main 0' >zero.nr
	refuses 0 'the graph is empty' to-flamegraph -o graph.svg zero.nr
	well_formed graph.svg
}

@test "a torn stream or an unknown value leaves no file" {
	small | sed '$d' >torn.nr
	refuses 1 '--salvage' to-flamegraph -o graph.svg torn.nr
	stream 'metric|1|n||cost' 'node|1|0|region|a' 'rec|1|0||-' >unknown.nr
	refuses 1 'is unknown at "a"' to-flamegraph -o graph.svg unknown.nr
	[[ ! -e graph.svg ]]
}

@test "a stack 50,000 deep needs no deep C stack and gives a small file" {
	seq -s ';' 50000 | sed 's/$/ 7/' | folded-read >deep.nr
	(ulimit -s 512 && to-flamegraph -o graph.svg deep.nr)
	well_formed graph.svg
	grep -q 'Only 1000 levels are drawn' graph.svg
	(($(wc -c <graph.svg) < 1500000))
	need_program chromium
	run browse graph.svg 'find("^50000$"); say(matched()); click("999"); say(shown().at(-2))'
	assert_rows 'Matched 7 (100.0%)' '1998 100'
}

@test "frames too narrow to draw leave a pale bar, not a gap" {
	haystack 10000 2990000 | to-flamegraph >graph.svg
	run places graph.svg
	assert_rows '0|0|1180|all — 3000000 (100.0%), self 0' \
		'0|1|1180|main — 3000000 (100.0%), self 0' \
		'0|2|1176.1|big — 2990000 (99.7%), self 2990000' \
		'1176.1|2|3.9|smaller or deeper frames'
}

@test "in a browser, a click zooms and the reset undoes it" {
	need_program chromium
	small | to-flamegraph >graph.svg
	run browse graph.svg '
		click("solve"); say(shown());
		click("main"); click("io"); say(shown());
		fire(element("reset"), "click"); say(shown().length);
		fire(frame("axpy").lastChild, "mouseover"); say(element("status").textContent);
		click("axpy"); dispatchEvent(new KeyboardEvent("keydown", {key: "Escape"}));
		say(shown().length)'
	assert_rows 'main 100,all 100,solve 100,dot 67,axpy 17' \
		'main 100,all 100,io 100,dot 100,dot 75' 8 \
		'axpy — 10 (10.0%), self 10' 8
}

@test "in a browser, search marks frames and counts nested matches once" {
	need_program chromium
	small | to-flamegraph >graph.svg
	run browse graph.svg '
		for (const text of ["dot", "^(io|dot)$", "solve|dot", "all", "("]) {
			find(text); say(matched() + ": " + marked());
		}
		find(""); say(matched() + marked() + ".")'
	assert_rows 'Matched 60 (60.0%): dot,dot,dot' 'Matched 60 (60.0%): io,dot,dot,dot' \
		'Matched 80 (80.0%): solve,dot,dot,dot' 'Matched 0 (0.0%): ' 'Matched 0 (0.0%): ' .
}

@test "in a browser, search and zoom reach every frame of 100,000" {
	need_program chromium
	haystack 50000 50000 | to-flamegraph >graph.svg
	(($(wc -c <graph.svg) < 2000000))
	run -1 grep '<title>needle' graph.svg
	run browse graph.svg 'find("needle"); say(matched()); click("g7"); say(marked().length)'
	assert_rows 'Matched 5000 (5.0%)' 10
}

@test "in a browser, search says so where the file lacks frames" {
	need_program chromium
	haystack 200000 200000 | to-flamegraph >graph.svg
	(($(wc -c <graph.svg) < 3000000))
	run browse graph.svg 'find("big"); say(matched())'
	assert_output --regexp '^Matched at least 200000 \(50.0%\): [0-9]+ small frames are not in this file$'
}

@test "in a browser, awkward names stay text" {
	need_program chromium
	awkward | to-flamegraph >graph.svg
	run browse graph.svg 'shown().forEach(say); find("]]" + ">"); say(matched())'
	assert_rows 'all 100' '\x1b[2J"q'"' 17" '<script>alert(1)</script> 17' 'a&amp b]]>c 17' \
		'bad\xff\xef\xbf\xbe 17' 'größe 17' 'nul\x00byte 17' 'Matched 10 (16.7%)'
}

@test "in a browser, the script draws what the picture shows" {
	need_program chromium
	changed >diff.nr
	printf '%s\n' 'a;b 2500000' 'a;a_name_that_is_too_long_for_the_frame_that_it_has 987654.3' \
		'a;c 12345' 'a;c;d 0.5' 'a 999' | folded-read --unit us >time.nr
	printf '%s\n' 'a;b 2.5e12' 'a;c 7.7e10' 'a 1234' | folded-read --unit B >bytes.nr
	for name in diff time bytes; do
		to-flamegraph $name.nr >graph.svg
		run browse graph.svg 'drawn().forEach(say)'
		assert_equal "$(sort <<<"$output")" "$(frames graph.svg |
			awk -F '\t' '{ printf "%d %d %d %s %s\n", $1 / 11.8 + .5, $2, $3 / 11.8 + .5, $4, $5 }' | sort)"
	done
}
