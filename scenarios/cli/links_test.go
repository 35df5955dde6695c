package cli

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// prose gives a page of the manual without its blocks of code.
func prose(t *testing.T, name string) string {
	_, text := page(t, name)
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, "")
}

// anchors gives the names by which GitHub lets a link point to the headings of a text.
func anchors(text string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	docs := os.DirFS(filepath.Join("..", "..", "docs"))
	pages, _ := fs.Glob(docs, "*.md")
	tutorials, _ := fs.Glob(docs, "tutorials/*.md")
	localLink := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, name := range slices.Concat(pages, tutorials, []string{"../README.md"}) {
		for _, link := range localLink.FindAllStringSubmatch(prose(t, name), -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := os.Stat(filepath.Join("..", "..", "docs", target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link[1])
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, target)
			}
		}
	}
}
