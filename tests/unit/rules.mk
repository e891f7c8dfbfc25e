NOT_BUILT += $(if $(NVCC),,tests/unit/test_cuda_stream.c)
UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter-out $(NOT_BUILT),$(wildcard tests/unit/test_*.c)))
UNIT_SUPPORT := $(call objects,$(wildcard tests/unit/support/*.c))

$(UNIT_PROGRAMS): %: %.o $(UNIT_SUPPORT) $(BUILD)/libhalo.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(ENGINE_LIBS)

.PHONY: unit-programs
unit-programs: $(UNIT_PROGRAMS)

PACKAGES += locales

# A locale with a decimal comma. Without its sources, the test that needs it is skipped.
$(BUILD)/locales: | $(AFTER_SETUP)
	mkdir -p $@
	-localedef -i de_DE -f UTF-8 $@/de_DE.UTF-8

test-unit: $(UNIT_PROGRAMS) | $(BUILD)/locales
	@status=0; for program in $^; do LOCPATH=$| $$program || status=1; done; exit $$status
