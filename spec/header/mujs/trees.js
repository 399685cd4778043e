// biome-ignore-all lint: MuJS runs ES5.
// One tree that stays, and many small ones that are built, counted and dropped.
function tree(depth) {
  return depth === 0 ? null : { left: tree(depth - 1), right: tree(depth - 1) };
}
function count(node) {
  return node ? 1 + count(node.left) + count(node.right) : 0;
}
var kept = tree(11);
for (var i = 0; i < 300; i++) count(tree(3 + (i % 5)));
