PACKAGES += openssl parallel

PRELOADS := $(BUILD)/fake_camera.so $(BUILD)/faults.so

# Preloaded into halo, so they are built without the sanitizers that CFLAGS may name.
$(PRELOADS): $(BUILD)/%.so: tests/cli/%.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CC) $(HALO_CFLAGS) -O2 -shared -fPIC -o $@ $< -ldl

test-cli: $(PRELOADS)
