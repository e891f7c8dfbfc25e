ENGINE_OBJECTS += $(call objects,gpu/cuda/absent.c)
