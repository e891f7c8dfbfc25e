FMA_OBJECTS := $(foreach isa,$(ISAS),$(BUILD)/tests/bench/fma_rate.$(isa).o)
$(FMA_OBJECTS): HALO_CFLAGS += -fPIC

$(BUILD)/fma-rate.so: $(FMA_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ -lm

# OpenCV is pip's opencv-python-headless, so PYTHON may have to name another interpreter.
.PHONY: bench-opencv
bench-opencv: $(BUILD)/libhalo.so $(BUILD)/fma-rate.so
	$(PYTHON) tests/bench/opencv.py $^
	$(if $(filter avx2,$(ISAS)),$(PYTHON) tests/bench/opencv.py $^ avx2)
