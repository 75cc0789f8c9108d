package evals

import (
	"encoding/xml"
	"io"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (s *junitSuite) add(name string, failures []string, skipped string) {
	c := junitCase{Name: name, Class: s.Name}
	if len(failures) > 0 {
		c.Failure = &junitMessage{Message: failures[0], Text: strings.Join(failures, "\n")}
		s.Failures++
	} else if skipped != "" {
		c.Skipped = &junitMessage{Message: skipped}
		s.Skipped++
	}
	s.Tests++
	s.Cases = append(s.Cases, c)
}

// WriteJUnit writes reports as JUnit XML. Whatever fails the gate is a failure
// there too: a case, a count that is off, or a mutation that survived.
func WriteJUnit(w io.Writer, reports []*Report) error {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		Suites  []*junitSuite
	}
	for _, r := range reports {
		for _, s := range r.Suites {
			all.Suites = append(all.Suites, s.junit(r.Pack))
		}
		if r.Proof != nil {
			all.Suites = append(all.Suites, r.Proof.junit(r.Pack))
		}
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	return err
}

func (s *SuiteResult) junit(pack string) *junitSuite {
	out := &junitSuite{Name: pack + "." + s.Name}
	for _, c := range s.Cases {
		var failures []string
		for _, m := range c.Mismatches {
			failures = append(failures, m.String()+" (at "+c.Position+")")
		}
		skipped := ""
		if c.Skipped {
			skipped = "a live server has no test clock"
		}
		out.add(c.Name, failures, skipped)
	}
	if out.Failures == 0 && s.Shortfalls != nil {
		out.add("the suite as a whole", s.Shortfalls, "")
	}
	return out
}

func (p *Proof) junit(pack string) *junitSuite {
	out := &junitSuite{Name: pack + ".mutations"}
	for _, m := range p.Mutations {
		switch m.Fate {
		case fateSurvived:
			failure := []string{"no case noticed this mutation"}
			if m.Hint != "" {
				failure = append(failure, "hint: "+m.Hint)
			}
			out.add(m.Name, failure, "")
		case fateExcused:
			out.add(m.Name, nil, m.Excuse)
		case fateInvalid:
			out.add(m.Name, nil, "a pack with this change does not compile")
		default:
			out.add(m.Name, nil, "")
		}
	}
	return out
}
