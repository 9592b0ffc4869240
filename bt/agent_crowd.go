package bt

// Crowd returns the crowd that the agent is in.
func (a *Agent) Crowd() *Crowd { return a.crowd }
