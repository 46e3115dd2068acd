# make           build/aotc, and the JDK's base image beside it
# make setup     install what is missing: a compiler, libraries, a JDK 25
# make demo      set up, build an example's image, and time it beside java
# make test      set up, and run the tests; TESTS="Arith unit" and MODES=int,image choose among them
# make abuse-X   a long check: X is threads, unloading, soak, code-cache, compiler, sanitize or fuzz
# make bench     set up, and time some programs from their images beside java
# make lint      clang-format and clang-tidy; FILES="a.c b.h" chooses the files
# make format    apply clang-format
# make install   copy aotc under PREFIX; make uninstall removes it, and make dist makes a tarball of it
# make clean

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:

ifndef JDK
JDK := $(shell scripts/find-jdk)
endif
BUILD ?= build
PREFIX ?= /usr/local
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
# Only CI makes warnings errors, so that a newer compiler still builds aotc.
WERROR ?=

CFLAGS ?= -O2 -g
REQUIRED_CPPFLAGS := -I. -isystem $(JDK)/include -isystem $(JDK)/include/linux -D_GNU_SOURCE -DAOTC_JDK='"$(JDK)"'
REQUIRED_CFLAGS := -std=gnu11 -Wall -Wextra $(WERROR) -fPIE -fvisibility=hidden -fno-strict-aliasing -fwrapv \
	-ffp-contract=off -fno-math-errno -pthread
# The JDK's libraries need an object named libjvm.so, and the executable is it. Each shared library would cost
# every start some 0.1 ms, so all but the C library are linked statically; see also base/math_library.c.
REQUIRED_LDFLAGS := -pie -rdynamic -pthread -Wl,-soname,libjvm.so -Wl,--build-id -Wl,--exclude-libs,ALL \
	-Wl,--as-needed
LIBRARIES := -l:libffi_pic.a -l:libzstd.a -l:libxxhash.a -l:libz.a -lc -lm
# Names a step instead of showing its long command, unless V=1 or -s is given.
STEP = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@echo '$1' && )
LINK = $(CC) $(CFLAGS) $(REQUIRED_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

# libmir is optional. It becomes a shared object beside the executable, which only --backend=mir opens.
MIR_PREFIX ?= $(firstword $(foreach prefix,/usr/local /usr /opt/mir $(HOME)/.local,\
	$(if $(wildcard $(prefix)/lib/libmir.a),$(prefix))))
MIR_LIBRARY := $(if $(MIR_PREFIX),$(wildcard $(MIR_PREFIX)/lib/libmir.a))
MIR_SOURCES := $(filter-out %/absent.c %/flags.c,$(wildcard compiler/mir/*.c))
$(BUILD)/objects/compiler/mir/% tidy/compiler/mir/%: REQUIRED_CPPFLAGS += -isystem $(MIR_PREFIX)/include

SOURCES := $(filter-out $(if $(MIR_LIBRARY),compiler/mir/absent.c,$(MIR_SOURCES)),\
	$(sort $(shell find runtime compiler cache cli -name '*.c' -o -name '*.S')))
OBJECTS := $(SOURCES:%=$(BUILD)/objects/%.o)
UNIT_OBJECTS := $(patsubst %,$(BUILD)/objects/%.o,$(wildcard tests/unit/*.c))
FILES ?= $(sort $(shell find runtime compiler cache cli tests examples -name '*.[ch]'))

.PHONY: all setup demo bench test lint check-format format install uninstall dist clean always

all: $(BUILD)/aotc $(BUILD)/aotc.base.aot $(BUILD)/aotc.core.aot $(BUILD)/aotc.tools.jar

$(BUILD)/aotc: $(OBJECTS) | $(if $(MIR_LIBRARY),$(BUILD)/aotc.libmir.so)
	$(call STEP,link $@)$(LINK)
	@echo 'aotc: built $(if $(MIR_LIBRARY),with the libmir in $(MIR_PREFIX),without libmir: see docs/mir.md)'

$(BUILD)/aotc.libmir.so: $(MIR_LIBRARY)
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-Bsymbolic -o $@ -Wl,--whole-archive $< -Wl,--no-whole-archive -lm

$(BUILD)/unit-tests: LIBRARIES += -lcunit
$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out %/cli/main.c.o,$(OBJECTS))
	$(call STEP,link $@)$(LINK)

$(BUILD)/objects/%.o: % $(BUILD)/jdk
	@mkdir -p $(@D)
	$(call STEP,compile $<)$(CC) $(REQUIRED_CPPFLAGS) $(CPPFLAGS) $(REQUIRED_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Names the JDK of this build. It is only written when that changes, and then everything is rebuilt.
$(BUILD)/jdk: always
	@JAVA_HOME='$(JDK)' scripts/setup --check
	@mkdir -p $(@D)
	@echo '$(JDK)' | cmp -s - $@ || echo '$(JDK)' >$@

$(BUILD)/base-classes/BaseTraining.class: $(wildcard cache/base/*.java) $(BUILD)/jdk
	$(JDK)/bin/javac -d $(@D) $(filter %.java,$^)

$(BUILD)/aotc.base.aot: $(BUILD)/aotc $(BUILD)/base-classes/BaseTraining.class $(JDK)/lib/modules
	JAVA_HOME='$(JDK)' $(BUILD)/aotc build --base -o $@ -cp $(BUILD)/base-classes BaseTraining

$(BUILD)/aotc.core.aot: $(BUILD)/aotc.base.aot
	JAVA_HOME='$(JDK)' $(BUILD)/aotc build --core -o $@ --profile $<

$(BUILD)/aotc.tools.jar: $(wildcard cli/bundle/*.java) $(BUILD)/jdk
	rm -rf $(BUILD)/tools-classes
	$(JDK)/bin/javac -Xlint:all,-serial -Werror -d $(BUILD)/tools-classes $(filter %.java,$^)
	$(JDK)/bin/jar cf $@ -C $(BUILD)/tools-classes .

setup:
	@scripts/setup

# These call make again, since set-up may only just have installed the JDK.
demo: setup
	@$(MAKE) all
	@BUILD='$(BUILD)' scripts/demo

bench: setup
	@$(MAKE) all
	@BUILD='$(BUILD)' scripts/bench

test: setup
	@$(MAKE) all $(BUILD)/unit-tests
	@BUILD='$(BUILD)' tests/run $(if $(MODES),--modes $(MODES)) $(TESTS)

lint: check-format $(addprefix tidy/,$(filter-out $(if $(MIR_LIBRARY),,$(MIR_SOURCES)),$(filter %.c,$(FILES))))

check-format:
	@$(CLANG_FORMAT) --dry-run -Werror $(FILES)

tidy/%: always
	@report=$$($(CLANG_TIDY) --quiet $* -- $(REQUIRED_CPPFLAGS) $(REQUIRED_CFLAGS) -Wno-unknown-pragmas 2>&1) || \
		{ echo "$$report"; false; }

format:
	$(CLANG_FORMAT) -i $(FILES)

# The executable finds its other files beside itself, so an installation can be moved.
ROOT = $(DESTDIR)$(PREFIX)
install: all
	install -d '$(ROOT)'/bin '$(ROOT)'/lib/aotc '$(ROOT)'/share/man/man1 '$(ROOT)'/share/doc/aotc/docs \
		'$(ROOT)'/share/bash-completion/completions
	install $(BUILD)/aotc '$(ROOT)'/lib/aotc/
	install -m 644 $(BUILD)/aotc.base.aot $(BUILD)/aotc.core.aot $(BUILD)/aotc.tools.jar \
		$(if $(MIR_LIBRARY),$(BUILD)/aotc.libmir.so) '$(ROOT)'/lib/aotc/
	ln -sf ../lib/aotc/aotc '$(ROOT)'/bin/aotc
	scripts/man-page $(BUILD)/aotc >$(BUILD)/aotc.1
	install -m 644 $(BUILD)/aotc.1 '$(ROOT)'/share/man/man1/
	install -m 644 scripts/completion.bash '$(ROOT)'/share/bash-completion/completions/aotc
	install -m 644 README.md CHANGELOG.md LICENSE '$(ROOT)'/share/doc/aotc/
	install -m 644 docs/*.md '$(ROOT)'/share/doc/aotc/docs/

uninstall:
	rm -rf '$(ROOT)'/bin/aotc '$(ROOT)'/lib/aotc '$(ROOT)'/share/man/man1/aotc.1 '$(ROOT)'/share/doc/aotc \
		'$(ROOT)'/share/bash-completion/completions/aotc

dist: NAME = $(shell $(BUILD)/aotc --version | tr ' ' -)-linux-x86_64
dist: all
	rm -rf $(BUILD)/dist
	$(MAKE) install DESTDIR= PREFIX=$(BUILD)/dist/$(NAME)
	tar -czf $(BUILD)/$(NAME).tar.gz -C $(BUILD)/dist --owner=0 --group=0 $(NAME)
	@echo 'aotc: wrote $(BUILD)/$(NAME).tar.gz'

clean:
	rm -rf $(BUILD)

include tests/abuse/abuse.mk

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
