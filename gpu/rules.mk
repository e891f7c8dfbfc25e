# NVCC= builds without CUDA. CUDA_ARCHS=90 builds for one generation of cards, which is quicker.
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA_ARCHS ?= 75 80 90

ENGINE_OBJECTS += $(call objects,$(wildcard gpu/*.c gpu/opencl/*.c))

ifeq ($(NVCC),)
ENGINE_OBJECTS += $(call objects,gpu/cuda/absent.c)
NOT_BUILT += gpu/cuda/cuda.c
else
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
ENGINE_OBJECTS += $(call objects,gpu/cuda/cuda.c gpu/cuda/kernels.cu)
HALO_CFLAGS += $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_HOME)/include))
ENGINE_LIBS += -L$(CUDA_HOME)/lib64 -lcudart_static -lrt -lstdc++

# Machine code for each generation, and PTX for those that come after the last.
NVCC_FLAGS = -O3 -fmad=false --threads 0 -Isrc -I. \
	$(if $(WERROR),-Werror all-warnings) \
	$(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	-gencode arch=compute_$(lastword $(CUDA_ARCHS)),code=compute_$(lastword $(CUDA_ARCHS))

$(BUILD)/%.o: %.cu | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(NVCC) $(NVCC_FLAGS) -MMD -MP -c -o $@ $<
endif

# OpenCL gets the headers that nvcc includes as one string, each after those that it needs.
KERNEL_SOURCES := gpu/kernels/dialect.h src/core/sampling.h src/core/arithmetic.h \
	src/core/selection.h \
	$(addprefix gpu/kernels/,arguments.h block.h read.h write.h tile.h pointwise.h resample.h \
	slide.h small.h stack.h dense.h separable.h scalar.h rank.h range.h)

$(BUILD)/kernels.cl: $(KERNEL_SOURCES)
	@mkdir -p $(@D)
	sed '/^#include/d' $^ >$@

HALO_CFLAGS += --embed-dir=$(BUILD)
$(BUILD)/gpu/opencl/build.o lint: $(BUILD)/kernels.cl
