# A copy of the module that has every collector twice. Apple's linker has no --wrap.
ifneq ($(shell uname -s),Darwin)
$(BUILD)/renamed.so: $(BUILD)/spec/support/renamed.o $(OBJECTS) $(BUILD)/link-command
	@$(call announce,link $@)$(LINK) $< -Wl,--wrap=collector_at -o $@

-include $(BUILD)/spec/support/renamed.d

test: $(BUILD)/renamed.so
test: export GCSIM_RENAMED = $(abspath $(BUILD)/renamed.so)
endif
