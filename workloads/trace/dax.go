package trace

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// readDAX reads Pegasus's abstract workflow in XML.
func readDAX(s shard) (jobs []job) {
	type reference struct {
		ID string `xml:"ref,attr"`
	}
	var dax struct {
		Jobs []struct {
			ID      string   `xml:"id,attr"`
			Runtime *float64 `xml:"runtime,attr"`
			Uses    []struct {
				File string  `xml:"file,attr"`
				Name string  `xml:"name,attr"` // from version 3 on
				Link string  `xml:"link,attr"`
				Size float64 `xml:"size,attr"`
			} `xml:"uses"`
		} `xml:"job"`
		Children []struct {
			reference
			Parents []reference `xml:"parent"`
		} `xml:"child"`
	}
	decoder := xml.NewDecoder(strings.NewReader(s.Rest()))
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil || strings.HasPrefix(strings.ToLower(label), "utf-16") { // its byte-order mark has been acted on
			return r, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	if err := decoder.Decode(&dax); err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
		}
		s.Line, _ = decoder.InputPos()
		if number, ok := errors.AsType[*strconv.NumError](err); ok {
			s.Fail("%.40q is not a number; write it with a decimal point, like 12.5", number.Num)
		}
		s.Fail("not a valid DAX: %v; mend it, or fetch the file again if it is cut short", err)
		return nil
	}
	index := map[string]int{}
	for i, in := range dax.Jobs {
		if in.Runtime == nil {
			s.FailFile("job %q has no runtime; give it one, in seconds", in.ID)
			return nil
		}
		j := job{name: in.ID, length: *in.Runtime, outputs: map[string]float64{}}
		for _, use := range in.Uses {
			file, link := cmp.Or(use.File, use.Name), strings.ToLower(use.Link)
			if link == "input" || link == "inout" {
				j.inputs = append(j.inputs, file)
			}
			if link == "output" || link == "inout" {
				j.outputs[file] = use.Size
			}
		}
		jobs, index[in.ID] = append(jobs, j), i
	}
	for _, child := range dax.Children {
		i, known := index[child.ID]
		if !known {
			s.FailFile("child %q is not a job; add it, or remove its dependencies", child.ID)
			return nil
		}
		for _, parent := range child.Parents {
			jobs[i].parents = append(jobs[i].parents, parent.ID)
		}
	}
	return jobs
}
