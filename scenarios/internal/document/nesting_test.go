package document

import (
	"strings"
	"testing"
)

func TestDeepNestingIsRefusedAndTextIsNotNesting(t *testing.T) {
	many := func(s string) string { return strings.Repeat(s, 1000) }
	for _, deep := range []string{"a = " + many("{a=") + "1" + many("}"), "a = " + many("[") + many("]"), many("a.") + "a = 1", "[" + many(`"a".`) + "a]"} {
		if _, err := Parse([]byte(deep)); err == nil || !strings.Contains(err.Error(), "64 deep") {
			t.Errorf("%.20s gives %v", deep, err)
		}
	}
	for _, flat := range []string{"# " + many("[."), `a = "\"` + many("{.") + `"`, "a = '''\n" + many("[.") + "'''", "a = [" + many("[1.5], ") + "]"} {
		if _, err := Parse([]byte(flat)); err != nil {
			t.Errorf("%.20s gives %v", flat, err)
		}
	}
}
