package guard

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/lazy"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// judge holds a served definition against the exposed ones of its name.
func (p *policy) judge(fields map[string]any, revision string, secrets *secret.Masker) verdict {
	name, _ := fields["name"].(string)
	reason := errChanged
	// An earlier static scheme knew fewer of the served fields.
	readLess := p.Reading.Kind == roster.Static && p.Reading.Scheme != roster.StaticScheme
	// An approved text has ${NAME} where the server repeats what it was given.
	for _, masker := range []*secret.Masker{nil, secrets} {
		fields, _ := masker.Data(fields).(map[string]any)
		served, err := roster.ServedTool(fields)
		if err != nil {
			break
		}
		for _, tool := range p.tools[name] {
			approved := tool.Definition
			switch {
			case !tool.Exposed:
			case served.Fingerprint == tool.Fingerprint,
				approved.InputSchema != nil && revision != p.Reading.ProtocolVersion && isAbridged(&served, approved),
				approved.InputSchema == nil && isDeclared(&served, approved) && textsOf(approved).cover("", fields):
				return verdict{tool: tool}
			case (len(approved.Unread) > 0 || readLess) && isDeclared(&served, approved):
				reason = errUnread
			}
		}
	}
	return verdict{err: reason}
}

// isAbridged reports whether served is approved less some of the fields that
// earlier revisions lack, which servers leave out for the clients of those.
func isAbridged(served, approved *roster.Tool) bool {
	was, is := approved.Served(), served.Served()
	for _, key := range []string{"title", "annotations", "outputSchema", "_meta", "icons", "execution"} {
		if _, sent := is[key]; !sent {
			delete(was, key)
		}
	}
	return reflect.DeepEqual(was, is)
}

// isDeclared reports whether served agrees with a static reading in all that both
// can know.
func isDeclared(served, declared *roster.Tool) bool {
	of := func(reading roster.Reading, tool *roster.Tool) *roster.Roster {
		r := roster.New(reading)
		r.Status, r.Tools = roster.Complete, []roster.Tool{*tool}
		return r
	}
	return !roster.Diff(of(roster.Static, declared), of(roster.Live, served)).Differs()
}

// texts are the strings and keys of a declared definition.
//
// An SDK generates the served schema from the declared one, so the two differ.
// But what it adds is its own fixed wording, or is derived from a declared name.
type texts struct{ exact, folded map[string]bool }

func textsOf(declared *roster.Tool) texts {
	t := texts{map[string]bool{}, map[string]bool{}}
	var add func(value any)
	add = func(value any) {
		switch value := value.(type) {
		case string:
			t.exact[value], t.folded[fold(value)] = true, true
		case []any:
			for _, item := range value {
				add(item)
			}
		case map[string]any:
			for key, item := range value {
				add(key)
				add(item)
			}
		}
	}
	add(declared.Served())
	for _, name := range declared.Parameters {
		add(name)
	}
	return t
}

// cover reports whether a served value, which stands under key, holds no text
// but the declared ones and those that SDKs generate.
func (t texts) cover(key string, value any) bool {
	switch value := value.(type) {
	case string:
		return t.has(value) || t.generate(key, value)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !t.cover(key, item) })
	case map[string]any:
		for key, item := range value {
			if !t.has(key) || !t.cover(key, item) {
				return false
			}
		}
	}
	return true
}

func (t texts) has(text string) bool {
	return text == "" || t.exact[text] || sdkWords()[text] || counter().MatchString(text)
}

// generate reports whether an SDK derives text from the declared texts.
func (t texts) generate(key, text string) bool {
	switch key {
	case "$schema":
		return dialect().MatchString(text)
	case "$ref":
		return !slices.ContainsFunc(strings.Split(text, "/"), func(step string) bool { return !t.has(step) })
	case "title": // pydantic writes "Max Length" for max_length, and "fetchArguments" for fetch
		name := fold(text)
		return plainWords().MatchString(text) && slices.ContainsFunc([]string{"", "arguments", "output", "dictoutput"}, func(suffix string) bool {
			stem, found := strings.CutSuffix(name, suffix)
			return found && (t.folded[stem] || sdkWords()[stem])
		})
	case "pattern": // zod writes one for a format such as a date, or for a prefix
		const mostLetters, longest = 16, 1000
		letters := 0
		for word := range strings.FieldsFuncSeq(patternSyntax().ReplaceAllString(text, " "), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if !t.folded[fold(word)] {
				letters += len(word)
			}
		}
		return letters <= mostLetters && len(text) <= longest && isASCII(text)
	}
	return false
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

var (
	dialect    = lazy.Regexp(`^https?://json-schema\.org/(draft-0\d|draft/20\d\d-\d\d)/schema#?$`)
	plainWords = lazy.Regexp(`^[\w -]{1,200}$`)
	// counter matches an index in a reference, and zod's name for a shared schema.
	counter = lazy.Regexp(`^(__schema)?\d{1,4}$`)
	// patternSyntax matches the letters of a regular expression that spell nothing.
	patternSyntax = lazy.Regexp(`\\p\{(Extended_Pictographic|Emoji_Component)\}|\\[dDwWsSb]|[aA]-[fFzZ]|[A-HJ-NP-Z]-[A-Z]|f{4,}|\[89abAB\]`)
)

// sdkWords are the protocol's fields, JSON Schema's keywords, types and formats,
// and what FastMCP adds to every tool.
var sdkWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		name title description inputSchema outputSchema annotations _meta icons execution taskSupport forbidden optional

		# $schema $ref $defs definitions type enum const default format pattern properties required additionalProperties
		propertyNames patternProperties minProperties maxProperties items prefixItems additionalItems minItems maxItems
		uniqueItems minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf anyOf oneOf allOf not
		discriminator propertyName mapping contentEncoding contentMediaType readOnly writeOnly deprecated nullable examples

		object array string number integer boolean null
		date-time date time duration email uri uri-reference uuid uuid4 ipv4 ipv6 hostname regex binary base64 base64url
		path file-path directory-path password int64 unix-time starts_with ends_with includes

		fastmcp _fastmcp tags x-fastmcp-wrap-result result`) {
		words[word] = true
	}
	return words
})
