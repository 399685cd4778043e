---@meta _

---@class gcsim.CatalogEntry
---@field name string
---@field summary string

---@class gcsim.CollectorEntry: gcsim.CatalogEntry
---@field strategies string[] Those that it can use. The first is its default.
---@field scripted boolean Whether it takes a strategy written in Lua.
---@field moves boolean An object's address can change.
---@field compacts boolean A full collection leaves no holes, so a larger heap holds no less.
---@field generations 1|2
---@field slices boolean The program runs in the middle of a cycle.
---@field counts boolean It counts references, and frees outside pauses too.
---@field barriers string[] Those that it tells apart, "none" included. Empty if it has no choice.
---@field options string[] An option that some collector lists affects only those that list it.

---@class gcsim.StrategyEntry: gcsim.CatalogEntry
---@field worklist { name: string, kind: string } The kinds are in src/core/mark/traits.h.
---@field options string[] An option that some strategy lists affects only those that list it.

---@class gcsim.Catalog
---@field strategies gcsim.StrategyEntry[]
---@field collectors gcsim.CollectorEntry[]
---@field policies gcsim.CatalogEntry[]
---@field barriers gcsim.CatalogEntry[]
---@field allocators gcsim.CatalogEntry[]
---@field units gcsim.CatalogEntry[]
---@field shapes gcsim.CatalogEntry[]
