package document

import "regexp"

// maxNesting is checked before parsing, which takes time and memory in the square of the depth.
const maxNesting = 64

var stringsAndComments = regexp.MustCompile(`(?s)""".*?"{3,}|'''.*?'{3,}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*`)

// nestsTooDeeply looks at the brackets that are open at once, and at the dots of one key.
func nestsTooDeeply(text []byte) bool {
	open, dots := 0, 0
	for _, c := range stringsAndComments.ReplaceAll(text, nil) {
		switch c {
		case '[', '{':
			open++
		case ']', '}':
			open = max(open-1, 0)
		case '.':
			dots++
		case '=', ',', '\n':
			dots = 0
		}
		if max(open, dots) > maxNesting {
			return true
		}
	}
	return false
}
