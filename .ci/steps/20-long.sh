# The step `readme` has run the quick specs.
need_specs
need_optional_programs

specs make test LONG=only
