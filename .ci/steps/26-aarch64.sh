# The quick specs of the core pass on aarch64, under qemu.
use_lua aarch64

# The specs left out measure the whole process, which here includes the emulator.
specs make test SPECS="spec/conformance spec/mirror spec/space spec/tape spec/vm" \
  BUSTED="$LUA /usr/bin/busted --filter-out=^resident.memory --filter-out=no.thread.behind"
