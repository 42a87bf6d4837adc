package prose

import (
	"fmt"
	"strings"
	"testing"
)

func TestCounts(t *testing.T) {
	for setting, tests := range map[Setting]map[string]string{
		Summary: {
			"Connects Codex to a gateway and twelve governed MCP tools.": "12",
			"12 hooks, 5 MCP tools, 4 skills":                            "5",
			"Maps with 8 tools including geocoding and search":           "8",
			"Exposes 81 read-first MCP tools for scanning":               "81",
			"Twenty-one tools for notes":                                 "21",
			"Has forty two tools":                                        "42",
			"Offers 1,200 tools":                                         "1200",
			"Provides a single tool":                                     "1",
			"15 tools: 10 tools to read and 5 tools to write":            "15",
			"5 read tools and 3 write tools, 8 tools in total":           "8",
			"A server with 70+ tools":                                    "70+",
			"Ships at least nine tools":                                  "9+",
			"Ships 9 tools and more":                                     "9+",
			"Comes with over 40 tools":                                   ">40",
			"More than 40 tools for Jira":                                ">40",
			"Über-fast: 7 tools \xff":                                    "7",

			"Manage Route 53 tools":                          "",
			"Microsoft 365 tools for agents":                 "",
			"The best 2025 tools":                            "",
			"S3 tools and OAuth 2.1 tools":                   "",
			"About 50 tools":                                 "",
			"~50 tools":                                      "",
			"Up to 50 tools":                                 "",
			"40-50 tools":                                    "",
			"Adds 3 tools":                                   "",
			"Three new tools":                                "",
			"v1.2 has 9 tools":                               "",
			"Cuts the list from 57 to 9 tools":               "",
			"Has 5 tools per service":                        "",
			"Has 5 tools when you set a key":                 "",
			"Read-only mode has 5 tools":                     "",
			"Has 5 tools for notes and 3 tools for sharing":  "",
			"5 tools for notes. 3 tools for sharing.":        "",
			"Has 217 tools + a finder":                       "",
			"Works with 15 other tools":                      "",
			"One tool to rule your notes":                    "",
			"3 servers share tools":                          "",
			"A 3 tool pipeline":                              "",
			"Unlike servers that expose 200 tools, it is ok": "",
		},
		Headline: {
			"**74 tools** across all categories": "74",
			"26 Acme tools":                      "26",
			"It has 9 tools":                     "9",
			"26 browser tools":                   "",
			"Manage issues with 5 tools":         "",
		},
		Body: {
			"The server currently exposes 16 tools.":     "16",
			"Acme provides 39 imaging tools":             "39",
			"All 74 tools are available.":                "74",
			"Reach it through twelve governed MCP tools": "12",
			"This server keeps notes. It has 30+ tools.": "30+",
			"Try Cursor. It has 30 tools.":               "",
			"All three tools need a key.":                "",
			"Cursor supports 40 tools.":                  "",
			"4 tools":                                    "",
		},
		Aside: {
			"98 tools total":          "98",
			"The server has 4 tools.": "",
		},
	} {
		for text, want := range tests {
			var got []string
			for _, c := range Counts(text, setting, "Acme MCP") {
				got = append(got, fmt.Sprintf(map[Bound]string{Exactly: "%d", AtLeast: "%d+", MoreThan: ">%d"}[c.Bound], c.N))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("setting %d, %q: got %q, want %q", setting, text, got, want)
			}
		}
	}
}
