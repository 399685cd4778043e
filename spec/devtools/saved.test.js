// The reader of Chrome DevTools must find in a saved heap what gcsim says is in it.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");

const env = { ...process.env, LUA_PATH_5_4: "lua/?.lua;;", LUA_CPATH_5_4: "lua/?.so;;" };

// The toolkit is a module, and `import` does not search NODE_PATH.
const toolkit = path.join(process.env.NODE_PATH, "heap-snapshot-toolkit", "index.js");

async function saveAndRead(heap, context) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gcsim-"));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, "saved.heapsnapshot");
  const printed = execFileSync(process.env.LUA, ["spec/devtools/save.lua", heap, file], { env });
  const { parse } = await import(toolkit);
  const snapshot = await parse(fs.createReadStream(file, "utf-8"));
  const nodes = new Map();
  for (const all = snapshot.allNodes(); all.hasNext(); all.next())
    nodes.set(all.item().id(), snapshot.createNode(all.item().nodeIndex));
  return { objects: JSON.parse(printed), nodes };
}

for (const heap of ["kinds", "random", "lua"]) {
  test(`${heap}: the same labels, sizes and retained sizes`, async (context) => {
    const { objects, nodes } = await saveAndRead(heap, context);
    nodes.delete(0);
    assert.equal(nodes.size, objects.length);
    assert.ok(objects.length >= 7);
    for (const { id, label, bytes, retained } of objects) {
      const node = nodes.get(id);
      assert.equal(node.selfSize(), bytes);
      if (label !== undefined) assert.equal(node.rawName(), label);
      if (retained !== undefined) assert.equal(node.retainedSize(), retained, label);
    }
  });
}

test("the edges have their types and names", async (context) => {
  const { nodes } = await saveAndRead("kinds", context);
  const edges = [];
  for (const [id, node] of nodes)
    for (const all = node.edges(); all.hasNext(); all.next())
      edges.push(`${id} ${all.item().type()} ${all.item().name()} ${all.item().node().id()}`);
  assert.deepEqual(edges.sort(), [
    "0 property key 3",
    "0 property record 4",
    "3 internal 1 / part of key (pair @3) -> value (record @6) pair in WeakMap (table @7) 6",
    "3 property left 1",
    "3 property right 2",
    "4 element 2 5",
    "4 element 3 7",
    "5 weak target 3",
    "7 weak key 3",
    "7 weak value 6",
  ]);
});
