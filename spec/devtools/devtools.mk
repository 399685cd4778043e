# make devtools-test   reads what vm:save writes with the code of Chrome DevTools
# It needs node, and heap-snapshot-toolkit in NODE_PATH.

.PHONY: devtools-test

devtools-test: $(MODULE)
	@LUA="$(LUA)" node spec/devtools/saved.test.js
