---@meta _
-- What the game gives its scripts, for the editor and for `btlua check`.
-- The game writes this file with check.WriteDefinitions; until it does, you may edit it.

---@type string
ZONE = "west"

---@class Entity: bt.Id
---@field gold integer
---@field name string Read-only.
---@field pos Vec3
---@field announce fun(self: Entity, arg1: string)
---@field neighbours fun(self: Entity, arg1: number): Entity[]

---@class Vec3.members
---@field x number
---@field y number
---@field z number
---@field [integer] number
---@field distance fun(self: Vec3, to: Vec3|table): number
---@field dot fun(self: Vec3, other: Vec3|table): number
---@field length fun(self: Vec3): number
---@field normalized fun(self: Vec3): Vec3

---@class (partial) Vec3: Vec3.members, bt.Vector
---@operator add(Vec3|table): Vec3
---@operator sub(Vec3|table): Vec3
---@operator mul(Vec3|table|number): Vec3
---@operator div(Vec3|table|number): Vec3
---@operator unm: Vec3

---@class bt.Id

---@class bt.Vector

---@class bt.Actor: Entity
