package eval

import (
	"maps"
	"slices"
)

const (
	maxUnindexed = 8
	inlineFlags  = 64
	otherKey     = "\x00other" // the name of a slot whose key is no string
)

// A table is an ordered map. Nearly all are tiny and keyed by strings, and their
// size decides how fast a program is read, so the rest is kept apart.
type table struct {
	slots  []slot
	hidden uint64 // a bit for each of the first slots
	rare   *rare
}

type slot struct {
	name  string
	value Value
}

type rare struct {
	names  map[string]int32
	others map[Value]int32
	keys   map[int]Value // the inverse of others
	hidden map[int]bool
	open   []openEntry
}

func (t *table) more() *rare {
	if t.rare == nil {
		t.rare = &rare{}
	}
	return t.rare
}

func (t *table) open() []openEntry {
	if t.rare == nil {
		return nil
	}
	return t.rare.open
}

func (t *table) key(i int) Value {
	if t.slots[i].name == otherKey && t.rare != nil {
		if key, ok := t.rare.keys[i]; ok {
			return key
		}
	}
	return t.slots[i].name
}

func (t *table) findName(name string) int {
	if len(t.slots) > maxUnindexed {
		if i, ok := t.rare.names[name]; ok {
			return int(i)
		}
		return -1
	}
	for i := range t.slots {
		if t.slots[i].name == name {
			return i
		}
	}
	return -1
}

func (t *table) find(key Value) int {
	if name, ok := key.(string); ok {
		return t.findName(name)
	}
	if t.rare != nil {
		if i, ok := t.rare.others[key]; ok {
			return int(i)
		}
	}
	return -1
}

func (t *table) addName(name string, value Value) int {
	i := len(t.slots)
	if t.slots == nil {
		t.Reserve(2)
	}
	t.slots = append(t.slots, slot{name, value})
	if i == maxUnindexed {
		t.more().names = make(map[string]int32, cap(t.slots))
		for j, s := range t.slots {
			t.rare.names[s.name] = int32(j)
		}
	} else if i > maxUnindexed {
		t.rare.names[name] = int32(i)
	}
	return i
}

// ensure returns the index of key, which it adds as Missing if need be.
func (t *table) ensure(key Value) int {
	if i := t.find(key); i >= 0 {
		return i
	}
	if name, ok := key.(string); ok {
		return t.addName(name, Missing)
	}
	i := t.addName(otherKey, Missing)
	if t.more().others == nil {
		t.rare.others, t.rare.keys = map[Value]int32{}, map[int]Value{}
	}
	t.rare.others[key], t.rare.keys[i] = int32(i), key
	return i
}

// forget leaves a slot that no key leads to.
func (t *table) forget(i int) {
	if t.rare != nil {
		delete(t.rare.names, t.slots[i].name)
		delete(t.rare.others, t.key(i))
	}
	t.slots[i].name = otherKey
}

// clone copies the table of a scope, which has only names.
func (t *table) clone() table {
	c := table{slots: slices.Clone(t.slots)}
	if t.rare != nil {
		c.rare = &rare{names: maps.Clone(t.rare.names)}
	}
	return c
}

// Reserve makes room for n more entries.
func (t *table) Reserve(n int) { t.slots = slices.Grow(t.slots, n) }

// Put stores a value on every path. It is for filling a new object.
func (t *table) Put(key, value Value) {
	i := t.ensure(key)
	t.slots[i].value = value
}

// Hide sets whether [Machine.Entries] marks the key as hidden.
func (t *table) Hide(key Value, hidden bool) {
	switch i := t.ensure(key); {
	case t.isHidden(i) == hidden:
	case i < inlineFlags:
		t.hidden ^= 1 << i
	case t.more().hidden == nil:
		t.rare.hidden = map[int]bool{i: hidden}
	default:
		t.rare.hidden[i] = hidden
	}
}

func (t *table) isHidden(i int) bool {
	if i < inlineFlags {
		return t.hidden&(1<<i) != 0
	}
	return t.rare.hidden[i]
}

// Hidden reports whether the key is hidden.
func (t *table) Hidden(key Value) bool {
	i := t.find(key)
	return i >= 0 && t.isHidden(i)
}

// Len returns how many keys were ever added.
func (t *table) Len() int { return len(t.slots) }

// IsOpen reports whether something was stored under an unknown key.
func (t *table) IsOpen() bool { return len(t.open()) > 0 }

// Stored returns what is under a name, without regard to the running paths.
func (t *table) Stored(name string) Value {
	if i := t.findName(name); i >= 0 {
		return t.slots[i].value
	}
	return Missing
}
