# Before `make setup` there may be no compiler to ask.
MACHINE := $(or $(shell $(CC) -dumpmachine 2>/dev/null),$(shell uname -m))

# The kernels are one source, built once for each instruction set.
ISAS := baseline $(if $(findstring x86_64,$(MACHINE)),avx2 avx512)
KERNEL_OPTIMIZATION := -O3
ISA_FLAGS_avx2 := -mavx2 -mfma
ISA_FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512

ENGINE_OBJECTS += $(call objects,$(wildcard src/cpu/*.c))

define isa_rules
ENGINE_OBJECTS += $(patsubst %.c,$(BUILD)/%.$(1).o,$(wildcard src/cpu/kernels/*.c))
$(BUILD)/%.$(1).o: %.c | $(AFTER_SETUP)
	@mkdir -p $$(@D)
	$$(COMPILE) $(KERNEL_OPTIMIZATION) $(ISA_FLAGS_$(1))
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rules,$(isa))))
