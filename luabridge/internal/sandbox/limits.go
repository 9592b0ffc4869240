package sandbox

// Budgets are in units of about one instruction.
const (
	// DefaultBudget is meant for one tick of one agent.
	DefaultBudget = 1_000_000
	// DefaultLoadBudget is meant for running one file.
	DefaultLoadBudget = 2_000_000
)

// The limits on scripts.
const (
	MaxSource    = 512 << 10 // bytes in a file
	MaxNesting   = 200       // blocks and expressions inside one another
	MaxFunctions = 4000      // functions in a file
	MaxString    = 1 << 20   // bytes in a string
	MaxResults   = 8000      // values from unpack or string.byte
	MaxCalls     = 1000      // calls in progress
	MaxTaskCalls = 56        // calls in progress on a Thread that pauses
)

const (
	maxRegisters   = 1 << 15 // on one state
	maxMetaChain   = 100     // tables behind one __index or __newindex
	maxMessage     = 1000    // bytes in Error.Message
	maxTraceback   = 8       // lines in Error.Traceback
	maxIdleThreads = 1024
	maxResumes     = 100 // Resume calls inside one another
)

// What work costs beyond its instruction, chosen so that a unit of any kind
// takes about the same time and allocates at most about 32 bytes.
const (
	costCall     = 2
	costCallback = 4 // a call from Go into Lua
	costTable    = 6
	costHashPart = 24
	costHashKey  = 20
	costLookup   = 2
	costAppend   = 7
	costClosure  = 6
	costString   = 4
	costFormat   = 8   // turning a number into text, or back
	costPrint    = 200 // a log entry
	costError    = 200
	costOverflow = 20_000

	bytesPerUnit   = 16  // allocated, or examined one at a time
	scannedPerUnit = 128 // hashed or compared
	valuesPerUnit  = 4   // moved one at a time
	shiftedPerUnit = 16  // values moved together
)
