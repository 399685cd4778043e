need_specs
# The specs that use these programs are skipped without them.
need_debian graphviz parallel
command -v node >/dev/null || need_debian nodejs

specs make test LONG=1
