bench: build/bench/gcbench_boehm

# Without bdwgc this leaves no program, and the benchmark says so.
build/bench/gcbench_boehm: spec/bench/gcbench_boehm.c
	@mkdir -p $(@D)
	-$(CC) $(CFLAGS) $< -lgc -pthread -o $@ 2>$@.log
