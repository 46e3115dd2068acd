# The targets abuse-ITEM. The sanitizers and the fuzzer share a second build, made with Clang.
CLANG ?= clang-14
SANITIZED = $(MAKE) BUILD=$(BUILD)/sanitized CC='$(CLANG)' WERROR= \
	CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize=alignment -fno-sanitize-recover=all' \
	LDFLAGS='-shared-libsan -Wl,-rpath,$(shell $(CLANG) -print-runtime-dir)' COVERAGE=-fsanitize=fuzzer-no-link

# Only the parsers tell the fuzzer where they have been.
$(foreach part,runtime/classes/ runtime/verifier/ cache/ cli/argument_files,$(BUILD)/objects/$(part)%): \
	REQUIRED_CFLAGS += $(COVERAGE)

$(BUILD)/fuzzer: LIBRARIES += $(shell $(CLANG) -print-runtime-dir)/libclang_rt.fuzzer_no_main-x86_64.a -lstdc++ -lm
$(BUILD)/fuzzer: $(BUILD)/objects/tests/abuse/fuzzer.c.o $(filter-out %/cli/main.c.o,$(OBJECTS))
	$(LINK)

abuse-sanitize: always
	+@ASAN_OPTIONS=detect_leaks=0 $(SANITIZED) all $(BUILD)/sanitized/unit-tests
	@BUILD='$(BUILD)/sanitized' tests/abuse/run sanitize

abuse-fuzz: always
	+@$(SANITIZED) $(BUILD)/sanitized/fuzzer
	@BUILD='$(BUILD)/sanitized' tests/abuse/run fuzz $(AMOUNT)

abuse-threads abuse-unloading abuse-soak abuse-code-cache abuse-compiler: abuse-%: all
	@BUILD='$(BUILD)' tests/abuse/run $* $(AMOUNT)
