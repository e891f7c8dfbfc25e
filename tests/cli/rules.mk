PACKAGES += openssl parallel

# Preloaded into halo, so it is built without the sanitizers that CFLAGS may name.
$(BUILD)/fake_camera.so: tests/cli/fake_camera.c | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(CC) $(HALO_CFLAGS) -O2  -shared -fPIC -o $@ $<

test-cli: $(BUILD)/fake_camera.so
