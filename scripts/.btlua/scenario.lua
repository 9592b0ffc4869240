---@meta scenario
-- Definitions of the scenario module, for the editor. `btlua init --definitions` writes this file: do not edit it.

---@class scenario.Options
---@field dt? number Seconds in a tick. The default is 1/60.
---@field seed? integer Seeds the agents' random generators.
---@field allow_errors? boolean If true, a leaf's error does not fail the scenario.
---@field golden? string A .jsonl trace, beside this file, that the run must match.
---@field max_ticks? integer The most ticks that the scenario may run for.
---@field timeout? number The most real seconds that the scenario may run for.
---@field [string] "no such option"

---An agent, as the last tick left it.
---@class scenario.Npc
---@field status bt.Status?
---@field running string[] The names of the leaves that are running.
---@field action string? The first of them.
---@field error string?
---@field actor any
---@field bb bt.Blackboard
---@field interrupt fun(self: scenario.Npc, event?: string, payload?: any) Has the next tick halt all and start from the root.
---@field emit fun(self: scenario.Npc, event: string, payload?: any) Raises an event for the next tick.
---@field halt fun(self: scenario.Npc) Ends whatever is running.
---@field reset fun(self: scenario.Npc) Halts, and clears what limiters, cooldowns and services keep.
---@field close fun(self: scenario.Npc) Halts, and takes the agent out of the scenario.
---@field join fun(self: scenario.Npc, squad?: string) Joins the squad of that name, or leaves its own.
---@field save fun(self: scenario.Npc): string
---@field restore fun(self: scenario.Npc, save: string)

---A squad's values, as the game sees them: a write takes effect at once.
---@class scenario.Squad
---@field holder fun(self: scenario.Squad, name: string): any The actor whose agent has claimed the name.
---@field [string] any

---@class scenario.Sim
---@field time number Simulated seconds so far.
---@field ticks integer
---@field dt number
---@field spawn fun(self: scenario.Sim, tree: string|bt.Node, actor?: any, values?: table<string, any>): scenario.Npc
---@field tick fun(self: scenario.Sim, times?: integer) Ticks every agent, in the order of spawning.
---@field run_until fun(self: scenario.Sim, done: (fun(): any), seconds?: number) Ticks until done gives a true value, or fails.
---@field each_tick fun(self: scenario.Sim, step: fun(dt: number)) Adds a step of the world's, which runs before the agents.
---@field global fun(self: scenario.Sim, name: string, value: any) Stands in for a global of the game's.
---@field stub fun(self: scenario.Sim, leaf: string, result: bt.Status|boolean|bt.LeafFunction) Replaces or supplies a leaf.
---@field reload fun(self: scenario.Sim, files?: table<string, string|false>): boolean, string? Reloads with those sources.
---@field save fun(self: scenario.Sim): userdata Saves every agent and squad.
---@field restore fun(self: scenario.Sim, save: userdata) Takes every agent and squad back to a save. Their npcs stay valid.
---@field forget fun(self: scenario.Sim, ...: any) Removes those actors or ids from all that agents and squads keep.
---@field squad fun(self: scenario.Sim, name: string): scenario.Squad

---Lua's assert. In a scenario it also has busted's words, such as assert.equal and assert.is_not_nil.
---@class scenario.Assert
---@field equal fun(want: any, got: any, message?: string)
---@field same fun(want: any, got: any, message?: string) Compares tables by their contents.
---@field near fun(want: number, got: any, within?: number, message?: string)
---@field has_error fun(code: function, text?: any, message?: string): any
---@field is_true fun(got: any, message?: string)
---@field is_false fun(got: any, message?: string)
---@field is_nil fun(got: any, message?: string)
---@field is_not_nil fun(got: any, message?: string)
---@field [string] any
assert = assert

---Declares a story that `btlua run` plays in simulated time.
---@param name string
---@param options scenario.Options
---@param story fun(sim: scenario.Sim)
---@overload fun(name: string, story: fun(sim: scenario.Sim))
local function scenario(name, options, story) end

return scenario
