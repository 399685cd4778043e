# A copy of the module that also has the collectors in probes/. Apple's linker has no --wrap.
ifneq ($(shell uname -s),Darwin)
PROBES = $(patsubst %.c,$(BUILD)/%.o,$(wildcard spec/conformance/probes/*.c))

$(BUILD)/probes.so: $(PROBES) $(OBJECTS) $(BUILD)/link-command
	@$(call announce,link $@)$(LINK) $(PROBES) -Wl,--wrap=collector_at -o $@

-include $(PROBES:.o=.d)

test: $(BUILD)/probes.so
test: export GCSIM_PROBES = $(abspath $(BUILD)/probes.so)
endif
