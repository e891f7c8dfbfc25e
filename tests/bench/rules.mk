# NPP is a peer, and only the benchmark links it. Without it, its column says so.
NPP_HOME ?= $(CUDA_HOME)
BENCH_SOURCES := $(addprefix tests/bench/,main.c measure.c rig.c filters.c)
GPU_BENCH_SOURCES := $(addprefix tests/bench/,rival.c kernels.c colour.c transfers.c \
	volume.c ladder.c)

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

.PHONY: bench chart
bench: $(BUILD)/halo-bench
	$< $(SECTIONS)

chart:
	$(PYTHON) tests/bench/chart.py <docs/performance.md >docs/ladder.svg
