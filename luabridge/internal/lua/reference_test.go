package lua_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// programCount is how many random programs to compare with Lua 5.1.
func programCount(t *testing.T) int {
	text := os.Getenv("BTLUA_PROGRAMS")
	if text == "" {
		return 30
	}
	count, err := strconv.Atoi(text)
	require.NoError(t, err)
	return count
}

// reference runs programs on PUC Lua 5.1, and returns the string that each returns.
func reference(t *testing.T, programs []string) []string {
	t.Helper()
	path, err := exec.LookPath("lua5.1")
	if err != nil {
		t.Skip("lua5.1 is not installed")
	}
	const separator = "\n--\n"
	var script strings.Builder
	for _, program := range programs {
		fmt.Fprintf(&script, "io.write(assert(loadstring([====[\n%s]====], '=test.lua'))(), %q)\n", program, separator)
	}
	command := exec.CommandContext(t.Context(), path, "-")
	command.Stdin = strings.NewReader(script.String())
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output[max(len(output)-500, 0):])
	return strings.Split(string(output), separator)[:len(programs)]
}

func compareWithReference(t *testing.T, program func(seed uint64) string) {
	programs := make([]string, programCount(t))
	for seed := range programs {
		programs[seed] = program(uint64(seed))
	}
	for seed, want := range reference(t, programs) {
		got, err := everyWay(t, programs[seed])
		require.Nil(t, err, "seed %d", seed)
		require.Equal(t, want, got.text, "seed %d:\n%s", seed, strings.TrimPrefix(programs[seed], prelude))
	}
}

func TestRandomProgramsMatchLua51(t *testing.T) { compareWithReference(t, randomProgram) }

func TestAKeyReplacesTheSameItemsOfAConstructorAsInLua51(t *testing.T) {
	compareWithReference(t, func(seed uint64) string {
		items := strings.Repeat("4, ", []int{3, 49, 50, 51, 100}[seed%5])
		return fmt.Sprintf("local t = { %s [%d] = 7, 5 } return table.concat(t)", items, []int{2, 50, 51}[seed%3])
	})
}

// results is a Lua function that describes the outcome of a call.
const results = `local log = {}
local function note(ok, ...)
  log[#log + 1] = tostring(ok)
  for i = 1, ok and select("#", ...) or 0 do log[#log + 1] = tostring((select(i, ...))) end
end
`

func TestRandomPatternsMatchLua51(t *testing.T) {
	compareWithReference(t, func(seed uint64) string {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		some := func(most int, pieces ...string) (s string) {
			for range g.IntN(most + 1) {
				s += g.pick(pieces...)
			}
			return s
		}
		program := results
		for range 10 {
			subject := some(10, "a", "a", "b", "B", "1", " ", "(", ")", "-", "]", "^")
			pattern := some(5, "a", "b", ".", ".", "%a", "%d", "%S", "%p", "%u", "%W", "%x", "[ab]", "[^a]", "[a-b1]", "[]a]", "[%d-]", "[", "%(",
				"*", "+", "-", "?", "*", "(", ")", "()", "(.)", "(a*)", "^", "$", "%1", "%b()", "%f[%w]", "%")
			args := fmt.Sprintf("%q, %q", subject, pattern)
			program += fmt.Sprintf(`note(pcall(string.find, %[1]s, %[2]d)) note(pcall(string.match, %[1]s))
note(pcall(string.find, %[1]s, %[2]d, true)) note(pcall(string.sub, %[4]q, %[2]d, %[3]d)) note(pcall(string.byte, %[4]q, %[2]d, %[3]d))
note(pcall(string.gsub, %[1]s, "<%%1%%0%%%%>")) note(pcall(string.gsub, %[1]s, function(x, y) return y or x == "a" and 5 end, %[3]d))
note(pcall(function() for x, y in string.gmatch(%[1]s) do note(true, x, y) end end))
`, args, g.IntN(20)-8, g.IntN(20)-8, subject)
		}
		return program + "return table.concat(log, '|')"
	})
}

func TestRandomFormatsMatchLua51(t *testing.T) {
	compareWithReference(t, func(seed uint64) string {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		program := results
		for range 20 {
			verb := g.pick("d", "i", "u", "o", "x", "X", "e", "E", "f", "g", "G", "s", "q", "y")
			value := g.pick("0", "1", "42", "2.5", "1/3", "100000", "1234567.5", "1e15", "2^53", "1e-5", "0.0001", "'12'", "'abc'")
			if strings.Contains("eEfgGs", verb) {
				value = g.pick(value, value, "-"+value, "1e100", "1/0", "-1/0")
			}
			if value == "-0" || value == "-'abc'" {
				value = "-1"
			}
			format := "%" + g.pick("", "", "-", "+", " ", "#", "0", "+0", "-#") + g.pick("", "", "3", "12") + g.pick("", "", ".0", ".3", ".17") + verb
			program += fmt.Sprintf("note(pcall(string.format, %q, %s)) note(true, %[2]s)\n", format, value)
		}
		return program + "return table.concat(log, '|')"
	})
}

func TestRandomTableUseMatchesLua51(t *testing.T) {
	compareWithReference(t, func(seed uint64) string {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 3))}
		program := results + "local map, list = {}, {}\n"
		for i := range 80 {
			key := g.pick("1", "2", "3", "4", "5", "6", "0", "-1", "1.5", "60000001", "'k'", "true", "'k"+strconv.Itoa(i)+"'", strconv.Itoa(i))
			program += strings.NewReplacer("K", key, "V", strconv.Itoa(i)).Replace(g.pick(
				"map[K] = V", "map[K] = V", "map[K] = V", "map[K] = nil", "note(true, map[K], table.maxn(map))",
				"do local n, sum = 0, 0 for k, v in pairs(map) do n, sum = n + 1, sum + v if v % 3 == V % 3 then map[k] = nil end end note(true, n, sum) end",
				"assert(map[#map + 1] == nil and (#map == 0 or map[#map]))",
				"table.insert(list, V)", "table.insert(list, V % (#list + 1) + 1, V)", "note(true, table.remove(list, V % 7))",
				"note(true, table.remove(list))", "list[math.max(#list, 1)] = nil", "table.sort(list)", "note(true, #list, table.concat(list, ','))",
			)) + "\n"
		}
		return program + "return table.concat(log, '|')"
	})
}
