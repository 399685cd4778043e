# A copy of the module in which allocations can be made to fail. Apple's linker has no --wrap.
ifneq ($(shell uname -s),Darwin)
WRAPPED = malloc calloc realloc mmap mremap pthread_create

$(BUILD)/starved.so: $(BUILD)/spec/support/starved.o $(OBJECTS) $(BUILD)/link-command
	@$(call announce,link $@)$(LINK) $< $(WRAPPED:%=-Wl,--wrap=%) -o $@

test: $(BUILD)/starved.so
test: export GCSIM_STARVED = $(abspath $(BUILD)/starved.so)
endif
