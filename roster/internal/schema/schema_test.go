package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func parse(t testing.TB, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "'", `"`)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func words(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.TrimSpace(f.Path+" "+strings.ReplaceAll(f.Reason, `"`, "'")))
	}
	return strings.Join(lines, "; ")
}

func TestInput(t *testing.T) {
	const (
		cat  = `{'type':'object','properties':{'kind':{'const':'cat'}},'required':['kind']}`
		dog  = `{'type':'object','properties':{'kind':{'const':'dog'}},'required':['kind']}`
		tree = `{'$ref':'#/$defs/%s','$defs':{'%[1]s':{'type':'object','properties':{'n':{'type':'%s'},'kids':{'type':'array','items':{'$ref':'#/$defs/%[1]s'}}}}}}`
	)
	for _, test := range [][3]string{
		{`{'properties':{'a':{}}}`, `{'properties':{'a':{'description':'x'},'b':{'type':'string'}}}`, ``},
		{`{'type':'object'}`, `{'type':'object','properties':{'b':{'type':'string'}}}`, ``},
		{`{'properties':{'a':{},'b':{}}}`, `{'properties':{'a':{},'c':{}},'required':['a','c']}`, `.a is now required; .b was removed; .c is now required`},
		{`{'properties':{'a':{}}}`, `{'properties':{'a':{}},'additionalProperties':false}`, `no longer accepts other properties`},
		{`{'additionalProperties':{'type':'number'}}`, `{'properties':{'a':{'type':'integer'}}}`, `.a no longer accepts fractions`},
		{`{'additionalProperties':{}}`, `{'additionalProperties':{},'propertyNames':{'type':'string'}}`, ``},
		{`{'enum':['a','b','c']}`, `{'enum':['c','d']}`, `no longer accepts 'a', 'b'`},
		{`{'enum':['a','b']}`, `{'anyOf':[{'const':'b'},{'type':'string','maxLength':1}]}`, ``},
		{`{'type':'string'}`, `{'type':'string','enum':['a']}`, `now accepts only 'a'`},
		{`{'type':['string','null']}`, `{'anyOf':[{'type':'null'},{'type':'string'}]}`, ``},
		{`{'type':'string','nullable':true}`, `{'type':'string'}`, `no longer accepts null`},
		{`{'items':{'anyOf':[{'type':'string'},` + cat + `]}}`, `{'items':{'type':'string'}}`, `[] no longer accepts objects`},
		{`{'type':'number','maximum':9}`, `{'type':'number','maximum':5}`, `now has maximum 5, not 9`},
		{`{'type':'number','minimum':0}`, `{'type':'number','exclusiveMinimum':0}`, `now has exclusiveMinimum 0`},
		{`{'type':'integer','exclusiveMinimum':0}`, `{'type':'integer','minimum':1,'maximum':9007199254740991}`, ``},
		{`{'multipleOf':4}`, `{'multipleOf':2}`, ``},
		{`{'pattern':'^a'}`, `{'pattern':'^[ab]'}`, `now has pattern '^[ab]', not '^a'`},
		{`{'type':'string'}`, `{'type':'string','format':'uri'}`, `now has format 'uri'`},
		{`{'type':'string'}`, `{'type':'string','startsWith':'a'}`, `now has startsWith 'a'`},
		{`{'oneOf':[` + cat + `]}`, `{'oneOf':[` + dog + `,` + cat + `]}`, ``},
		{`{'oneOf':[` + cat + `,` + dog + `]}`, `{'oneOf':[` + cat + `]}`, `no longer accepts objects with kind 'dog'`},
		{`{'type':'integer'}`, `{'oneOf':[{'type':'integer'},{'type':'number'}]}`, `changed what oneOf or not excludes`},
		{`{'properties':{'a':{},'b':{}}}`, `{'allOf':[{'properties':{'a':{}}},{'properties':{'b':{}}}]}`, ``},
		{`{'items':[{'type':'string'}],'maxItems':1}`, `{'prefixItems':[{'type':'string'}],'items':false}`, ``},
		{fmt.Sprintf(tree, "A", "integer"), fmt.Sprintf(tree, "B", "number"), ``},
		{fmt.Sprintf(tree, "A", "number"), fmt.Sprintf(tree, "A", "integer"), `.kids[].n no longer accepts fractions; .n no longer accepts fractions`},
		{`{'$ref':'#a','$defs':{'a':{'$anchor':'a'}}}`, `{'$ref':'#a','$defs':{'a':{'$anchor':'a','type':'null'}}}`, `changed what its $ref to means`},
		{`{}`, `{'$ref':'#'}`, `changed, and is too complex to compare`},
	} {
		if got := words(Input(parse(t, test[0]), parse(t, test[1]))); got != test[2] {
			t.Errorf("%s to %s:\n got %s\nwant %s", test[0], test[1], got, test[2])
		}
	}
}

func TestOutput(t *testing.T) {
	for _, test := range [][3]string{
		{`{'properties':{'a':{}},'additionalProperties':false}`, `{'properties':{'a':{},'b':{}},'required':['a','b'],'additionalProperties':false}`, ``},
		{`{'properties':{'a':{},'b':{}},'required':['a']}`, `{'properties':{'a':{}}}`, `.a may now be missing; .b was removed`},
		{`{'type':'string'}`, `{'type':['string','null']}`, `may now hold null`},
		{`{'enum':['a','b']}`, `{'enum':['a']}`, ``},
		{`{'type':'string','enum':['a']}`, `{'type':'string'}`, `is no longer limited to 'a'`},
		{`{'type':'array','maxItems':5}`, `{'type':'array','maxItems':9}`, `now has maxItems 9, not 5`},
	} {
		if got := words(Output(parse(t, test[0]), parse(t, test[1]))); got != test[2] {
			t.Errorf("%s to %s:\n got %s\nwant %s", test[0], test[1], got, test[2])
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	union := `{'anyOf':[{'minimum':1},{'maximum':2}]}`
	huge := parse(t, `{'allOf':[`+strings.Repeat(union+",", 60)+union+`]}`)
	if got := words(Input(object{}, huge)); !strings.Contains(got, "too complex") {
		t.Errorf("got %s", got)
	}
}

func TestALargeUnionMayGrow(t *testing.T) {
	union := func(count int) any {
		var options []string
		for i := range count {
			options = append(options, fmt.Sprintf(`{'type':'object','properties':{'kind':{'const':%d},'text':{'type':'string'}},'required':['kind']}`, i))
		}
		return parse(t, `{'oneOf':[`+strings.Join(options, ",")+`]}`)
	}
	if got := words(Input(union(100), union(101))); got != "" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkInput(b *testing.B) {
	for _, count := range []int{300, 3000} {
		build := func(limit float64) any {
			properties := object{}
			for i := range count {
				properties[fmt.Sprint("p", i)] = object{"anyOf": []any{object{"type": "string", "maxLength": limit}, object{"type": "null"}}}
			}
			return object{"type": "object", "properties": properties}
		}
		before, after := build(5), build(9)
		b.Run(fmt.Sprint(count, " parameters"), func(b *testing.B) {
			for b.Loop() {
				Input(before, after)
			}
		})
	}
}
