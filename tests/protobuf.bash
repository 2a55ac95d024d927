# What the tests of to-pprof and to-drcctprof share, after helpers.bash.

# decode SCHEMA PROGRAM: decodes standard input with protoc, and runs the end of
# an awk program on it.  There, n[KIND] counts the messages of a kind,
# f[KIND, I, FIELD] is a field of the Ith or of its parts, with the values of a
# repeated one joined by spaces, at[KIND, ID] is the I of an id, and s[INDEX] is
# a string.  Each part is a line of part[KIND, I].
decode() {
	protoc --decode=Profile -I "$BATS_TEST_DIRNAME" "$1.proto" | awk '
		/^string_table/ { s[strings++] = substr($0, 16, length($0) - 16); next }
		/^[a-z_]* \{/ { kind = $1; i = ++n[kind]; next }
		/^}/ { at[kind, f[kind, i, "id"] + 0] = i; next }
		/^  }/ { part[kind, i] = part[kind, i] "\n"; next }
		/^    / { part[kind, i] = part[kind, i] $1 $2 " " }
		/^ .*:/ {
			field = substr($1, 1, length($1) - 1)
			joined = (kind, i, field) in f ? f[kind, i, field] " " $2 : $2
			f[kind, i, field] = joined
			next
		}
		/:/ { top[$1] = $2 }
		END { '"$2"' }'
}
