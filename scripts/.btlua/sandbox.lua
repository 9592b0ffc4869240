---@meta _
-- Lua's library as scripts have it, for the editor. `btlua init --definitions` writes this file: do not edit it.
-- .luarc.json turns off the editor's own basic and string libraries, which also have setfenv, string.dump and the like.

---@class _G
_G = {}

_VERSION = "Lua 5.1"

---Raises an error unless `v` is true, and otherwise returns its arguments.
---@generic T
---@param v? T
---@param message? any
---@param ... any
---@return T
---@return any ...
function assert(v, message, ...) end

---@param message any
---@param level? integer
function error(message, level) end

---@param object any
---@return table metatable
---@nodiscard
function getmetatable(object) end

---@param table table
---@param metatable? metatable|table
---@return table
function setmetatable(table, metatable) end

---@class metatable
---@field [string] any

---@generic T: table, V
---@param list T
---@return fun(list: V[], i?: integer): integer, V
---@return T
---@return integer i
function ipairs(list) end

---@generic T: table, K, V
---@param t T
---@return fun(t: table<K, V>, key?: K): K, V
---@return T
function pairs(t) end

---@generic K, V
---@param t table<K, V>
---@param key? K
---@return K?
---@return V?
---@nodiscard
function next(t, key) end

---@param f function
---@param ... any
---@return boolean ok
---@return any result
---@return any ...
function pcall(f, ...) end

---@param f function
---@param handler function
---@return boolean ok
---@return any result
---@return any ...
function xpcall(f, handler) end

---Writes to the host's log.
---@param ... any
function print(...) end

---@param a any
---@param b any
---@return boolean
---@nodiscard
function rawequal(a, b) end

---@param t table
---@param key any
---@return any
---@nodiscard
function rawget(t, key) end

---@param t table
---@param key any
---@param value any
---@return table
function rawset(t, key, value) end

---Returns a module: the file beside this one, or else the one from the root, or else the one in lua_modules.
---@param name string
---@return unknown
function require(name) end

---@param index integer|"#"
---@param ... any
---@return any
---@nodiscard
function select(index, ...) end

---@param v any
---@return number?
---@overload fun(text: string, base: integer): integer?
---@nodiscard
function tonumber(v) end

---@param v any
---@return string
---@nodiscard
function tostring(v) end

---@alias type "nil"|"number"|"string"|"boolean"|"table"|"function"|"userdata"

---@param v any
---@return type
---@nodiscard
function type(v) end

---@generic T
---@param list T[]
---@param first? integer
---@param last? integer
---@return T ...
---@nodiscard
function unpack(list, first, last) end

---@class stringlib
string = {}

---Returns the codes of the bytes from `first` to `last`.
---@param s string|number
---@param first? integer
---@param last? integer
---@return integer ...
---@nodiscard
function string.byte(s, first, last) end

---Returns the string that has these bytes.
---@param ... integer
---@return string
---@nodiscard
function string.char(...) end

---Returns where the first match of a pattern starts and ends, and its captures.
---@param s string|number
---@param pattern string|number
---@param start? integer
---@param plain? boolean
---@return integer|nil first
---@return integer|nil last
---@return any ... captures
---@nodiscard
function string.find(s, pattern, start, plain) end

---Fills in a template, as C's printf does.
---@param s string|number
---@param ... any
---@return string
---@nodiscard
function string.format(s, ...) end

---Returns an iterator over a pattern's matches.
---@param s string|number
---@param pattern string|number
---@return fun(): string, ...
---@nodiscard
function string.gmatch(s, pattern) end

---Replaces a pattern's matches, and counts them.
---@param s string|number
---@param pattern string|number
---@param replacement string|number|table|function
---@param most? integer
---@return string
---@return integer count
function string.gsub(s, pattern, replacement, most) end

---Returns the number of bytes.
---@param s string|number
---@return integer
---@nodiscard
function string.len(s) end

---Changes A to Z to lower case.
---@param s string|number
---@return string
---@nodiscard
function string.lower(s) end

---Returns the captures of a pattern's first match, or the whole match if it has none.
---@param s string|number
---@param pattern string|number
---@param start? integer
---@return any ... captures
---@nodiscard
function string.match(s, pattern, start) end

---Joins copies of a string.
---@param s string|number
---@param times integer
---@return string
---@nodiscard
function string.rep(s, times) end

---Reverses the bytes.
---@param s string|number
---@return string
---@nodiscard
function string.reverse(s) end

---Returns the bytes from `first` to `last`. A negative position counts from the end.
---@param s string|number
---@param first integer
---@param last? integer
---@return string
---@nodiscard
function string.sub(s, first, last) end

---Changes a to z to upper case.
---@param s string|number
---@return string
---@nodiscard
function string.upper(s) end

---Returns `#list`.
---@param list table
---@return integer
---@nodiscard
function table.getn(list) end

---The older name of `math.fmod`.
---@param x number
---@param y number
---@return number
---@nodiscard
function math.mod(x, y) end

---Operations on 32-bit integers, as in LuaBitOp.
---@class bitlib
---@field tobit fun(x: number): integer
---@field tohex fun(x: number, digits?: integer): string
---@field bnot fun(x: number): integer
---@field band fun(x: number, ...: number): integer
---@field bor fun(x: number, ...: number): integer
---@field bxor fun(x: number, ...: number): integer
---@field lshift fun(x: number, bits: number): integer
---@field rshift fun(x: number, bits: number): integer
---@field arshift fun(x: number, bits: number): integer
---@field rol fun(x: number, bits: number): integer
---@field ror fun(x: number, bits: number): integer
---@field bswap fun(x: number): integer
bit = {}
