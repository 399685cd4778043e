# make bench: every part of the benchmark. PARTS="peers costs" chooses some.
# SIZES="1e5 1e6" and ROUNDS=1 make it shorter.
YARDSTICKS = build/bench

.PHONY: bench

bench: $(MODULE) $(YARDSTICKS)/textbook $(YARDSTICKS)/boehm
	@LUA="$(LUA)" SIZES="$(SIZES)" ROUNDS="$(ROUNDS)" LUA_CPATH_5_4="lua/?.so;;" \
		LUA_PATH_5_4="lua/?.lua;lua/?/init.lua;;" $(LUA) spec/bench/run.lua $(PARTS)

$(YARDSTICKS)/textbook: spec/bench/textbook.c spec/bench/yardstick.h
	@mkdir -p $(@D)
	$(CC) $(PADDING) $(CFLAGS) $< -o $@

# Without bdwgc this leaves no program, and the benchmark says so.
$(YARDSTICKS)/boehm: spec/bench/boehm.c spec/bench/yardstick.h
	@mkdir -p $(@D)
	-$(CC) $(CFLAGS) $< -lgc -pthread -o $@ 2>$@.log
