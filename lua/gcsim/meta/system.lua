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

---@param path string
---@return string? path Absolute and without links; nil if there is no such file.
function core.real_path(path) end

---Gives an open file the permissions of the file at `path`, if there is one.
---@param file file*
---@param path string
function core.copy_permissions(file, path) end

---A hash that ignores carriage returns. It tells files apart, and is no defence against forgery.
---@param text string
---@param earlier? integer The digest of what came before `text`.
---@return integer
function core.digest(text, earlier) end

---Makes Ctrl-C end the process at once, also inside C.
function core.default_interrupt() end

---@param path string
---@return string[] names Unsorted.
function core.list_directory(path) end

---@return gcsim.Machine
function core.machine() end
