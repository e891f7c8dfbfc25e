# NPP is a peer, and only the benchmark links it. Without it, its column says so.
NPP_HOME ?= $(CUDA_HOME)
BENCH_SOURCES := $(addprefix tests/bench/,main.c measure.c mask.c rig.c filters.c)
GPU_BENCH_SOURCES := $(addprefix tests/bench/,rival.c kernels.c boxes.c colour.c transfers.c \
	volume.c ladder.c formats.c)

ifeq ($(NVCC),)
NOT_BUILT += $(GPU_BENCH_SOURCES) tests/bench/npp.c
else
BENCH_SOURCES += $(GPU_BENCH_SOURCES) $(wildcard tests/bench/*.cu)
HALO_CFLAGS += -DBENCH_CUDA
ifeq ($(wildcard $(NPP_HOME)/include/nppi.h),)
BENCH_SOURCES += tests/bench/npp_absent.c
NOT_BUILT += tests/bench/npp.c
else
BENCH_SOURCES += tests/bench/npp.c
HALO_CFLAGS += $(addprefix -isystem ,$(filter-out /usr/include,$(NPP_HOME)/include))
BENCH_LIBS := -L$(NPP_HOME)/lib64 -Wl,-rpath,$(NPP_HOME)/lib64 -lnppif -lnppc
endif
endif

$(BUILD)/halo-bench: $(call objects,$(BENCH_SOURCES)) $(BUILD)/libhalo.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(BENCH_LIBS) $(ENGINE_LIBS)

.PHONY: bench bench-kernels bench-commands bench-defaults bench-quality chart

# Real footage with no B-frames: a phone's 1080p H.264, from Debian's forensics-samples-files.
CLIP ?= /usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4

# One after the other, even under -j.
bench:
	$(MAKE) bench-kernels
	$(MAKE) bench-opencv
	$(MAKE) bench-commands
	$(MAKE) bench-defaults

# SECTIONS names some of the tables, and ROWS is a regular expression for the names of rows,
# in all tables but the ladder.
bench-kernels: $(BUILD)/halo-bench
	$< $(if $(ROWS),--rows '$(ROWS)') $(SECTIONS)

bench-commands bench-defaults: bench-%: $(BUILD)/halo
	$(if $(wildcard $(CLIP)),$(PYTHON) tests/bench/$*.py $< $(CLIP), \
		@echo '$@: skipped; install forensics-samples-files, or set CLIP')

bench-quality: $(BUILD)/halo
	$(PYTHON) tests/bench/quality.py $< $(CLIP)

chart:
	$(PYTHON) tests/bench/chart.py <docs/performance.md >docs/ladder.svg

include tests/bench/opencv.mk
