// Package docs_test holds the manual to the product.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// block returns the first fenced block of a language in a page.
func block(t *testing.T, page, language string) []byte {
	t.Helper()
	_, rest, _ := strings.Cut(read(t, page), "```"+language+"\n")
	text, _, _ := strings.Cut(rest, "```")
	return []byte(text)
}

func TestThePolicyExamplesCompile(t *testing.T) {
	for _, page := range []string{"packs.md", "origins.md"} {
		folder := fstest.MapFS{"policy.yaml": {Data: block(t, page, "yaml")}}
		if _, err := policy.Compile(page, folder); err != nil {
			t.Error(err)
		}
	}
}

func TestTheRequestExampleNeedsApproval(t *testing.T) {
	req := new(pb.AuthorizeRequest)
	if err := protojson.Unmarshal(block(t, "api.md", "json"), req); err != nil {
		t.Fatal(err)
	}
	pack, err := policy.Compile(req.Pack, os.DirFS("../packs/"+req.Pack))
	if err != nil {
		t.Fatal(err)
	}
	run := policy.NewRun(pack, "run")
	if err := run.StartOneCall(req.Incident, false, time.Time{}); err != nil {
		t.Fatal(err)
	}
	resp, err := run.Authorize(req, time.Time{})
	if resp.GetVerdict() != pb.Verdict_VERDICT_NEEDS_APPROVAL {
		t.Errorf("got %v, %v", resp, err)
	}
}

func TestEveryCodeCallAndEventIsDocumented(t *testing.T) {
	var names []string
	constant := regexp.MustCompile(`= "(\w+)"`)
	source := read(t, "../proto/interlock/v1/codes.go") + read(t, "../proto/interlock/v1/errors.go")
	for _, match := range constant.FindAllStringSubmatch(source, -1) {
		names = append(names, match[1])
	}
	methods := pb.File_interlock_v1_service_proto.Services().Get(0).Methods()
	for i := range methods.Len() {
		names = append(names, string(methods.Get(i).Name()))
	}
	events := new(pb.Event).ProtoReflect().Descriptor().Oneofs().Get(0).Fields()
	for i := range events.Len() {
		names = append(names, string(events.Get(i).Name()))
	}
	pages := read(t, "api.md") + read(t, "reasons.md") + read(t, "ledger.md")
	for _, name := range names {
		if !strings.Contains(pages, "`"+name+"`") {
			t.Errorf("%s is not documented", name)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	localLink := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md") {
		for _, link := range localLink.FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
