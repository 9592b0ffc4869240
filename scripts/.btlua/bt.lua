---@meta bt
-- Definitions of the bt module, for the editor. `btlua init --definitions` writes this file: do not edit it.

---@alias bt.Status "success"|"failure"|"running"
---@alias bt.Outcome "success"|"failure"|"halted"|"error"

---@type "success"
SUCCESS = "success"
---@type "failure"
FAILURE = "failure"
---@type "running"
RUNNING = "running"

---A node, which may stand in several places. Each use has its own state.
---@class bt.Node: userdata
---@field name string The name of its kind, leaf or tree.

---A tree. As a child of another node, it is a subtree.
---@class bt.Tree: bt.Node

---A leaf: write it alone, or call it with its parameters.
---@class bt.Leaf: bt.Node
---@overload fun(parameters?: bt.Use): bt.Leaf

---The value of a blackboard key, in place of an option or a parameter.
---@class bt.From: userdata

---The type of a required parameter.
---@class bt.ParameterType: userdata

---What every node takes.
---@class bt.Options
---@field name? string A label, for errors and traces. It keeps nodes apart across a reload.
---@field interruptible? boolean If false, nothing displaces the node while it runs.

---What every use of a leaf takes.
---@class bt.LeafOptions: bt.Options
---@field timeout? number|bt.From Seconds after which the leaf is halted, and fails.
---@field details? any Constant data that on_action gets as the leaf starts.

---@class bt.Use: bt.LeafOptions
---@field [string] any

---What the game spawned the agent with. The game's own definitions give its members.
---@class bt.Actor

---The agent's values. A missing key is nil.
---@class bt.Blackboard
---@field now number The agent's clock, in seconds.
---@field delta number This tick's seconds.
---@field get fun(self: bt.Blackboard, key: string, default?: any): any
---@field set fun(self: bt.Blackboard, key: string, value: any)
---@field [string] any

---One run of one leaf for one agent. It keeps the script's own fields until the run ends.
---@class bt.Run
---@field first boolean Whether this is the run's first tick.
---@field elapsed number Seconds since the run's first tick.
---@field outcome bt.Outcome How the run ended. It is nil except in exit.
---@field yield fun(self: bt.Run) Pauses a task for one tick.
---@field sleep fun(self: bt.Run, seconds: number) Pauses a task until that time has passed.
---@field wait_until fun(self: bt.Run, test: fun(): any): any Pauses a task until the test gives a true value.
---@field await fun(self: bt.Run, event: string|bt.Awaited): any, any Pauses a task until the event comes. For a name, returns the payload; for a table, the name and the payload, or nil when time is up.
---@field [any] any

---Several events for run:await, with its options.
---@class bt.Awaited
---@field [integer] string The name of an event.
---@field timeout? number The most seconds to wait.
---@field where? fun(payload: any): any Events for which it gives nil or false are passed over.
---@field [string] "no such option"

---The values that a squad shares. Writes take effect as the tick ends.
---@class bt.Squad
---@field get fun(self: bt.Squad, key: string, default?: any): any
---@field set fun(self: bt.Squad, key: string, value: any)
---@field add fun(self: bt.Squad, key: string, amount: number) Adds to a number, so that no member's update is lost.
---@field claim fun(self: bt.Squad, name: string): boolean Whether this agent holds the name. Asks for it if it is free.
---@field release fun(self: bt.Squad, name: string) Gives up a claim.
---@field holder fun(self: bt.Squad, name: string): bt.Actor? The actor whose agent holds the name.
---@field [string] any

---@alias bt.LeafFunction fun(actor: bt.Actor, bb: bt.Blackboard, p: table<string, any>, run: bt.Run): any?

---@class bt.LeafDefinition
---@field tick bt.LeafFunction
---@field params? table<string, any> For each parameter, a type such as bt.key if it is required, or else its default.
---@field enter? bt.LeafFunction Called once, before the run's first tick.
---@field exit? bt.LeafFunction Called exactly once when the run ends, with run.outcome set.
---@field timeout? number|bt.From Seconds after which the leaf is halted, and fails.
---@field details? any Constant data that on_action gets as the leaf starts.
---@field interruptible? boolean If false, nothing displaces the leaf while it runs.
---@field [string] "no such option"

---@class bt.TreeDefinition
---@field name string
---@field blackboard? table<string, any> Starting values. Each agent gets its own deep copy.
---@field on? table<string, fun(actor: bt.Actor, bb: bt.Blackboard, payload: any)> Handlers, called as the tick starts, once for each event.
---@field on_action? fun(actor: bt.Actor, bb: bt.Blackboard, name: string, details: any) Called as a leaf with details starts.
---@field [integer] bt.Node
---@field [string] "no such option"

---@class bt
---@field SUCCESS "success"
---@field FAILURE "failure"
---@field RUNNING "running"
---@field key bt.ParameterType The name of a blackboard key.
---@field number bt.ParameterType
---@field string bt.ParameterType
---@field boolean bt.ParameterType
---@field any bt.ParameterType
---@field squad bt.Squad The squad of the agent that is running.
local bt = {}

---Makes a leaf that answers at once, with true or false.
---@param name string
---@param code bt.LeafFunction|bt.LeafDefinition
---@return bt.Leaf
function bt.condition(name, code) end

---Makes a leaf that is called on every tick, and returns SUCCESS, FAILURE, RUNNING or a boolean.
---@param name string
---@param code bt.LeafFunction|bt.LeafDefinition
---@return bt.Leaf
function bt.action(name, code) end

---Makes a leaf of straight-line code that pauses with the methods of run. Returning nothing is success.
---@param name string
---@param code bt.LeafFunction|bt.LeafDefinition
---@return bt.Leaf
function bt.task(name, code) end

---Returns the leaf of that name, written in Go or in Lua.
---@param name string
---@return bt.Leaf
function bt.leaf(name) end

---Makes a tree, with one root node, that the game can spawn by name.
---@param tree bt.TreeDefinition
---@return bt.Tree
function bt.tree(tree) end

---Stands for a key's value. A node reads it as it starts; a leaf reads and writes it as a field of p.
---@param key string
---@return bt.From
function bt.from(key) end

---Returns a deep copy that can be changed.
---@generic T
---@param value T
---@return T
function bt.copy(value) end

---Raises an event that this agent sees throughout its next tick.
---@param event string
---@param payload? any
function bt.emit(event, payload) end

---Raises an event for the agent of another actor.
---@param to any An actor, or its blackboard.
---@param event string
---@param payload? any
---@return boolean found Whether there is such an agent.
function bt.send(to, event, payload) end

---Lists this tick's payloads of an event, in order. An event without one is listed as true.
---@param event string
---@return any[]
function bt.events(event) end

---@class bt.options.sequence: bt.Options
---@field memory? boolean # Start from the running child. The default is false.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its children in order until one is not a success. Starts from the first child every tick.
---@param options bt.options.sequence
---@return bt.Node
bt.sequence = function(options) end

---@class bt.options.selector: bt.Options
---@field memory? boolean # Start from the running child. The default is false.
---@field every? number|bt.From # Resume the running child, and choose again only this often, or in a tick that has an event.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its children in order until one is not a failure. Starts from the first child every tick.
---@param options bt.options.selector
---@return bt.Node
bt.selector = function(options) end

---@class bt.options.random_sequence: bt.Options
---@field weights? table # One number for each child; 0 leaves it out.
---@field [integer] bt.Node
---@field [string] "no such option"

---A sequence with memory, in an order that it draws when it starts.
---@param options bt.options.random_sequence
---@return bt.Node
bt.random_sequence = function(options) end

---@class bt.options.random_selector: bt.Options
---@field weights? table # One number for each child; 0 leaves it out.
---@field [integer] bt.Node
---@field [string] "no such option"

---A selector with memory, in an order that it draws when it starts.
---@param options bt.options.random_selector
---@return bt.Node
bt.random_selector = function(options) end

---@class bt.options.utility: bt.Options
---@field margin? number|bt.From # Added to the running option's score. The default is 0.
---@field every? number|bt.From # Resume the running child, and choose again only this often, or in a tick that has an event.
---@field [integer] bt.Node
---@field [string] "no such option"

---Every tick, scores its options and tries them from the highest score down, as a selector does. A tie goes to the earlier option. One that scores 0 or less is never tried.
---@param options bt.options.utility
---@return bt.Node
bt.utility = function(options) end

---@class bt.options.option: bt.Options
---@field score fun(actor: bt.Actor, bb: bt.Blackboard): number
---@field [integer] bt.Node
---@field [string] "no such option"

---A child of utility, with a score function.
---@param options bt.options.option
---@return bt.Node
bt.option = function(options) end

---@class bt.options.switch: bt.Options
---@field key string # The key whose value names the case.
---@field loose? boolean # Let text match the number or boolean that it spells. The default is false.
---@field cases table<any, bt.Node> The node for each value of the key.
---@field default? bt.Node The node for any other value.
---@field [integer] "only named options"
---@field [string] "no such option"

---Ticks the case that the key names, or else the default, after halting any other. With neither, fails.
---@param options bt.options.switch
---@return bt.Node
bt.switch = function(options) end

---@class bt.options.machine: bt.Options
---@field initial string # The state that it starts in.
---@field key? string # The key that gets the name of each state that it enters.
---@field states table<string, bt.Node> The node for each state.
---@field transitions? bt.options.transition[] Of those that hold, the first is taken.
---@field [integer] "only named options"
---@field [string] "no such option"

---A state machine whose states are trees. Each tick, takes the first transition without `after` that holds, halting the old state, and then ticks the state. When the state ends, the first transition with that `after` that holds moves it for the next tick. With none, the machine ends with the state's result.
---@param options bt.options.machine
---@return bt.Node
bt.machine = function(options) end

---@class bt.options.transition
---@field from? string|string[] # The state, or a list of the states, that it leaves. If left out, any other state.
---@field to string # The state that it enters.
---@field event? string # An event that this tick must have.
---@field after? bt.Status # SUCCESS or FAILURE: it is tried only when the state has just ended that way.
---@field when? bt.Node A condition that must succeed.
---@field name? string A label.
---@field [integer] "only named options"
---@field [string] "no such option"

---@class bt.options.parallel: bt.Options
---@field successes? number|bt.From # How many must succeed; all, if left out.
---@field failures? number|bt.From # How many failures fail it. The default is 1.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its unfinished children in order. Succeeds as soon as enough have succeeded. Fails as soon as enough have failed, or too few are left to succeed. Then halts the rest.
---@param options bt.options.parallel
---@return bt.Node
bt.parallel = function(options) end

---@class bt.options.race: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its children in order. The first to finish decides, and the rest are halted.
---@param options bt.options.race
---@return bt.Node
bt.race = function(options) end

---@class bt.options.parallel_all: bt.Options
---@field failures? number|bt.From # How many failures fail it. The default is 1.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its unfinished children in order until all have finished, and only then decides.
---@param options bt.options.parallel_all
---@return bt.Node
bt.parallel_all = function(options) end

---@class bt.options.checklist: bt.Options
---@field halt_resets? boolean # A halt sends it back to its first child, so that only a failure keeps its place. The default is false.
---@field [integer] bt.Node
---@field [string] "no such option"

---A sequence with memory that goes on from the same child after a failure or a halt. The place is kept.
---@param options bt.options.checklist
---@return bt.Node
bt.checklist = function(options) end

---@class bt.options.if_else: bt.Options
---@field memory? boolean # Start from the running child. The default is false.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its first child every tick, then the second if that succeeded or the third if it failed, after halting the other. With no third, fails.
---@param options bt.options.if_else
---@return bt.Node
bt.if_else = function(options) end

---@class bt.options.inverter: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Swaps its child's success and failure.
---@param options bt.options.inverter
---@return bt.Node
bt.inverter = function(options) end

---@class bt.options.force_success: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Succeeds when its child finishes.
---@param options bt.options.force_success
---@return bt.Node
bt.force_success = function(options) end

---@class bt.options.force_failure: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Fails when its child finishes.
---@param options bt.options.force_failure
---@return bt.Node
bt.force_failure = function(options) end

---@class bt.options.guard: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its first child, a condition, every tick. While that succeeds it ticks the second, the body. When it fails, the guard halts the body and fails.
---@param options bt.options.guard
---@return bt.Node
bt.guard = function(options) end

---@class bt.options.restart: bt.Options
---@field key string # The key to watch.
---@field [integer] bt.Node
---@field [string] "no such option"

---Halts its child and starts it again when the key differs from what it was after the child's last tick, so the child's own writes do not count. Tables are compared by identity.
---@param options bt.options.restart
---@return bt.Node
bt.restart = function(options) end

---@class bt.options.service: bt.Options
---@field every number|bt.From # The period.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its first child, the service, on the first visit and then once in each period, and ignores its result. Gives the second child's result. The timer is kept.
---@param options bt.options.service
---@return bt.Node
bt.service = function(options) end

---@class bt.options.limiter: bt.Options
---@field times number|bt.From # How many runs may count.
---@field only_success? boolean # Count only runs that succeed. The default is false.
---@field group? string # Nodes of this kind and group share their state.
---@field [integer] bt.Node
---@field [string] "no such option"

---Fails once enough runs have counted; one in progress may finish. A run counts unless the child fails on its first tick. The count is kept.
---@param options bt.options.limiter
---@return bt.Node
bt.limiter = function(options) end

---@class bt.options.cooldown: bt.Options
---@field seconds number|bt.From # The pause.
---@field only_success? boolean # Count only runs that succeed. The default is false.
---@field group? string # Nodes of this kind and group share their state.
---@field [integer] bt.Node
---@field [string] "no such option"

---Fails for a time after a run that counted has ended, by a halt too. A run counts unless the child fails on its first tick. The timer is kept.
---@param options bt.options.cooldown
---@return bt.Node
bt.cooldown = function(options) end

---@class bt.options.once: bt.Options
---@field afterwards? string # SUCCESS or FAILURE, to give in place of that result on later visits.
---@field [integer] bt.Node
---@field [string] "no such option"

---Runs its child until it has finished once, and from then on gives that result without it. The result is kept.
---@param options bt.options.once
---@return bt.Node
bt.once = function(options) end

---@class bt.options.fresh: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---As it starts, clears the kept state of the nodes below it, such as a limiter's count and a cooldown's timer. What a group shares stays. Gives its child's result.
---@param options bt.options.fresh
---@return bt.Node
bt.fresh = function(options) end

---@class bt.options.timeout: bt.Options
---@field seconds number|bt.From # The time allowed.
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its child. If that is still running when the time is up, halts it and fails.
---@param options bt.options.timeout
---@return bt.Node
bt.timeout = function(options) end

---@class bt.options.delay: bt.Options
---@field seconds number|bt.From # The delay.
---@field [integer] bt.Node
---@field [string] "no such option"

---Runs until the time is up, then ticks its child and gives its result.
---@param options bt.options.delay
---@return bt.Node
bt.delay = function(options) end

---@class bt.options.repeater: bt.Options
---@field times? number|bt.From # For ever, if left out.
---@field [integer] bt.Node
---@field [string] "no such option"

---Runs until its child has succeeded that many times, starting it at most once a tick. Fails when the child fails.
---@param options bt.options.repeater
---@return bt.Node
bt.repeater = function(options) end

---@class bt.options.retry: bt.Options
---@field times? number|bt.From # For ever, if left out.
---@field [integer] bt.Node
---@field [string] "no such option"

---Runs until its child succeeds, starting it at most once a tick. Fails when the child has failed that many times.
---@param options bt.options.retry
---@return bt.Node
bt.retry = function(options) end

---@class bt.options.until_failure: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Runs its child again until it fails, then succeeds.
---@param options bt.options.until_failure
---@return bt.Node
bt.until_failure = function(options) end

---@class bt.options.for_each: bt.Options
---@field list string # The key that holds the list.
---@field item string # The key that gets each item.
---@field [integer] bt.Node
---@field [string] "no such option"

---Runs its child for each item of the list as it was at the start, at most one item a tick. Fails when the child fails. An empty list succeeds.
---@param options bt.options.for_each
---@return bt.Node
bt.for_each = function(options) end

---@class bt.options.subtree: bt.Options
---@field tree string|bt.Tree|bt.From # The tree's name, or `bt.from` a key that holds the name.
---@field keys? table # Aliases, as { inner = "outer" }, for reads and writes.
---@field values? table # Keys private to this use, set at each start.
---@field isolated? boolean # Make all other keys private too. The default is false.
---@field private_prefix? string # Make the other keys that start with this private too.
---@field [integer] "only named options"
---@field [string] "no such option"

---Runs another tree. That tree's defaults fill the keys that are still unset at spawn.
---@param options bt.options.subtree
---@return bt.Node
bt.subtree = function(options) end

---@class bt.options.wait: bt.Options
---@field seconds number|bt.From # The time to wait.
---@field jitter? number|bt.From # Up to this much longer, drawn at each start. The default is 0.
---@field [integer] "only named options"
---@field [string] "no such option"

---Runs until the time is up, then succeeds.
---@param options bt.options.wait
---@return bt.Node
bt.wait = function(options) end

---@class bt.options.received: bt.Options
---@field event string # The event's name.
---@field into? string # The key that gets the last payload.
---@field [integer] "only named options"
---@field [string] "no such option"

---Succeeds if this tick has the event, and fails if not.
---@param options bt.options.received
---@return bt.Node
bt.received = function(options) end

---@class bt.options.await: bt.Options
---@field event string # The event's name.
---@field into? string # The key that gets the last payload.
---@field [integer] "only named options"
---@field [string] "no such option"

---Runs until a tick has the event, then succeeds.
---@param options bt.options.await
---@return bt.Node
bt.await = function(options) end

---@class bt.options.is: bt.Options
---@field key string # A blackboard key.
---@field value? any # If left out, anything but nil and false.
---@field [integer] "only named options"
---@field [string] "no such option"

---Succeeds if the key equals the value.
---@param options bt.options.is
---@return bt.Node
bt.is = function(options) end

---@class bt.options.set: bt.Options
---@field key string # A blackboard key.
---@field value? any # If left out, the key is cleared.
---@field [integer] "only named options"
---@field [string] "no such option"

---Writes a copy of the value under the key, and succeeds.
---@param options bt.options.set
---@return bt.Node
bt.set = function(options) end

---@class bt.options.succeed: bt.Options
---@field [integer] "only named options"
---@field [string] "no such option"

---@class bt.kind.succeed: bt.Node
---@overload fun(options?: bt.options.succeed): bt.Node

---@class bt
---@field succeed bt.kind.succeed # Succeeds.

---@class bt.options.fail: bt.Options
---@field [integer] "only named options"
---@field [string] "no such option"

---@class bt.kind.fail: bt.Node
---@overload fun(options?: bt.options.fail): bt.Node

---@class bt
---@field fail bt.kind.fail # Fails.

---@class bt.options.idle: bt.Options
---@field [integer] "only named options"
---@field [string] "no such option"

---@class bt.kind.idle: bt.Node
---@overload fun(options?: bt.options.idle): bt.Node

---@class bt
---@field idle bt.kind.idle # Runs for ever.

return bt
