need_specs
# The specs that use these programs are skipped without them.
need_debian graphviz python3 parallel lua5.1
need_node

specs make test LONG=1
