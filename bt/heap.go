package bt

// Codec turns the Go values that agents hold, such as pointers to entities, into bytes and back.
// Decode returns nil for an entity that is gone.
type Codec interface {
	Encode(value any) ([]byte, error)
	Decode(data []byte) (any, error)
}

// Heap is what a scripting layer tells saves about its own values. Package luabridge provides one.
//
// A constant of the scripts is saved by its name. Any other object, such as a table, a closure or a paused task, is
// saved once, as a tag and a list of parts, so that sharing and cycles survive, also between agents. A part is any
// Value. Actors, agents and blackboards among them are saved as references.
type Heap interface {
	// Name returns the name of a constant.
	Name(Value) (string, bool)
	// Identify returns something comparable that tells an object from all others, or nil for a Go value.
	// The error says why a value of the scripts cannot be saved.
	Identify(Value) (identity any, err error)
	// Export returns an object's tag, and appends its parts. The holder is the first agent in the save that holds the
	// object, or nil for a squad.
	Export(holder *Agent, object Value, parts []Value) (tag string, all []Value, err error)
	// Import begins to read a save of that version of the format.
	Import(version int) Importer
}

// Importer makes the objects of one save. An error refuses the save, before any agent has changed. So a holder does not
// yet have its saved state, and only its identity, its actor and its crowd are of use.
type Importer interface {
	// Constant finds what [Heap.Name] named, perhaps in another version of the scripts.
	Constant(name string) (Value, error)
	// Make returns an empty object. Version 1 has only tables, whose parts are the metatable and then each key and its
	// value: their tag is "table", or in a squad "frozen table".
	Make(holder *Agent, tag string) (Value, error)
	// Fill gives an object its parts, which may still be empty themselves. Gone lists the places of those that are nil
	// because their entity is gone. Fill must keep neither slice.
	Fill(holder *Agent, object Value, tag string, parts []Value, gone []int) error
	// Finish is called once all objects are filled. Held lists the objects and the constants that agents and squads hold
	// themselves, and not only as parts.
	Finish(held []Value) error
}
