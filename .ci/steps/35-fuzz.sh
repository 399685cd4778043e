# A short seeded run of `make fuzz` finds no fault in the readers, and the one pass that finds
# `base` agrees with a collection before each allocation.
need_specs

check "the readers survive damaged files" make fuzz CASES=5000 SEED=1
