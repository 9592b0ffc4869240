package lua

// Budgets are in units of a few operations.
const (
	// DefaultBudget is meant for one tick of one agent.
	DefaultBudget = 1_000_000
	// DefaultLoadBudget is meant for running one file.
	DefaultLoadBudget = 2_000_000
)

// The limits on scripts.
const (
	MaxString  = 1 << 20 // bytes in a string
	MaxResults = 8000    // values from unpack or string.byte
	MaxCalls   = 1000    // calls in progress

	maxStack     = 1 << 17 // values
	maxMetaChain = 100     // tables behind one __index or __newindex
	maxMessage   = 1000    // bytes in Error.Message
	maxTraceback = 8       // lines in Error.Traceback
)

// What work costs beyond the code that asks for it, which package syntax prices. A unit of any kind should take about
// the same time.
const (
	CostCallback = 1 // a call from Go into Lua
	CostTable    = 4
	CostEntry    = 2
	CostFormat   = 8 // turning a number into text, or back
	CostError    = 200
	costAppend   = 1
	costNewKey   = 2
	costOverflow = 20_000

	BytesPerUnit   = 16  // written, or examined one at a time
	ScannedPerUnit = 128 // hashed or compared
	ValuesPerUnit  = 4   // moved one at a time
	ShiftedPerUnit = 16  // values moved together
	// freeChain is how many tables behind an __index are searched for nothing, and freeJoin how many bytes `..` joins.
	freeChain = 12
	freeJoin  = 256
)

// What things take in memory, in bytes.
const (
	valueBytes    = 16
	tableBytes    = 48
	itemBytes     = 20 // with the room that a list keeps for growing
	entryBytes    = 48
	functionBytes = 32
)
