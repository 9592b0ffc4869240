package leaf

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// status reads what a leaf returned, by the rules for its role.
func (l *binding) status(r bt.Run, result bt.Value) bt.Status {
	if b, ok := result.Bool(); ok {
		return bt.StatusOf(b)
	}
	text, isText := result.Text()
	_, isFunction := result.Object().(*lua.Function)
	switch {
	case text == "success", l.Role == bt.TaskRole && result.IsNil(),
		l.Role == bt.ConditionRole && result.Object() != nil && !isFunction:
		return bt.Success
	case text == "failure", l.Role == bt.ConditionRole && result.IsNil():
		return bt.Failure
	case text == "running" && l.Role == bt.ActionRole:
		return bt.Running
	}
	got, hint := result.String(), allowed[l.Role]
	switch near := suggest.Nearest(text, []string{"success", "failure", "running"}); {
	case result.IsNil():
		got, hint = "nothing", hint+" on every path"
	case isFunction:
		got, hint = "a function", "call it: "+hint
	case text == "running":
		got, hint = "RUNNING", notRunning[l.Role]
	case near != "":
		hint = "did you mean " + strings.ToUpper(near) + "?"
	case !isText && result.Object() == nil && l.Role == bt.ConditionRole:
		hint = "compare it with something, as in n > 0"
	}
	l.refuse(r, fmt.Sprintf("the %v %s returned %s", l.Role, l.Name, got), hint)
	return 0
}

var (
	allowed = [...]string{
		bt.ActionRole:    "return SUCCESS, FAILURE, RUNNING or a boolean",
		bt.ConditionRole: "return a boolean, SUCCESS or FAILURE",
		bt.TaskRole:      "return nothing, SUCCESS, FAILURE or a boolean",
	}
	notRunning = [...]string{
		bt.ConditionRole: "a condition answers at once: make it a bt.action",
		bt.TaskRole:      "a task pauses with run:yield() or run:sleep(seconds)",
	}
)

func (l *binding) refuse(r bt.Run, message, hint string) {
	r.Abort(&bt.Diagnostic{Pos: l.Tick.Pos(), Code: "bad-status", Message: message, Hint: hint})
}
