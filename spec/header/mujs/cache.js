// biome-ignore-all lint: MuJS runs ES5.
// A server's cache: each request builds a reply, and one in four replaces an older one.
var cache = [];
for (var i = 0; i < 500; i++) cache.push(null);
for (var request = 0; request < 8000; request++) {
  var reply = { id: request, body: "the reply to request " + request, tags: ["new", request] };
  if (request % 4 === 0) cache[((request / 4) * 7919) % 500] = reply;
}
