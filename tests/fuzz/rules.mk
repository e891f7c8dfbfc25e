# `make fuzz` needs clang and its runtime (Debian: clang-22 libclang-rt-22-dev).
FUZZ_SECONDS ?= 60
FUZZ_TARGETS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))

$(FUZZ_TARGETS): %: %.o $(BUILD)/libhalo.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(ENGINE_LIBS)

# Clang takes too long to optimise the unrolled kernels once they are instrumented.
.PHONY: fuzz run-fuzzers
fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang-$(CLANG_VERSION) NVCC= KERNEL_OPTIMIZATION=-O0 run-fuzzers \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

run-fuzzers: $(FUZZ_TARGETS)
	for target in $^; do mkdir -p $$target.corpus && $$target $$target.corpus -max_len=300 \
		-dict=tests/fuzz/words.dict -artifact_prefix=$$target- -timeout=20 \
		-max_total_time=$(FUZZ_SECONDS) || exit; done
