# make             the program and the library, build/halo and build/libhalo.so
# make setup       install the Debian or Ubuntu packages that are missing
# make install     install under PREFIX (/usr/local); make uninstall undoes it
# make dist        pack the last commit as build/halo-VERSION.tar.gz
# make demo        filter a sample clip
# make test        run the tests
# make checksums   rewrite the stored frame checksums
# make bench       run the benchmark
# make lint        check format and style

BUILD ?= build
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
WERROR ?=
PKG_CONFIG ?= pkg-config
CLANG_VERSION ?= 22

VERSION := $(shell sed -n 's/^.define HALO_VERSION "\(.*\)"/\1/p' src/halo.h)
# The number goes up when programs that were built against an older halo.h would break.
SONAME := libhalo.so.0

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all setup demo test test-unit test-cli checksums lint clean FORCE

PACKAGES := build-essential pkg-config ffmpeg libavformat-dev libavcodec-dev libavdevice-dev \
	libavutil-dev libswscale-dev libswresample-dev libsdl2-dev libcmocka-dev opencl-c-headers \
	ocl-icd-libopencl1 pocl-opencl-icd python3-pytest python3-numpy xvfb xauth x11-apps xdotool

# Expanded only inside recipes, so that `make setup test` finds what setup has just installed.
MODULES := libavformat libavcodec libavdevice libswscale libswresample libavutil sdl2
MODULE_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MODULES)))
# libavdevice is loaded when it is needed.
MODULE_LIBS = $(shell $(PKG_CONFIG) --libs $(filter-out libavdevice,$(MODULES)))

# Contraction would fuse a*b+c on some machines only, and change the bits.
HALO_CFLAGS = -std=c23 -D_GNU_SOURCE -pthread -ffp-contract=off -fno-math-errno -Wall -Wextra \
	-Wshadow -Wmissing-prototypes $(WERROR) -Isrc -I. $(MODULE_CFLAGS)
ENGINE_LIBS = $(shell $(PKG_CONFIG) --libs libavutil) -pthread -ldl -lm

quoted = '$(subst ','\'',$(1))'
objects = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))
ENGINE_OBJECTS := $(call objects,$(wildcard src/core/*.c src/filters/*.c))
PROGRAM_OBJECTS := $(call objects,$(wildcard src/cli/*.c io/*.c io/*/*.c display/*.c))

# Whatever compiles waits for this, and so for any packages that setup installs.
AFTER_SETUP := $(BUILD)/compiler-checked

# `sudo make install` has another PATH, and must not swap the build for one without CUDA.
ifneq ($(and $(filter install,$(MAKECMDGOALS)),$(wildcard $(BUILD)/nvcc-used)),)
NVCC ?= $(file <$(BUILD)/nvcc-used)
endif

-include src/cpu/rules.mk gpu/rules.mk tools/install.mk tests/*/rules.mk

all: $(BUILD)/halo $(BUILD)/libhalo.so

# One set of objects serves the program and the library.
$(ENGINE_OBJECTS): HALO_CFLAGS += -fPIC -fno-semantic-interposition
NVCC_FLAGS += -Xcompiler -fPIC

# Changes only when NVCC does, so that the engine is linked again with the other objects.
$(BUILD)/nvcc-used: FORCE
	@mkdir -p $(@D)
	@echo '$(NVCC)' | cmp -s - $@ || echo '$(NVCC)' >$@

# The library exports the functions of halo.h and hides all else, the static CUDA runtime included.
$(BUILD)/halo.map: src/halo.h
	@mkdir -p $(@D)
	{ echo '{ global:'; grep -o '\bhalo_[a-z0-9_]*(' $< | tr '(' ';'; echo 'local: *; };'; } >$@

$(BUILD)/$(SONAME): $(ENGINE_OBJECTS) $(BUILD)/halo.map $(BUILD)/nvcc-used
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(ENGINE_OBJECTS) \
		-Wl,-soname,$(SONAME),--version-script,$(BUILD)/halo.map,--as-needed $(ENGINE_LIBS)

$(BUILD)/libhalo.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# For the program and the tests, which also reach behind halo.h. It is not installed.
$(BUILD)/libhalo.a: $(ENGINE_OBJECTS) $(BUILD)/nvcc-used
	$(RM) $@
	$(AR) rcs $@ $(ENGINE_OBJECTS)

$(BUILD)/halo: $(PROGRAM_OBJECTS) $(BUILD)/libhalo.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(MODULE_LIBS) $(ENGINE_LIBS)

COMPILE = $(CC) $(HALO_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(COMPILE)

setup:
	@tools/install-packages $(PACKAGES)

$(BUILD)/compiler-checked: | $(filter setup,$(MAKECMDGOALS))
	@printf '#if __clang_major__ < 22 && __GNUC__ < 16\n#error\n#endif\n' | \
		$(CC) -E - >/dev/null 2>&1 || \
		{ echo 'halo needs GCC 16 or Clang 22, or later, and $(CC) is neither; set CC' >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

demo: $(BUILD)/halo
	$< media/demo.mp4 -f gaussian=3 $(if $(DISPLAY)$(WAYLAND_DISPLAY),,-y -o $(BUILD)/demo.mp4)

# CI has no GPU, so PoCL is what executes the GPU kernels there, and it may not be skipped.
export HALO_TEST_REQUIRE ?= $(if $(CI),opencl)

CLI_TESTS ?= tests/cli

test: test-unit test-cli

checksums: $(BUILD)/halo
	HALO=$(call quoted,$(abspath $<)) $(PYTHON) tests/cli/test_checksums.py

test-cli: $(BUILD)/halo
	HALO=$(call quoted,$(abspath $<)) $(PYTHON) -m pytest -q $(CLI_TESTS) $(PYTEST_FLAGS)

C_FILES = $(shell find $(wildcard src gpu io display tests) -name '*.[ch]' -o -name '*.cu')
TIDY_FILES = $(filter-out $(NOT_BUILT),$(filter %.c,$(C_FILES)))

lint:
	clang-format-$(CLANG_VERSION) --dry-run -Werror $(C_FILES)
	echo $(TIDY_FILES) | xargs -n1 -P"$$(nproc)" \
		sh -c 'clang-tidy-$(CLANG_VERSION) --quiet "$$0" -- $(HALO_CFLAGS)'

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
