VERSION = 0.1.0

PREFIX = /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Everything that is built goes here.
B = build

LIBRARIES = yajl libbsd zlib expat
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wno-format-nonliteral -Wvla -Wno-missing-field-initializers
SOURCE_FLAGS = -std=gnu11 -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DVERSION='"$(VERSION)"' $(WARNINGS) $(LIBRARY_CFLAGS) $(CPPFLAGS)

# Asked once, and only when needed: "make setup" may have to install them first.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(patsubst -I%,-isystem %, \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(eval LIBRARY_LIBS := \
	$(shell $(PKG_CONFIG) --libs $(LIBRARIES)))$(LIBRARY_LIBS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $(filter %.o,$^) \
	$(B)/libcommon.a -Wl,--as-needed $(LIBRARY_LIBS) -lm $(LDLIBS)

TOOLS = $(sort $(basename $(notdir $(wildcard cmd/*))))
PROGRAMS = $(TOOLS:%=$(B)/bin/%)
TEST_PROGRAMS = $(patsubst tests/bench/%.c,$(B)/bench/%,$(wildcard tests/bench/*.c))
objects = $(patsubst %.c,$(B)/obj/%.o,$(wildcard $(1)))

all: $(PROGRAMS)

$(B)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CFLAGS) -pthread -MMD -MP -c -o $@ $<

$(B)/libcommon.a: $(call objects,common/*.c)
	rm -f $@
	$(AR) rcs $@ $^

.SECONDEXPANSION:
$(PROGRAMS): $(B)/bin/%: $$(call objects,cmd/$$*.c cmd/$$*/*.c) $(B)/libcommon.a
	@mkdir -p $(@D)
	$(LINK)

$(TEST_PROGRAMS): $(B)/bench/%: $(B)/obj/tests/bench/%.o $(B)/libcommon.a
	@mkdir -p $(@D)
	$(LINK)

# The flame graph's script, as a C string.
$(B)/bin/to-flamegraph: $(B)/obj/flame_script.o
$(B)/obj/flame_script.o: cmd/to-flamegraph/script.js Makefile
	@mkdir -p $(@D)
	{ echo 'const char flame_script[] = ""'; \
		od -An -v -to1 $< | sed 's/ /\\/g; s/.*/"&"/'; echo ';'; } | \
		$(CC) $(CFLAGS) -x c -c -o $@ -

-include $(wildcard $(B)/obj/*/*.d $(B)/obj/*/*/*.d)

TESTS = tests

test: $(PROGRAMS) $(TEST_PROGRAMS)
	PROFPIPE_BUILD='$(abspath $(B))' bats $(BATSFLAGS) $(TESTS)

bench: $(PROGRAMS) $(TEST_PROGRAMS)
	PROFPIPE_BUILD='$(abspath $(B))' tests/bench/run $(CASES)

LINT = $(wildcard cmd/*.c cmd/*/*.[ch] common/*.[ch] common/*.bash \
	tests/*.bats tests/*.bash tests/*.sh tests/bench/*.[ch] tests/bench/*.sh \
	tests/bench/run .ci/run man/*)
linted = $(filter $(1),$(LINT))
TIDIED = $(addprefix tidy/,$(call linted,%.c))

lint: $(TIDIED)
	$(if $(call linted,%.c %.h),clang-format --dry-run -Werror $(call linted,%.c %.h))
	$(if $(call linted,%.bats %sh %/run),shellcheck -x $(call linted,%.bats %sh %/run))
	$(if $(call linted,man/%),mandoc -T lint -W warning $(call linted,man/%))

$(TIDIED): tidy/%:
	clang-tidy --quiet $* -- $(SOURCE_FLAGS)

clean:
	rm -rf $(B)

.PHONY: all test bench lint clean $(TIDIED)
.DELETE_ON_ERROR:
