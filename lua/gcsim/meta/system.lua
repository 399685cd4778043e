---@meta _

---@class gcsim.Machine
---@field os string
---@field arch string
---@field cpu string
---@field cores integer
---@field compiler string

---@class gcsim.core
local core = {}

---The monotonic clock.
---@return integer
function core.now_ns() end

---@param file file*
---@return boolean
function core.is_terminal(file) end

---Equal for every path and link to one file.
---@param file string|file*
---@return string? identity Nil unless it is a regular file.
function core.file_identity(file) end

---Makes Ctrl-C end the process at once, also inside C.
function core.default_interrupt() end

---@param path string
---@return string[] names Unsorted.
function core.list_directory(path) end

---@return gcsim.Machine
function core.machine() end
