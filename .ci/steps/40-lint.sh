# clang-format, clang-tidy, StyLua, luacheck, Biome and ShellCheck find nothing in the source or the
# specs, and the Lua type checker nothing in `lua/`. Only the files that a release saved are left
# out.
need_compiler
need_formatters
need_debian clang-tidy lua-check shellcheck libgc-dev
need_conda lua-language-server 3.17.1

# The sed drops the progress bar.
check_types() {
  lua-language-server --check=lua --checklevel=Information --configpath="$PWD/.luarc.json" \
    --logpath="$scratch/types" | sed 's/.*\r//'
}

check_in_background "the Lua type checker" check_types
check clang-format each_c_file clang-format --dry-run --Werror
check clang-tidy make --keep-going tidy
check StyLua each_lua_file stylua --check
check luacheck each_lua_file luacheck --quiet --no-color
check Biome each_web_file biome check --error-on-warnings
check ShellCheck each_file .ci/run .ci/format '*.sh' -- shellcheck
wait
