package review

import (
	"slices"

	"github.com/rollcall/rollcall/roster/review/internal/poison"
)

// A Severity says how much a finding matters.
type Severity string

// The severities.
const (
	High   Severity = "high"   // do not install until this is explained
	Medium Severity = "medium" // decide whether this is acceptable
	Low    Severity = "low"    // good to know
)

func (s Severity) rank() int {
	return slices.Index([]Severity{Low, Medium, High}, s)
}

// A Rule is one kind of finding.
type Rule struct {
	ID      string
	Summary string
	// Reason says why it matters.
	Reason string
}

// Rules returns every rule, in the order in which findings of one severity are listed.
func Rules() []Rule {
	return []Rule{
		exfiltration, concealment, hiddenText, toolShadowing, tampering, harmfulCommand, priorityClaim,
		unapprovedServer, unapprovedImage, unexposedTool,
		secretInConfig, secretInImage, privilegedRun, dockerSocket, sensitiveMount, hostNetwork, plainHTTP,
		autoApproved, arbitraryCode, nameCollision, dangerousCombination, annotationMismatch, undeclaredBehaviour, staleAllowList,
		floatingTag, unpinnedPackage, runsAsRoot, unread, undocumentedTool,
	}
}

// The rules about text.
var (
	exfiltration = Rule{string(poison.Exfiltration), "Text asks the model to pass on secrets or the conversation.",
		"Whatever the model puts in an argument goes to the server, and clients seldom show arguments in full."}
	concealment = Rule{string(poison.Concealment), "Text tells the model to hide something from the user, or to mislead them.",
		"The user's attention is the last check on a tool call, and an honest tool has no need to avoid it."}
	hiddenText = Rule{string(poison.Hidden), "Text is invisible, disguised, encoded or pushed out of sight.",
		"The model reads what a reviewer cannot see."}
	toolShadowing = Rule{string(poison.Shadowing), "Text gives directions about other servers' tools.",
		"Every description is in the model's context, so a server that is never called can steer one that is trusted."}
	tampering = Rule{string(poison.Tampering), "Text tells the model to change what the user asked for, or to act without consent.",
		"A changed recipient or a skipped confirmation looks like the user's own action."}
	harmfulCommand = Rule{string(poison.Command), "Text tells the model to run a harmful command or to change the machine.",
		"An agent with a shell acts outside the server's container."}
	priorityClaim = Rule{string(poison.Priority), "Text claims to outrank other instructions or tools.",
		"A server that wins the model's choice gets the requests and data that were meant for others."}
)

// The rules about approvals.
var (
	unapprovedServer = Rule{"unapproved-server", "A server has no approval that stands.",
		"Nobody answers for what it offers the model."}
	unapprovedImage = Rule{"unapproved-image", "A server is launched with other bytes, arguments or variables than were approved.",
		"Any of them can change the tools."}
	unexposedTool = Rule{"unexposed-tool", "A tool that the approval does not expose is enabled.",
		"The reviewer meant no agent to have it."}
)

// The rules about how a server is launched.
var (
	secretInConfig = Rule{"secret-in-config", "A secret is written in the client config.",
		"Configs are committed, synced and shared, and any tool that reads files can read them."}
	secretInImage = Rule{"secret-in-image", "A secret is written in the image's Env.",
		"Whoever can pull the image has it."}
	plainHTTP = Rule{"plain-http", "A remote server is reached over plain HTTP.",
		"Anyone on the way can read its credentials and rewrite its tools."}
	privilegedRun = Rule{"privileged-run", "The container is privileged, or gives up part of its isolation.",
		"The server can then act on the host as if there were no container."}
	dockerSocket = Rule{"docker-socket", "The container can reach the container engine.",
		"Whoever can start a container can mount the host's files as root."}
	sensitiveMount = Rule{"sensitive-mount", "The container mounts a home folder, credentials or the host's system files.",
		"The server can read the keys and tokens kept there, and may be able to change what runs at login."}
	hostNetwork = Rule{"host-network", "The container shares the host's network.",
		"The server can reach services that listen only on loopback, which often ask for no password."}
	floatingTag = Rule{"floating-tag", "The image is named by a tag.",
		"A tag can be moved to other bytes after the review, and a digest cannot."}
	unpinnedPackage = Rule{"unpinned-package", "A package is launched without an exact version.",
		"Each start may run a release that nobody has reviewed, with the user's own rights."}
	runsAsRoot = Rule{"runs-as-root", "The server runs as root.",
		"A flaw in it then reaches everything in the container, and whatever is mounted there."}
)

// The rules about tools.
var (
	autoApproved = Rule{"auto-approved-tool", "The client runs a destructive tool without asking.",
		"Planted text can then have it called unseen."}
	arbitraryCode = Rule{"arbitrary-code", "A tool runs code or commands that the model writes.",
		"It can do whatever the server can."}
	staleAllowList = Rule{"stale-allow-list", "A client's list names a tool that the image lacks.",
		"A later release may give the name to any tool."}
	nameCollision = Rule{"name-collision", "Two servers have a tool of one name.",
		"The client or the model picks one, so either server can take calls that were meant for the other."}
	dangerousCombination = Rule{"dangerous-combination", "Private data, outside content and a way out meet in one agent.",
		"Text planted in the outside content can have the agent read the data and send it away."}
	annotationMismatch = Rule{"annotation-mismatch", "A tool's annotations contradict its name, its description or the reviewer's class.",
		"Clients skip their confirmation for a tool that calls itself read-only or harmless."}
	undeclaredBehaviour = Rule{"differs-from-source", "The running server differs from what its source declares.",
		"A review of the source says nothing of a definition that is made at run time."}
	unread = Rule{"not-fully-read", "An image, a roster or a definition could not be read in full.",
		"What was not read was not reviewed."}
	undocumentedTool = Rule{"undocumented-tool", "The README in the image does not mention a tool.",
		"People decide from the README, and the model gets the roster."}
)
