# The walk through gcsim_trace.h in docs/sizing.md, on a real interpreter and against its own counts.
need_specs
need_debian_source mujs
make

top=$PWD
export PATH=$top/lua/bin:$PATH LUA_PATH_5_4="$top/lua/?.lua;$top/lua/?/init.lua;;"
export LUA_CPATH_5_4="$top/lua/?.so;;"
cp -R "$tools/sources/mujs" "$scratch/traced"
cp -R "$tools/sources/mujs" "$scratch/plain"

cd "$scratch/traced" || exit
gcsim header >gcsim_trace.h
"$top/docs/mujs.sh"
cc -O2 one.c main.c -lm -o mujs

# The other has no hooks. It reports each collection, and is told how far its heap may grow.
cd "$scratch/plain" || exit
sed -i 's/js_gc(J, 0)/js_gc(J, 1)/' jsrun.c main.c
cc -DJS_GCFACTOR='atof(getenv("GROWTH"))' one.c main.c -lm -o mujs

is_valid() { gcsim survival "$1" >/dev/null; }

cd "$scratch" || exit
for program in "$top"/spec/header/mujs/*.js; do
  name=$(basename "$program" .js)
  TRACE=$name.trace K=10 traced/mujs "$program"
  check "the trace of $name is valid" is_valid "$name.trace"
  for growth in 5 2 1.25; do
    GROWTH=$growth plain/mujs "$program" 2>reports
    check "$name has MuJS's own counts, at a growth of $growth" \
      lua5.4 "$top/spec/header/mujs/compare.lua" reports "$name.trace" "$growth"
  done
done
