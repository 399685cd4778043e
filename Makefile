# make run           builds gcsim and compares the mark strategies; ARGS="list" runs another command
# make test          runs the specs; LONG=1 adds the #long ones, SPECS="spec/vm" chooses some
# make install-rock  installs gcsim for this user, with LuaRocks
# make rock          writes a source rock
# Those four first install the system packages that they lack. The others never do:
# make               builds lua/gcsim/core.so
# make install       is what LuaRocks calls
# make lint, make format and make playground use CI's tools, and install them.
# The files spec/*/*.mk and src/*/*.mk add targets.

# This is looked up at each use, since Lua may be installed while make runs.
LUA ?= $(shell command -v lua5.4 || command -v lua-5.4 || command -v lua5.5 || echo lua)
FOUND_VERSION := $(filter 5.4 5.5,$(shell $(LUA) -e 'print(_VERSION)' 2>/dev/null))
LUA_VERSION := $(or $(FOUND_VERSION),5.4)
# The headers are in the interpreter's tree, or else will be where Debian installs them.
LUA_INCLUDE := $(abspath $(dir $(realpath $(shell command -v $(LUA))))../include)
LUA_HEADERS := $(if $(FOUND_VERSION),$(wildcard \
	$(addprefix $(LUA_INCLUDE)/,lua$(LUA_VERSION)/lua.h lua-$(LUA_VERSION)/lua.h lua.h)))
LUA_INCDIR ?= $(patsubst %/lua.h,%,$(firstword $(LUA_HEADERS) /usr/include/lua$(LUA_VERSION)))

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

CFLAGS ?= -O2
WARNINGS ?= -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla
ifeq ($(shell uname -s),Darwin)
LIBFLAG ?= -bundle -undefined dynamic_lookup
else
LIBFLAG ?= -shared
endif

# LuaRocks replaces CFLAGS, so what the code needs is kept apart.
REQUIRED_CFLAGS = -std=c11 -Isrc -I"$(LUA_INCDIR)" -pthread -fvisibility=hidden -fPIC
# Many Intel processors run a loop up to a third slower if a jump in it crosses a 32-byte line, so
# chance would rank the algorithms. GNU's assembler for x86 can avoid that, and others refuse to.
PAD = -Wa,-mbranches-within-32B-boundaries
TRY_PAD = $(CC) $(PAD) -c -x assembler /dev/null -o /dev/null 2>/dev/null && echo $(PAD)
# It is tried once, at its first use, when the compiler has been installed.
PADDING = $(eval PADDING := $(shell $(TRY_PAD)))$(PADDING)
COMPILE = $(CC) $(REQUIRED_CFLAGS) $(PADDING) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(LIBFLAG) -pthread $(CFLAGS) $(LDFLAGS) $(OBJECTS) -lm

BUILD ?= build/default
MODULE ?= lua/gcsim/core.so

SOURCES := $(sort $(filter-out src/playground/%,$(shell find src -name '*.c')))
# Each strategy is compiled twice, so that only the viewer's copy pays for reporting its steps.
STRATEGIES := $(wildcard src/core/mark/*.c)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(STRATEGIES:%.c=$(BUILD)/%.watched.o)

.PHONY: all run test rock install-rock prerequisites lint tidy format install clean FORCE
.DELETE_ON_ERROR:

# A short line stands in for each long command, unless make is silent. `make -n` shows the commands.
announce = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo "$(1)"; )

all: $(MODULE)

$(MODULE): $(OBJECTS) $(BUILD)/link-command
	@mkdir -p $(@D)
	@$(call announce,link $@)$(LINK) -o $@

$(BUILD)/%.o: %.c $(BUILD)/compile-command
	@mkdir -p $(@D)
	@$(call announce,compile $<)$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/%.watched.o: %.c $(BUILD)/compile-command
	@mkdir -p $(@D)
	@$(COMPILE) -DGCSIM_WATCHED -MMD -MP -c $< -o $@

# These files are rewritten only when their text changes, and that rebuilds what depends on them.
remember = mkdir -p $(@D); [ "$$(cat $@ 2>/dev/null)" = '$(1)' ] || echo '$(1)' > $@

$(BUILD)/compile-command: prerequisites
	@$(call remember,$(COMPILE))

$(BUILD)/link-command: FORCE
	@$(call remember,$(LINK))

SELF_SUFFICIENT_GOALS = $(filter run test rock install-rock,$(MAKECMDGOALS))

prerequisites:
ifneq ($(SELF_SUFFICIENT_GOALS),)
	@CC="$(CC)" LUA="$(LUA)" LUA_INCDIR="$(LUA_INCDIR)" rockspec/prerequisites.sh $(SELF_SUFFICIENT_GOALS)
endif

# One such goal by itself builds on every core.
ifeq ($(MAKELEVEL) $(words $(MAKECMDGOALS)) $(words $(SELF_SUFFICIENT_GOALS)),0 1 1)
MAKEFLAGS += --jobs=$(JOBS)
endif

ARGS = compare shapes --param shape=shuffled --param n=1M

run: $(MODULE)
	$(LUA) lua/bin/gcsim $(ARGS)

# Debian's busted is a script for whichever Lua is the default. LuaRocks's is a shell wrapper.
BUSTED ?= $(shell path=$$(command -v busted) && head -n 1 "$$path" | grep -q lua \
	&& echo "$(LUA) $$path" || echo busted)

ifeq ($(LONG),only)
TAGS = --tags=long
else ifeq ($(filter-out 0,$(LONG)),)
TAGS = --exclude-tags=long
endif

# Spec files run side by side. Flags, or a single file, go to one busted.
test: export LUA_INCDIR := $(LUA_INCDIR)
test: $(MODULE)
ifeq ($(filter -%,$(SPECS))$(if $(word 2,$(SPECS)),,$(filter %.lua,$(SPECS))),)
	@spec/support/side_by_side.sh $(JOBS) "$(or $(SPECS),spec)" $(BUSTED) $(TAGS)
else
	$(BUSTED) $(TAGS) $(SPECS)
endif

lint:
	.ci/run lint

tidy: $(addprefix tidy/,$(SOURCES) $(wildcard spec/*/*.c))

tidy/%: FORCE
	clang-tidy --quiet $* -- $(REQUIRED_CFLAGS) -fno-caret-diagnostics

format:
	.ci/format

PREFIX ?= /usr/local
INST_BINDIR ?= $(PREFIX)/bin
INST_LIBDIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)
INST_LUADIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
INST_DOCDIR ?= $(PREFIX)/share/doc/gcsim

# A source rock carries the Lua libraries that gcsim uses, in libraries/.
install: $(MODULE)
	mkdir -p "$(INST_BINDIR)" "$(INST_LIBDIR)/gcsim" "$(INST_LUADIR)" "$(INST_DOCDIR)"
	cp CHANGELOG.md LICENSE README.md "$(INST_DOCDIR)"
	cp -R lua/gcsim $(wildcard libraries/*.lua) "$(INST_LUADIR)"
	rm -f "$(INST_LUADIR)/gcsim/core.so"
	install $(MODULE) "$(INST_LIBDIR)/gcsim/core.so"
	sed '1s|lua5.4|$(LUA)|' lua/bin/gcsim >"$(INST_BINDIR)/gcsim"
	chmod 755 "$(INST_BINDIR)/gcsim"

ROCKSPEC := $(wildcard rockspec/gcsim-[0-9]*.rockspec)
ROCK = $(notdir $(ROCKSPEC:.rockspec=.src.rock))
LUAROCKS = luarocks --lua-version=$(LUA_VERSION)
# LuaRocks refuses --local to root, but takes the same folder as a tree.
TREE = $(HOME)/.luarocks
# The plain LUA_PATH that LuaRocks sets would break every program of another Lua, such as busted.
FOR_THIS_LUA = sed -E 's/(LUA_C?PATH)=/\1_$(subst .,_,$(LUA_VERSION))=/'

rock: prerequisites
	@LUA="$(LUA)" rockspec/pack.sh $(ROCKSPEC)
	@echo "Wrote $(ROCK)"

install-rock: rock
	MAKEFLAGS="--jobs=$(JOBS) --silent" $(LUAROCKS) --tree="$(TREE)" install $(ROCK)
	@echo "To put gcsim on your path, run this line and add it to your shell's profile:"
	@printf '  eval "$$(%s path | %s)"\n' \
		'$(LUAROCKS)$(if $(filter command,$(origin TREE)), --tree="$(TREE)")' "$(FOR_THIS_LUA)"

clean:
	rm -rf build $(MODULE) gcsim-*.rock

-include $(OBJECTS:.o=.d)
include $(wildcard spec/*/*.mk src/*/*.mk)
