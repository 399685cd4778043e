---@meta _

---@class gcsim.CatalogEntry
---@field name string
---@field summary string

---@class gcsim.CollectorEntry: gcsim.CatalogEntry
---@field strategies string[] Those that it can use. The first is its default.
---@field scripted boolean Whether it takes a strategy written in Lua.

---@class gcsim.Catalog
---@field strategies gcsim.CatalogEntry[]
---@field collectors gcsim.CollectorEntry[]
---@field policies gcsim.CatalogEntry[]
---@field barriers gcsim.CatalogEntry[]
---@field units gcsim.CatalogEntry[]
---@field shapes gcsim.CatalogEntry[]
