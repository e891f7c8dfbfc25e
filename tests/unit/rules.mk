UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call objects,$(wildcard tests/unit/support/*.c))

$(UNIT_PROGRAMS): %: %.o $(UNIT_SUPPORT) $(BUILD)/libhalo.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(ENGINE_LIBS)

.PHONY: unit-programs
unit-programs: $(UNIT_PROGRAMS)

test-unit: $(UNIT_PROGRAMS)
	@status=0; for program in $^; do $$program || status=1; done; exit $$status
