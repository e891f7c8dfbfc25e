# Each sanitizer has a build of its own. Reports go to files, so that none is missed in a process
# that a test expects to fail, or kills.
.PHONY: test-asan test-tsan

REPORTS = $(abspath $(BUILD))/$(1)/reports
SANITIZER_OPTIONS = log_path=$(call REPORTS,$(1))/report:exitcode=99:use_sigaltstack=0
SUPPRESSIONS = suppressions=$(abspath tests/sanitizers/$(1).txt):print_suppressions=0

# $(1) names the build, $(2) has its flags, $(3) its goals, and $(4) names any races to let pass.
define sanitize
	$(RM) -r $(call REPORTS,$(1)) && mkdir -p $(call REPORTS,$(1))
	+HALO_TEST_SANITIZED=1 HALO_TEST_PATIENCE=10 \
	ASAN_OPTIONS=$(call SANITIZER_OPTIONS,$(1)) LSAN_OPTIONS=$(call SUPPRESSIONS,leaks) \
	UBSAN_OPTIONS=$(call SANITIZER_OPTIONS,$(1)):print_stacktrace=1 \
	TSAN_OPTIONS=$(call SANITIZER_OPTIONS,$(1))$(if $(4),:$(call SUPPRESSIONS,$(4))) \
	$(MAKE) NVCC= BUILD=$(BUILD)/$(1) CFLAGS='-O1 -g1 -fno-omit-frame-pointer $(2)' $(3); \
	status=$$?; ! grep -r '' $(call REPORTS,$(1)) -h && exit $$status
endef

ADDRESS_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all
PIPELINE_TESTS := $(patsubst %,tests/cli/test_%.py,decoders safety live time tracks)

# FFmpeg then starts no threads of its own, whose ordering the sanitizer cannot see. halo's still
# run, and races between them show whether or not they happen.
ONE_CORE = taskset -c $(shell sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

test-asan:
	$(call sanitize,asan,$(ADDRESS_FLAGS),test PYTEST_FLAGS='--ignore tests/cli/test_install.py $(PYTEST_FLAGS)')

test-tsan:
	$(call sanitize,tsan,-fsanitize=thread,test-unit HALO_TEST_ONLY='avx2*')
	$(call sanitize,tsan,-fsanitize=thread,test-cli CLI_TESTS='$(PIPELINE_TESTS)' \
		PYTHON='$(ONE_CORE) $(PYTHON)',races)
