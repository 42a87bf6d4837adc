package secret

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster"
)

const (
	// keyLength is that of the shortest entry, a password of one letter as in ":x@".
	keyLength = 3
	// shortest spares values such as "1" and "on", which match too much.
	shortest = 4
	// A text of shortestUnique bytes that is no word is not inside another by chance.
	shortestUnique = 8
	// longestSpelled bounds the work for a large file, whose parts are still masked.
	longestSpelled = 16 << 10
)

// A reach says where a text is masked. Each includes those before it.
type reach int

const (
	inLogs reach = iota
	inDefinitions
	inNames
)

type entry struct {
	mask  string
	reach reach
	// word is set for a text that is masked only between other words.
	word bool
}

// A Masker replaces values by their names, as in ${API_KEY}. It also knows their
// parts, and their spellings in JSON and URLs. The nil Masker masks nothing, and
// all are safe for concurrent use.
//
// The likelier a value is to stand in a text by chance, the fewer texts it is
// masked in, so that a dummy such as "test" changes no answer.
type Masker struct {
	entries map[string]entry
	// lengths holds those of the entries that start alike, in rising order.
	lengths map[string][]int
}

func newMasker() *Masker { return &Masker{entries: map[string]entry{}, lengths: map[string][]int{}} }

// NewMasker returns a masker of all the values. Of two alike, the earlier names both.
func NewMasker(lists ...[]Value) *Masker {
	m := newMasker()
	values := slices.Concat(lists...)
	for _, v := range values {
		m.add(v.mask(), strings.TrimSpace(v.Text), v.Known || IsName(v.Name) && !pathStart().MatchString(v.Text), true)
	}
	for _, v := range values {
		parts(v.Name, v.Text, func(text string, known bool) { m.add(v.mask(), text, known, false) })
	}
	if len(m.entries) == 0 {
		return nil
	}
	return m
}

func (v Value) mask() string {
	if v.Name == "" {
		return Redacted
	}
	return "${" + v.Name + "}"
}

// add enters a whole value or a part of one. known says that it is surely secret.
func (m *Masker) add(mask, text string, known, whole bool) {
	if isSwitch(text) {
		return
	}
	plain := isPlain(text)
	if known && (plain || len(text) < shortest) {
		m.put(":"+text+"@", entry{mask: ":" + mask + "@", reach: inDefinitions})
	}
	e := entry{mask: mask, word: plain || len(text) < shortestUnique}
	switch {
	case len(text) < shortest:
		return
	case !plain && known && !e.word:
		e.reach = inNames
	case !plain && (whole || known || !e.word && !strings.ContainsAny(text, " \t")),
		known && (len(text) >= 6 || strings.ContainsAny(text, "0123456789")),
		whole && len(text) > 12:
		e.reach = inDefinitions
	case known, whole && len(text) >= 6, len(text) > 12:
		e.reach = inLogs
	default:
		return
	}
	if len(text) > longestSpelled {
		return
	}
	for _, spelling := range spellings(text) {
		m.put(spelling, e)
	}
}

func (m *Masker) put(text string, e entry) {
	if old, ok := m.entries[text]; ok {
		e = entry{old.mask, max(old.reach, e.reach), old.word && e.word}
	}
	m.entries[text] = e
	start := text[:keyLength]
	if at, found := slices.BinarySearch(m.lengths[start], len(text)); !found {
		m.lengths[start] = slices.Insert(m.lengths[start], at, len(text))
	}
}

// Text masks a log, an error, a gap or any other message. Cut a text only after
// masking it, so that no part of a secret escapes.
func (m *Masker) Text(text string) string { return m.replace(text, inLogs, nil) }

// Definition masks a description or another text that a fingerprint covers.
func (m *Masker) Definition(text string) string { return m.replace(text, inDefinitions, nil) }

// Name masks the name of a tool or a parameter, which only a sure secret changes.
func (m *Masker) Name(name string) string { return m.replace(name, inNames, nil) }

// Data returns a copy of decoded JSON, with its keys masked as names and its
// strings and numbers as definitions. A masked number becomes a string.
func (m *Masker) Data(data any) any {
	if m == nil {
		return data
	}
	return m.data(data, nil)
}

func (m *Masker) data(data any, met func(string)) any {
	switch data := data.(type) {
	case string:
		return m.replace(data, inDefinitions, met)
	case float64:
		digits := strconv.FormatFloat(data, 'f', -1, 64)
		if masked := m.replace(digits, inDefinitions, met); masked != digits {
			return masked
		}
	case []any:
		masked := slices.Clone(data)
		for i, item := range data {
			masked[i] = m.data(item, met)
		}
		return masked
	case map[string]any:
		if data == nil {
			return data
		}
		masked := make(map[string]any, len(data))
		for key, item := range data {
			masked[m.replace(key, inNames, met)] = m.data(item, met)
		}
		// These must go on naming the properties.
		if required, ok := data["required"].([]any); ok {
			for i, item := range required {
				if name, ok := item.(string); ok {
					masked["required"].([]any)[i] = m.Name(name)
				}
			}
		}
		return masked
	}
	return data
}

// Sparing returns a masker that leaves definitions alone where they hold a text
// that is public, such as one that the image itself holds. It asks public about
// the texts that [Masker.Data] would mask in data, if there are any.
func (m *Masker) Sparing(data any, public func(texts []string) []string) *Masker {
	if m == nil {
		return nil
	}
	met := map[string]bool{}
	var texts []string
	m.data(data, func(text string) {
		if !met[text] {
			met[text], texts = true, append(texts, text)
		}
	})
	if len(texts) == 0 {
		return m
	}
	spared := &Masker{entries: maps.Clone(m.entries), lengths: m.lengths}
	for _, text := range public(texts) {
		e := spared.entries[text]
		e.reach = inLogs
		spared.entries[text] = e
	}
	return spared
}

// replace masks the longest entry at each position, and tells met of it.
func (m *Masker) replace(text string, where reach, met func(string)) string {
	if m == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for i := 0; i+keyLength <= len(text); i++ {
		for _, n := range slices.Backward(m.lengths[text[i:i+keyLength]]) {
			if i+n > len(text) {
				continue
			}
			e, ok := m.entries[text[i:i+n]]
			if !ok || e.reach < where || e.word && (joined(text, i) || joined(text, i+n)) {
				continue
			}
			if met != nil {
				met(text[i : i+n])
			}
			out.WriteString(text[done:i])
			out.WriteString(e.mask)
			done = i + n
			i = done - 1
			break
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// joined reports whether text[i-1] and text[i] are in one word.
func joined(text string, i int) bool {
	return i > 0 && i < len(text) && isWordByte(text[i-1]) && isWordByte(text[i])
}

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}

// Err returns err with its message and its hint masked. The result wraps err.
func (m *Masker) Err(err error) error {
	if err == nil || m == nil {
		return err
	}
	return &maskedError{err: err, message: m.Text(err.Error()), hint: m.Text(roster.Hint(err))}
}

type maskedError struct {
	err           error
	message, hint string
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Hint() string  { return e.hint }
func (e *maskedError) Unwrap() error { return e.err }
