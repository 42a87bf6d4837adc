package js_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const inChild = "ROLLCALL_TEST_CAPPED"

var (
	full      = flag.Bool("full", false, "give hostile programs the whole budget")
	memoryCap atomic.Uint64
)

// A nest is a text too long to write out: open and close stand around middle n times.
type nest struct {
	start, open, middle, close string
	n                          int
}

func (n nest) String() string {
	return n.start + strings.Repeat(n.open, n.n) + n.middle + strings.Repeat(n.close, n.n)
}

func TestHostileSyntax(t *testing.T) {
	for name, text := range map[string]nest{
		"patterns.js":          {"var ", "[", "a", "]", 2_000_000},
		"hidden patterns.js":   {"var ", "[/*]*/", "a", "]", 2_000_000},
		"fewer patterns.js":    {"var ", "[/*]*/", "a", "]", 990_000},
		"object patterns.js":   {"var ", "{a/*}*/:", "a", "}", 990_000},
		"arrows.js":            {"", "a=>", "a", "", 100_000},
		"arrows.ts":            {"", "a=>", "a", "", 100_000},
		"parentheses.js":       {"", "(", "a", ")", 2_000_000},
		"fewer parentheses.ts": {"", "(", "a", ")", 59_000},
		"sums.js":              {"1", "+1", "", "", 3_000_000},
		"members.js":           {"a", ".a", "", "", 3_000_000},
		"calls.js":             {"a", "()", "", "", 3_000_000},
		"tags.js":              {"a", "``", "", "", 3_000_000},
		"templates.js":         {"", "`${/*}*/", "a", "}`", 990_000},
		"negations.js":         {"", "!", "a", "", 3_000_000},
		"constructions.js":     {"", "new ", "a", "", 2_000_000},
		"classes.js":           {"", "class extends ", "a", "{}", 500_000},
		"branches.js":          {"", "if(a);else ", ";", "", 1_000_000},
		"alternatives.ts":      {"a", "||a", "", "", 3_000_000},
		"commas.ts":            {"a", ",a", "", "", 3_000_000},
		"comparisons.ts":       {"a", " in a", "", "", 2_000_000},
		"array.json":           {"", "[", "", "]", 2_000_000},
	} {
		capped(t, name, func(t *testing.T) {
			read(t, files{name: text.String(), "index.js": fmt.Sprintf("require('./%s')", name)}, "node", "index.js")
		})
	}
}

func TestHostileManifest(t *testing.T) {
	capped(t, "nesting", func(t *testing.T) {
		read(t, files{"package.json": nest{"", "[", "", "]", 8_000_000}.String(), "index.js": ""}, "node", "index.js")
	})
	capped(t, "alias of itself", func(t *testing.T) {
		read(t, files{
			"package.json": `{"imports": {"#a": "#a"}}`, "tsconfig.json": `{"compilerOptions": {"paths": {"*": ["*"]}}}`,
			"index.ts": `import "#a"; import "index"`,
		}, "bun", "index.ts")
	})
}

// What each step costs in time and memory shows in a tenth of the budget.
func TestHostilePrograms(t *testing.T) {
	const big = `const big = "x".repeat(8e6), many = "x".repeat(5e5).split(""), kept = []; `
	for name, code := range map[string]string{
		"recursion":           `(function f() { f() })()`,
		"async recursion":     `await (async function f() { await f() })()`,
		"generator recursion": `[...(function* f() { yield* f() })()]`,
		"constructors":        `class A { a = new A() } new A()`,
		"getter":              `({ get a() { return this.a } }).a`,
		"prototypes":          `const a = {}, b = { __proto__: a }; a.__proto__ = b; a.x`,
		"toString":            `const a = { toString() { return a + "" } }; a + ""`,
		"native toString":     `const a = []; a.toString = a.join; a.push({ toString: Error.prototype.toString }); a[0].name = a; +a`,
		"proxies":             `let p = {}; for (let i = 0; i < 2e6; i++) p = new Proxy(p, Math); p.a`,
		"proxy as prototype":  `const a = {}, p = new Proxy(a, {}); a.__proto__ = p; p.x`,
		"proxy as handler":    `const h = {}, p = new Proxy({}, h); h.__proto__ = p; p.x`,
		"endless loop":        `for (;;);`,
		"string doubling":     `for (let s = "x"; ; ) s += s`,
		"array doubling":      `for (let a = [0]; ; ) a = [...a, ...a]`,
		"object doubling":     `let o = {}; for (let i = 0; i < 99; i++) o = { a: o, b: o }; JSON.stringify(o)`,
		"deep object":         `let o = []; for (let i = 0; i < 1e6; i++) o = [o]; JSON.stringify(o, null, 9)`,
		"wide spread":         big + `[` + strings.Repeat("...many,", 2000) + `]; for (;;);`,
		"wide call":           big + `Math.max(` + strings.Repeat("...many,", 2000) + `); for (;;);`,
		"many strings":        big + `for (;;) kept.push(big + kept.length)`,
		"padding":             big + `for (;;) kept.push("".padEnd(4e6))`,
		"case":                big + `for (;;) kept.push(big.toUpperCase())`,
		"encoding":            big + `for (let s = "%" + big; ; ) kept.push(encodeURIComponent(s))`,
		"repeated JSON":       big + `for (;;) JSON.stringify(many.map(() => big))`,
		"splitting":           big + `for (;;) kept.push(big.split(""))`,
		"searching":           big + `for (;;) big.lastIndexOf("y"), big.trim()`,
		"comparing":           big + `for (const other = "x".repeat(8e6); ; ) big === other, ({})[big]`,
		"wide characters":     `const s = "é".repeat(4e6); for (;;) s.includes("", 4e6)`,
		"sorting":             big + `for (;;) many.sort(), many.indexOf(0), many.slice(1)`,
		"holes":               `for (;;) [][1e9] = 1`,
		"backtracking":        `for (;;) /(a+)+$/.test("a".repeat(99) + "!")`,
		"slow matches":        `for (;;) /(a+)+$/.test("a".repeat(17) + "!")`,
		"many patterns":       `for (let i = 0; ; i++) new RegExp("[a-z]".repeat(19000) + i).test("")`,
		"captures":            big + `for (;;) big.replace(new RegExp("()".repeat(900), "g"), "")`,
		"nested pattern":      `for (const open of ["(", "[a-", "(?="]) new RegExp(open.repeat(1e6)).test(""); throw 1`,
		"deep JSON":           `JSON.parse("[".repeat(4e6) + "]".repeat(4e6))`,
		"endless generator":   `for (;;) [...(function* () { for (;;) yield 1 })()]`,
		"endless timers":      `await new Promise(() => { (function f() { setTimeout(f), setTimeout(f) })() })`,
		"endless promises":    `await (function f() { return Promise.resolve().then(f) })()`,
		"waiting tasks":       `const f = async n => n ? [0].map(() => g(n)) : 0, g = n => n ? g(n - 1) : 0; for (;;) (async () => { g(3000); await new Promise(() => {}) })()`,
		"compiling":           `(function f() { new Function("f", "f()")(f) })()`,
	} {
		// These take seconds whatever the budget.
		if !*full && (name == "wide characters" || name == "slow matches") {
			continue
		}
		capped(t, name, func(t *testing.T) {
			app := files{"index.js": "(async () => {" + code + "})()"}
			if *full {
				read(t, app, "node", "index.js")
				return
			}
			memoryCap.Store(500 << 20)
			runBriefly(t, app, eval.MaxSteps/10)
		})
	}
}

// capped runs a subtest in a process of its own, since neither an overflow of
// the stack nor a lack of memory can be recovered from.
func capped(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		if os.Getenv(inChild) != "" {
			memoryCap.Store(2 << 30)
			go watchMemory()
			test(t)
			return
		}
		if testing.Short() {
			t.Skip("takes seconds")
		}
		t.Parallel()
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern, "-test.timeout", "2m", fmt.Sprint("-full=", *full))
		child.Env = append(os.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%.2000s", err, out)
		}
	})
}

func watchMemory() {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		if metrics.Read(sample); sample[0].Value.Uint64() > memoryCap.Load() {
			panic(fmt.Sprintf("the reader needs more than %d MiB", memoryCap.Load()>>20))
		}
	}
}

func TestMisusedBuiltins(t *testing.T) {
	owners := "Object Array String Number Math JSON Symbol Promise Reflect globalThis"
	for _, class := range strings.Fields("Object Array String Number Function RegExp Map Set Promise Error") {
		owners += " " + class + ".prototype"
	}
	for _, owner := range strings.Fields(owners) {
		t.Run(owner, func(t *testing.T) {
			runBriefly(t, files{"index.js": `
				const odd = [() => {}, () => -1, () => NaN, () => "é😀", () => [1], () => ({}), () => /a/y, () => Symbol(), () => isNaN, Date.now];
				for (const name of Object.getOwnPropertyNames(` + owner + `)) for (const a of odd) for (const b of odd) {
					try { ` + owner + `[name].call(a(), b(), a()) } catch {}
					try { new ` + owner + `[name](a(), b()) } catch {}
				}`}, eval.MaxSteps/10)
		})
	}
}
