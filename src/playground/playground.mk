# make playground   writes build/playground.html; FILES=folder builds in a teacher's starter files
# It installs its own tools with with-tools.sh, which then runs make again for the rules below.

PLAYGROUND ?= build/playground.html
WEB = build/playground

.PHONY: playground playground-page

playground:
	@src/playground/with-tools.sh playground-page

playground-page: $(WEB)/lua.js
	@node src/playground/pack/pack.js $< "$(PLAYGROUND)"

tidy: tidy/src/playground/host.c

# Handles need pointers of 64 bits, and MEMORY64=2 lowers those to what every browser runs.
# With SUPPORT_LONGJMP=wasm, WebKit now and then fails to catch a Lua error.
WEB_TARGET = -O2 -sMEMORY64=2 -sSUPPORT_LONGJMP=emscripten -Wno-version-check
WEB_COMPILE = emcc $(WEB_TARGET) -Isrc -I$(WEB) -I"$(LUA_SOURCE)" -MMD -MP
# Emscripten's UINT64_C and PRIu64 name two types, although both have 64 bits.
WEB_CFLAGS = -std=c11 $(WARNINGS) -Wno-format

WEB_SOURCES = $(filter-out src/profile/%,$(SOURCES)) src/playground/host.c
LUA_SOURCES = $(if $(LUA_SOURCE),$(filter-out luac.c,$(notdir $(wildcard $(LUA_SOURCE)/*.c))))
WEB_OBJECTS = $(WEB_SOURCES:%.c=$(WEB)/%.o) $(STRATEGIES:%.c=$(WEB)/%.watched.o) \
	$(LUA_SOURCES:%.c=$(WEB)/lua/%.o)

# MAXIMUM_MEMORY is the limit that a runaway program meets.
WEB_LINK = emcc $(WEB_TARGET) -sSTACK_SIZE=4MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=512MB \
	-sENVIRONMENT=web -sMODULARIZE -sINVOKE_RUN=0 -sEXIT_RUNTIME \
	-sEXPORTED_RUNTIME_METHODS=FS,ENV,callMain $(WEB_OBJECTS)

$(WEB)/lua.js: $(WEB_OBJECTS) $(WEB)/link-command
	@$(call announce,link $@)$(WEB_LINK) -o $@

$(WEB)/%.o: %.c $(WEB)/compile-command
	@mkdir -p $(@D)
	@$(WEB_COMPILE) $(WEB_CFLAGS) -c $< -o $@

$(WEB)/%.watched.o: %.c $(WEB)/compile-command
	@mkdir -p $(@D)
	@$(WEB_COMPILE) $(WEB_CFLAGS) -DGCSIM_WATCHED -c $< -o $@

# LUA_COMPAT_5_3 is how Debian builds it.
$(WEB)/lua/lua.o: LUA_FLAGS = -DluaL_openlibs=open_libraries
$(WEB)/lua/%.o: $(LUA_SOURCE)/%.c $(WEB)/compile-command
	@mkdir -p $(@D)
	@$(WEB_COMPILE) -DLUA_COMPAT_5_3 $(LUA_FLAGS) -c $< -o $@

$(WEB)/compile-command: FORCE | $(WEB)/lua5.4-deb-multiarch.h
	@$(call remember,$(WEB_COMPILE))

$(WEB)/link-command: FORCE
	@$(call remember,$(WEB_LINK))

# Debian's luaconf.h includes this.
$(WEB)/lua5.4-deb-multiarch.h:
	@$(call remember,#define DEB_HOST_MULTIARCH "wasm")

-include $(if $(LUA_SOURCE),$(WEB_OBJECTS:.o=.d))
