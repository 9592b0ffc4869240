package bt

// The kinds in this file are written as a host's are, with a Tick.

func tickIfElse(c Control) Status {
	memory := c.Option("memory").Truthy()
	for branch := 1; branch < c.Children(); branch++ {
		if c.Running(branch) && (memory || c.Locked(branch)) {
			return c.Tick(branch)
		}
	}
	taken, other := 1, 2
	switch c.Tick(0) {
	case Running:
		return Running
	case Failure:
		taken, other = other, taken
	}
	if other < c.Children() {
		c.Halt(other)
	}
	if taken == c.Children() {
		return Failure
	}
	return c.Tick(taken)
}

// tickChecklist keeps the child that it is on.
func tickChecklist(c Control) Status {
	for i := int(c.Cell(0)); i < c.Children(); i++ {
		c.SetCell(0, int64(i))
		if s := c.Tick(i); s != Success {
			return s
		}
	}
	c.SetCell(0, 0)
	return Success
}

// tickParallelAll keeps each finished child's status in its mark.
func tickParallelAll(c Control) Status {
	var count [Running + 1]float64
	for i, child := range c.use.children {
		s := Status(c.agent.state[child.mark] & 3)
		if c.First() || s != Success && s != Failure {
			s = c.Tick(i)
			c.agent.state[child.mark] = int64(s)
		}
		count[s]++
	}
	if count[Running] > 0 {
		return Running
	}
	return StatusOf(count[Failure] < c.Number("failures"))
}

// tickOnce keeps its child's result.
func tickOnce(c Control) Status {
	if c.Cell(0) == 0 {
		s := c.Tick(0)
		if s != Running {
			c.SetCell(0, int64(s))
		}
		return s
	}
	if afterwards, given := c.Option("afterwards").Text(); given {
		return StatusOf(afterwards == Success.String())
	}
	return StatusOf(c.Cell(0) == int64(Success))
}

func checkOnce(c *checker) {
	if word, given := c.options["afterwards"].Text(); given && word != Success.String() && word != Failure.String() {
		c.fail("bad-option", "", `option "afterwards" of once must be "success" or "failure", not %q`, word)
	}
}
