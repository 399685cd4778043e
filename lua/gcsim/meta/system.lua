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
---@return string? path Absolute and without links. The file need not exist, but its folder must.
---@return boolean exists
function core.real_path(path) end

---For gcsim.files, as are the next two.
---@param path string
---@return file*? draft
---@return string? problem
function core.open_draft(path) end

---@param draft file*
---@return boolean? is_kept
---@return string? problem
function core.keep_draft(draft) end

---@param path string
---@return boolean? exists
---@return string? problem
function core.make_folder(path) end

---A hash that ignores carriage returns. It tells files apart, and is no defence against forgery.
---@param text string
---@param earlier? integer The digest of what came before `text`.
---@return integer
function core.digest(text, earlier) end

---Makes Ctrl-C end the process at once, also inside C, and keeps files from taking the place of
---standard streams that are closed. Only the command may call it.
function core.prepare_process() end

---@param path string
---@return string[] names Unsorted.
function core.list_directory(path) end

---@return gcsim.Machine
function core.machine() end
