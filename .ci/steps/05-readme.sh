# This step comes first, so that on a bare machine the README's commands must do their own set-up.
need_debian make
fresh_clone "$scratch/newcomer/gcsim"

# Every `sh` block of the README, in one shell.
awk '/^```/ { inside = ($0 == "```sh"); next } inside' README.md >"$scratch/readme.sh"

follow_readme() (
  cd "$scratch/newcomer/gcsim" &&
    as_new_user "$scratch/newcomer/home" bash -e -v "$scratch/readme.sh" 2>&1 </dev/null |
    tee "$scratch/readme.log" | grep -v '^compile '
)

check "the README's commands work as written" follow_readme
check "they show a comparison" grep 'least mark time\|mark time stands out' "$scratch/readme.log"
check "they run the specs" grep -E '^[1-9][0-9]* successes / 0 failures' "$scratch/readme.log"
