package bt

// Status is a node's answer to a tick. The zero Status means that it has not been ticked.
type Status uint8

// The three answers.
const (
	Success Status = iota + 1
	Failure
	Running
)

// String returns the word that scripts use: "success", "failure" or "running", and "idle" for the zero Status.
func (s Status) String() string {
	if s > Running {
		return "invalid"
	}
	return [...]string{"idle", "success", "failure", "running"}[s]
}

// StatusOf returns Success for true and Failure for false.
func StatusOf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}

// Outcome is how a leaf's run ended. It is zero until the leaf's Exit is called.
type Outcome uint8

// The ways in which a run ends.
const (
	Succeeded = Outcome(Success)
	Failed    = Outcome(Failure)
	Halted    = Failed + 1
	Errored   = Failed + 2
)

// String returns the word that scripts see in run.outcome.
func (o Outcome) String() string {
	if o > Errored {
		return "invalid"
	}
	return [...]string{"", "success", "failure", "halted", "error"}[o]
}
