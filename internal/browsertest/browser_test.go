// Package browsertest tries the inspector as its users do: in Chromium and Firefox, against the command and a running
// game. With -artifacts, each test leaves screenshots.
package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge/cli"
)

// asCommand, in the environment, makes the test binary be the btlua command.
const asCommand = "BTLUA_TEST_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		cli.Main()
	}
	m.Run()
}

// args is an object of the WebDriver BiDi protocol, which both browsers speak.
type args = map[string]any

// browser is a headless browser. It reaches nothing but loopback.
type browser struct {
	conn  *websocket.Conn
	calls int
	// errors holds the exceptions that pages have left uncaught.
	errors []string
}

func program(t *testing.T, names ...string) string {
	if testing.Short() {
		t.Skip("a browser takes long")
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed", names[0])
	return ""
}

func chromium(t *testing.T) *browser {
	binary, port := program(t, "chromium"), freePort(t)
	start(t, exec.Command(program(t, "chromedriver"), "--port="+port), `started successfully`)
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync",
		"--disable-component-update", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return connect(t, "ws://127.0.0.1:"+port, args{"goog:chromeOptions": args{"binary": binary, "args": flags}})
}

func firefox(t *testing.T) *browser {
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(`user_pref("network.dns.disabled", true);
		user_pref("network.proxy.type", 0); user_pref("network.trr.mode", 5); user_pref("network.connectivity-service.enabled", false);`), 0o666))
	command := exec.Command(program(t, "firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	command.Env = append(os.Environ(), "HOME="+profile)
	return connect(t, start(t, command, `ws://127\.0\.0\.1:\d+`), args{})
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// start runs a program until the test ends, and returns the first of its output that matches a pattern.
func start(t *testing.T, command *exec.Cmd, pattern string) string {
	output, input, err := os.Pipe()
	require.NoError(t, err)
	command.Stdout, command.Stderr = input, input
	require.NoError(t, errors.Join(command.Start(), input.Close()))
	t.Cleanup(func() {
		_, _ = command.Process.Signal(os.Interrupt), output.Close()
		defer time.AfterFunc(5*time.Second, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
	})
	defer time.AfterFunc(time.Minute, func() { _ = output.Close() }).Stop()
	said := ""
	for lines := bufio.NewScanner(output); lines.Scan(); said += lines.Text() + "\n" {
		if found := regexp.MustCompile(pattern).FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return found
		}
	}
	require.FailNow(t, command.Path+" did not start", said)
	return ""
}

func connect(t *testing.T, address string, capabilities args) *browser {
	conn, _, err := websocket.Dial(t.Context(), address+"/session", nil)
	require.NoError(t, err)
	conn.SetReadLimit(-1)
	b := &browser{conn: conn}
	require.NoError(t, b.call("session.new", args{"capabilities": args{"alwaysMatch": capabilities}}, nil))
	t.Cleanup(func() { _, _ = b.call("browser.close", args{}, nil), conn.CloseNow() })
	require.NoError(t, b.call("session.subscribe", args{"events": []string{"log.entryAdded"}}, nil))
	return b
}

// call sends a command, and decodes its result unless that is nil.
func (b *browser) call(method string, params args, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	b.calls++
	if err := wsjson.Write(ctx, b.conn, args{"id": b.calls, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var answer struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct{ Type, Text string }
		}
		switch err := wsjson.Read(ctx, b.conn, &answer); {
		case err != nil:
			return err
		case answer.Params.Type == "javascript":
			b.errors = append(b.errors, answer.Params.Text)
		case answer.ID != b.calls:
		case answer.Error != "":
			return fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(answer.Result, result)
		}
	}
}

// tab is a page, and the test that uses it.
type tab struct {
	*testing.T
	*browser
	id string
}

// run runs a subtest in a tab of its own, in which no exception may go uncaught.
func (b *browser) run(t *testing.T, name string, test func(tab)) {
	t.Run(name, func(t *testing.T) {
		var made struct{ Context string }
		require.NoError(t, b.call("browsingContext.create", args{"type": "tab"}, &made))
		p := tab{t, b, made.Context}
		b.errors = nil
		defer func() {
			p.screenshot("end")
			p.do("browsingContext.close", args{})
			require.Empty(t, b.errors)
		}()
		p.resize(1440, 900)
		test(p)
	})
}

func (p tab) do(method string, params args) {
	p.Helper()
	params["context"] = p.id
	require.NoError(p, p.call(method, params, nil))
}

func (p tab) visit(url string) {
	p.do("browsingContext.navigate", args{"url": url, "wait": "complete"})
}
func (p tab) reload() { p.do("browsingContext.reload", args{"wait": "complete"}) }

func (p tab) resize(width, height int) {
	p.do("browsingContext.setViewport", args{"viewport": args{"width": width, "height": height}})
}

func (p tab) screenshot(name string) {
	if !slices.ContainsFunc(os.Args, regexp.MustCompile(`^-test\.artifacts`).MatchString) {
		return
	}
	var shot struct{ Data []byte }
	require.NoError(p, p.call("browsingContext.captureScreenshot", args{"context": p.id}, &shot))
	require.NoError(p, os.WriteFile(filepath.Join(p.ArtifactDir(), strings.ReplaceAll(p.Name(), "/", "__")+" "+name+".png"), shot.Data, 0o666))
}

// eval returns the value of an expression, in which q finds an element and all finds several.
func eval[T any](p tab, expression string) (value T) {
	p.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	script := `(async (q, all) => JSON.stringify((await (` + expression + `)) ?? null))((s) => document.querySelector(s), (s) => [...document.querySelectorAll(s)])`
	require.NoError(p, p.call("script.evaluate", args{"expression": script, "awaitPromise": true, "target": args{"context": p.id}}, &answer))
	require.Empty(p, answer.ExceptionDetails.Text, expression)
	require.NoError(p, json.Unmarshal([]byte(answer.Result.Value), &value))
	return value
}

func (p tab) until(condition string) {
	p.Helper()
	for deadline := time.Now().Add(15 * time.Second); !eval[bool](p, "!!("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			require.FailNow(p, "the page never came to "+condition, eval[string](p, "location.hash + '\\n' + document.body.innerText.replace(/\\s+/g, ' ').slice(0, 2500)"))
		}
	}
}

// withText is an expression for the first visible element of a selector that has the text.
func withText(selector, text string) string {
	return fmt.Sprintf(`all(%q).find((e) => e.checkVisibility() && (e.innerText ?? e.textContent).replace(/\s+/g, " ").includes(%q))`, selector, text)
}

func (p tab) sees(selector, text string) {
	p.Helper()
	p.until(withText(selector, text))
}

func (p tab) text(selector string) string {
	p.Helper()
	return eval[string](p, fmt.Sprintf("q(%q).innerText", selector))
}

// click clicks the middle of an element that has the text, with the mouse, once nothing covers it.
func (p tab) click(selector, text string) {
	p.Helper()
	p.clickAcross(selector, text, 0.5)
}

func (p tab) clickAcross(selector, text string, across float64) {
	p.Helper()
	point := fmt.Sprintf(`((e, r = e?.getClientRects()[0], at = r && [Math.floor(r.x + r.width * %v), Math.floor(r.y + r.height / 2)]) =>
		at && e.contains(document.elementFromPoint(...at)) ? at : null)(%s)`, across, withText(selector, text))
	var at []int
	for at == nil {
		p.until(point)
		at = eval[[]int](p, point)
	}
	p.do("input.performActions", args{"actions": []args{{"type": "pointer", "id": "mouse", "actions": []args{
		{"type": "pointerMove", "x": at[0], "y": at[1]}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
	}}}})
}

// The keys that are no characters.
const (
	tabKey, enter         = "\uE004", "\uE007"
	left, up, right, down = "\uE012", "\uE013", "\uE014", "\uE015"
)

func (p tab) press(keys string) {
	p.Helper()
	var actions []args
	for _, key := range keys {
		actions = append(actions, args{"type": "keyDown", "value": string(key)}, args{"type": "keyUp", "value": string(key)})
	}
	p.do("input.performActions", args{"actions": []args{{"type": "key", "id": "keyboard", "actions": actions}}})
}

// fill types over what a field holds.
func (p tab) fill(selector, keys string) {
	p.Helper()
	p.click(selector, "")
	eval[any](p, fmt.Sprintf("q(%q).select()", selector))
	p.press(keys)
}

// pick chooses an option of a menu, whose popup is not part of the page.
func (p tab) pick(selector, value string) {
	p.Helper()
	p.until(fmt.Sprintf(`[...q(%q).options].some((o) => o.value === %q)`, selector, value))
	eval[any](p, fmt.Sprintf(`Object.assign(q(%q), { value: %q }).dispatchEvent(new Event("change"))`, selector, value))
}
