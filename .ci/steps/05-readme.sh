# This step comes first, so that on a bare machine the README's commands must do their own set-up.
# Their `make test` is CI's run of the quick specs.
need_debian make
need_optional_programs
fresh_clone "$scratch/newcomer/gcsim"

# Every `sh` block of the README, in one shell. Then the manual's busted spec, in that same shell.
{
  awk '/^```/ { inside = ($0 == "```sh"); next } inside' README.md
  echo "mkdir ../project && cd ../project"
  echo "sed -n '/^-- cache_spec.lua/,/^\`/p' ../gcsim/docs/testing.md | sed '\$d' >cache_spec.lua"
  sed -n 's/^\$ \(busted .*cache_spec.lua\)$/\1 | sed "s|^|manual: |"/p' docs/testing.md
} >"$scratch/readme.sh"

follow_readme() (
  cd "$scratch/newcomer/gcsim" &&
    as_new_user "$scratch/newcomer/home" bash -e -v "$scratch/readme.sh" 2>&1 </dev/null |
    tee "$scratch/readme.log" | grep -v '^compile '
)

check "the README's commands work as written" follow_readme
check "they show a comparison" grep -i 'least mark time' "$scratch/readme.log"
check "make prints the README's eval line" grep -F "  $(grep -o '^eval ".*"' README.md)" "$scratch/readme.log"
specs grep -E '^[0-9]+ successes / ' "$scratch/readme.log"
check "the manual's busted command works after them" grep '^manual: 1 success / 0 f' "$scratch/readme.log"
