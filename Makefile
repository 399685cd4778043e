# make            builds lua/gcsim/core.so
# make test       runs the specs; SPECS="spec/vm --filter=weak" chooses some, LONG=1 adds the #long
# make lint       runs the linters, the formatters' checks and the type checker
# make format     formats all code in place
# make install    is what LuaRocks calls
# The files spec/*/*.mk add further targets.

LUA ?= $(shell command -v lua5.4 || command -v lua-5.4 || echo lua)
LUA_HOMES = /usr /usr/local /opt/homebrew /opt/homebrew/opt/lua@5.4 /usr/local/opt/lua@5.4
LUA_INCDIR ?= $(firstword $(wildcard $(LUA_HOMES:=/include/lua5.4)) /usr/local/include)

CFLAGS ?= -O2
WARNINGS ?= -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla
ifeq ($(shell uname -s),Darwin)
LIBFLAG ?= -bundle -undefined dynamic_lookup
else
LIBFLAG ?= -shared
endif

# LuaRocks replaces CFLAGS, so what the code needs is kept apart.
REQUIRED_CFLAGS = -std=c11 -Isrc -I"$(LUA_INCDIR)" -pthread -fvisibility=hidden -fPIC
COMPILE = $(CC) $(REQUIRED_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(LIBFLAG) -pthread $(CFLAGS) $(LDFLAGS) $(OBJECTS) -lm

BUILD ?= build/default
MODULE ?= lua/gcsim/core.so

SOURCES := $(sort $(shell find src -name '*.c'))
# Each strategy is compiled twice, so that only the viewer's copy pays for reporting its steps.
STRATEGIES := $(wildcard src/core/mark/*.c)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(STRATEGIES:%.c=$(BUILD)/%.watched.o)

.PHONY: all test lint tidy format install clean FORCE
.DELETE_ON_ERROR:

all: $(MODULE)

$(MODULE): $(OBJECTS) $(BUILD)/link-command
	@mkdir -p $(@D)
	$(LINK) -o $@

$(BUILD)/%.o: %.c $(BUILD)/compile-command
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/%.watched.o: %.c $(BUILD)/compile-command
	@mkdir -p $(@D)
	$(COMPILE) -DGCSIM_WATCHED -MMD -MP -c $< -o $@

# These files are rewritten only when their text changes, and that rebuilds what depends on them.
remember = mkdir -p $(@D); [ "$$(cat $@ 2>/dev/null)" = '$(1)' ] || echo '$(1)' > $@

$(BUILD)/compile-command: FORCE
	@$(call remember,$(COMPILE))

$(BUILD)/link-command: FORCE
	@$(call remember,$(LINK))

# Debian's busted is a script for whichever Lua is the default. LuaRocks's is a shell wrapper.
BUSTED ?= $(shell path=$$(command -v busted) && head -n 1 "$$path" | grep -q lua \
	&& echo "$(LUA) $$path" || echo busted)

test: $(MODULE)
	$(BUSTED) $(if $(LONG),,--exclude-tags=long) $(SPECS)

lint:
	.ci/run lint

tidy: $(addprefix tidy/,$(SOURCES) $(wildcard spec/*/*.c))

tidy/%: FORCE
	clang-tidy --quiet $* -- $(REQUIRED_CFLAGS) -fno-caret-diagnostics

format:
	.ci/format

PREFIX ?= /usr/local
INST_BINDIR ?= $(PREFIX)/bin
INST_LIBDIR ?= $(PREFIX)/lib/lua/5.4
INST_LUADIR ?= $(PREFIX)/share/lua/5.4

install: $(MODULE)
	mkdir -p "$(INST_BINDIR)" "$(INST_LIBDIR)/gcsim" "$(INST_LUADIR)"
	cp -R lua/gcsim "$(INST_LUADIR)"
	rm -f "$(INST_LUADIR)/gcsim/core.so"
	install $(MODULE) "$(INST_LIBDIR)/gcsim/core.so"
	install lua/bin/gcsim "$(INST_BINDIR)/gcsim"

clean:
	rm -rf build $(MODULE)

-include $(OBJECTS:.o=.d)
include $(wildcard spec/*/*.mk)
