package readme

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
)

// The words of headings.
var (
	// elsewhere head sections about other versions, other programs, or work on
	// the server.
	elsewhere = prose.NewSet(`changelog changes change history release releases new news recent updates
		roadmap planned future upcoming todo coming soon migration migrating upgrade upgrading breaking
		deprecated deprecation removed legacy renamed comparison compare compared vs versus alternatives related other
		troubleshooting faq contributing contribute development developing developer developers testing tests test
		benchmark benchmarks acknowledgements acknowledgments credits license prerequisites requirements`)
	// withdrawn are those of them that do not name a category of tools.
	withdrawn = prose.NewSet("planned future upcoming todo roadmap soon deprecated removed legacy renamed changelog")
	// showcase make up the headings under which a server describes itself.
	showcase = prose.NewSet(`features feature key highlights overview about introduction summary description components
		capabilities what is it this does do you get s included inside at a glance why main and
		use using choose should i mcp server the`)
	// toolWords make up a heading that stands over all of a server's tools.
	toolWords = prose.NewSet(`tools tool mcp available supported provided exposed included implemented all the
		list of reference catalog catalogue overview inventory summary server api and features capabilities
		resources prompts total full complete our s usage documentation descriptions details functions categories
		registered offered defined declared bundled built in current currently existing active by category`)
	// general make up the headings that the one over all tools may stand under.
	general = prose.NewSet(`features capabilities components overview about usage use using how to api reference documentation
		getting started mcp server the and available tools tool functionality what it does s included core details guide`)
	// featureWords make up the headings under which tools may be listed by another name.
	featureWords = prose.NewSet("features key mcp capabilities api reference available supported functions operations commands")
	// variants head sections about one way to run the server.
	variants = prose.NewSet(`mode modes profile profiles preset presets toolset toolsets optional example examples
		filtering filter limiting disabling remote hosted`)
	// aboutTools head sections that have "tools" in their title and list none.
	aboutTools = prose.NewSet(howToWords + ` disable disabled enable filter select selection
		configure configuration config settings options add create building build custom dev debugging required
		external client clients compatible ide permissions names response responses output call calls calling limit limits
		install installing installation setup parameters arguments errors schema aliases`)
	// howTo are those of them that do not name a category of tools.
	howTo = prose.NewSet(howToWords)
	// selective headings offer some of the tools.
	selective = prose.NewSet("key main core some popular common example examples sample selected highlights highlighted featured notable top essential")
)

const howToWords = `disabling enabling filtering selecting configuring adding creating writing customizing how
	restricting overriding annotations naming namespacing prefix toolsets groups unavailable`

// The words of labels and columns.
var (
	parameterWords = prose.NewSet("parameters parameter params arguments args inputs input returns")
	// notTools end the labels of the other lists that sit among tools.
	notTools = prose.NewSet("resources prompts templates output outputs example examples usage")
	// perhapsNotTools end such labels, and those of categories too.
	perhapsNotTools = prose.NewSet(`options environment variables toolsets types values fields response errors
		required optional workflow workflows`)
	otherColumns = prose.NewSet(`parameter parameters param argument arguments arg variable variables env setting settings option options
		flag flags field fields property key header resource uri prompt prompts toolset toolsets group value type role scope mode profile
		action actions old before legacy deprecated client script`)
	nameColumns = prose.NewSet("tool tools name names mcp function command id available key example examples included")
	// settingColumns give away a table of settings or parameters.
	settingColumns = prose.NewSet("default type required value")
)

// actions are the verbs in the names of tools.
var actions = prose.NewSet("get list create update delete search find read write add remove run execute describe fetch query send generate")

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	versionPattern = lazy(`(?i)^\W*(version |v)?\d+\.\d+\.\d|\bv\d+\.\d|\bversion \d|\bunreleased\b`)
	// headingCount matches "Tools (12)" and "Tools (70+ total)".
	headingCount = lazy(`(?i)\btools\s*(?:\(|[:—–-])\s*(\d{1,5})(\+?)(?: total| available)?\)?\s*$`)

	morePattern = lazy(`(?i)(\band|\bplus|\+) ?(many |much |\d+\+? )?(more|others)\b\W*($|tools)|` +
		`\b(see|for|read|check|refer|in|at)\b[^.]{0,80}\b(full|complete|entire|exhaustive) (\w+ ){0,2}(list|catalog|catalogue|reference|inventory)|` +
		`\b(full|complete) (\w+ ){0,2}(list|catalog|catalogue|reference|inventory)\b[^.]{0,40}(\b(see|in|at)\b|: *\w)|` +
		`\b(some|a few|a selection|a subset|a sample|examples) of (the|its|our)\b[^.]{0,30}tools|\b(some|a few) (\w+ )?tools\b[^.]{0,20}:|` +
		`\b(partial|non-exhaustive|not exhaustive)\b[^.]{0,10}list|` +
		`\b(tools\b[^.]{0,40}(including|such as)|(key|main|popular|example) tools)[^.]{0,12}:\s*$|^\W*(\.\.\.|…|etc\b)`)
	leadInPattern = lazy(`(?i)\b(provides|exposes|offers|implements|registers|available|following)\b[^.]{0,40}\btools?\b[^.]{0,60}:\s*$|` +
		`^\W*(available |mcp )*tools\W*$`)
)

// isElsewhere reports whether a section is not about the server as it is. Among
// the tools, "Release tools" and "Testing" are categories like any other.
func isElsewhere(title string, amongTools bool) bool {
	if amongTools {
		return withdrawn.In(title)
	}
	// In a heading that is a sentence, one word says little.
	const longestLabel = 6
	return elsewhere.In(title) && len(prose.Words(title)) <= longestLabel || withdrawn.In(title) || versionPattern().MatchString(title)
}

func namesTools(title string) bool {
	words := prose.Words(title)
	return slices.Contains(words, "tools") || slices.Contains(words, "tool")
}

// isOverAllTools reports whether a heading names tools, and no kind of them.
// "Acme tools" are all that a page called Acme has.
func isOverAllTools(heading, pageTitle string) bool {
	return namesTools(heading) && toolWords.Covers(withoutTitle(heading, pageTitle))
}

func withoutTitle(heading, pageTitle string) string {
	const longestTitle = 200
	ofPage := prose.Words(pageTitle[:min(len(pageTitle), longestTitle)])
	return strings.Join(slices.DeleteFunc(prose.Words(heading), func(word string) bool { return slices.Contains(ofPage, word) }), " ")
}

// isOtherList reports whether a label is that of parameters, prompts and the
// like. "Resource management" and "Email templates" are categories of tools.
func isOtherList(label string) bool {
	words := prose.Words(label)
	if len(words) == 0 || slices.Contains(words, "tools") {
		return false
	}
	rest := strings.Join(words[:len(words)-1], " ")
	return notTools[words[len(words)-1]] && toolWords.Covers(rest) || words[0] == "example" ||
		len(words) < 6 && parameterWords.In(label) && !slices.Contains(words, "management")
}

// mayBeOtherList reports whether a label, such as "Custom fields", would suit
// tools and other things alike.
func mayBeOtherList(label string) bool {
	words := prose.Words(label)
	return len(words) > 0 && !slices.Contains(words, "tools") && (notTools[words[len(words)-1]] || perhapsNotTools[words[len(words)-1]])
}

// admitsMore reports whether the text says that a list is partial.
func admitsMore(text string) bool {
	return morePattern().MatchString(text)
}

func lastSentence(text string) string {
	return text[strings.LastIndex(text, ". ")+1:]
}

// announcesTools reports whether the text leads in to a list of tools.
func announcesTools(text string) bool {
	text = lastSentence(text)
	return namesTools(text) && leadInPattern().MatchString(text) && !leadsElsewhere(text)
}

var otherSubjects = prose.NewSet(`groups toolsets variable variables parameters arguments fields options values modes presets
	prefix prefixed flags settings returns response scopes permissions disabled`)

// leadsElsewhere reports whether the text leads in to a list of something else.
// A short label may be any category.
func leadsElsewhere(text string) bool {
	const longestLabel = 5
	text = lastSentence(text)
	return strings.HasSuffix(text, ":") && (otherSubjects.In(text) || len(prose.Words(text)) > longestLabel && !namesTools(text))
}
