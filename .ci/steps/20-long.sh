# The long specs pass. The step `readme` has run the quick ones.
need_specs
need_optional_programs

specs make test LONG=only
