package cmd_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

// TestDocs runs the console blocks of the README and of each page in docs. A
// page's blocks run in order, in one empty folder with its own data folder.
//
//   - A line that starts with "$ " is a command for sh, continued by a final
//     backslash. Each has a shell of its own.
//   - It must exit 0 or, if it ends with "# exits N", with that code.
//   - The lines under it must be whole lines of its output or errors, in that
//     order. Others may come between, and "..." stands for any text.
//   - "$ interlock serve FLAGS &" starts a server on a free port, which takes
//     the place of 127.0.0.1:7420 in later commands. With --authzen, another takes
//     that of 127.0.0.1:7421, and the page needs curl and jq.
//   - A block that opens like "```yaml file=ops/excuses.yaml" writes that file.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	dir := t.TempDir()
	found := false
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(text), "```console") {
			continue
		}
		found = true
		script, err := scriptOf(string(text))
		if err != nil {
			t.Fatalf("%s: %v", page, err)
		}
		file := filepath.Join(dir, filepath.Base(page)+".txtar")
		if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
			t.Fatalf("%s: %v", page, err)
		}
	}
	if !found {
		t.Fatal("no page has a console block")
	}
	runScripts(t, dir, fstest.MapFS{})
}

// These are the addresses of the server in every page.
const (
	addressInPages     = "127.0.0.1:7420"
	httpAddressInPages = "127.0.0.1:7421"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```(\\w*)(?: file=(\\S+))?\n(.*?)^```$")
	prompt      = regexp.MustCompile(`(?m)^\$ `)
	exitComment = regexp.MustCompile(`# exits (\d+)$`)
	serveInPage = regexp.MustCompile(`^interlock serve(.*) &$`)
)

// scriptOf turns a page into a testscript.
func scriptOf(page string) (string, error) {
	script := "[!exec:sh] skip\n"
	files := ""
	unread := strings.Count(page, "```console")
	for i, block := range fenced.FindAllStringSubmatch(page, -1) {
		language, file, body := block[1], block[2], block[3]
		switch {
		case file != "":
			script += fmt.Sprintf("mkdir %s\ncp .blocks/%d %s\n", path.Dir(file), i, file)
			files += fmt.Sprintf("-- .blocks/%d --\n%s", i, body)
		case language == "console":
			unread--
			lines, err := consoleScript(body)
			if err != nil {
				return "", err
			}
			script += lines
		}
	}
	if unread > 0 {
		return "", fmt.Errorf("%d console blocks are indented or not closed, and would not be run",
			unread)
	}
	return script + files, nil
}

// consoleScript turns one console block into lines of a testscript.
func consoleScript(block string) (string, error) {
	joined := strings.ReplaceAll(block, "\\\n", "")
	calls := prompt.Split(joined, -1)
	if calls[0] != "" {
		return "", fmt.Errorf("a console block starts with %q, not with a command", calls[0])
	}
	script := ""
	for _, call := range calls[1:] {
		command, shown, _ := strings.Cut(call, "\n")
		script += commandScript(command, shown)
	}
	return script, nil
}

// commandScript runs a command, and checks for the output that the page shows.
func commandScript(command, shown string) string {
	run := shellLine(command)
	checkFormat := "stdout %s\n"
	if match := serveInPage.FindStringSubmatch(command); match != nil {
		run = serveLines(match[1])
		checkFormat = "await %s server.err\n"
	}
	want := outputPattern(shown)
	if want == "" {
		return run + "\n"
	}
	return run + "\n" + fmt.Sprintf(checkFormat, quote(want))
}

// serveLines start a server. A pack under examples is the repository's.
func serveLines(flags string) string {
	flags = strings.ReplaceAll(flags, addressInPages, "127.0.0.1:0")
	flags = strings.ReplaceAll(flags, " examples/", " $ROOT/examples/")
	if !strings.Contains(flags, "--authzen") {
		return "serve" + flags
	}
	inLog := quote(`"serving HTTP","address":"([^"]+)"`) + " server.err"
	return strings.Join([]string{
		"[!exec:curl] skip",
		"[!exec:jq] skip",
		"serve --http 127.0.0.1:0" + flags,
		"await " + inLog,
		"capture HTTP " + inLog,
	}, "\n")
}

// shellLine runs a command in sh, and checks its exit code.
func shellLine(command string) string {
	code := "0"
	if match := exitComment.FindStringSubmatch(command); match != nil {
		code = match[1]
	}
	quoted := quote("exec 2>&1; " + command)
	quoted = strings.ReplaceAll(quoted, httpAddressInPages, "'${HTTP}'")
	return "exit " + code + " sh -c " + strings.ReplaceAll(quoted, addressInPages, "'${SERVER}'")
}

// outputPattern matches any output that has the shown lines, in their order.
func outputPattern(shown string) string {
	pattern := ""
	for line := range strings.Lines(shown) {
		line = strings.TrimRight(line, " \n")
		if line == "" || strings.TrimSpace(line) == "..." {
			continue
		}
		pattern += "^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$(?s:.*)"
	}
	return pattern
}

// quote makes text one word of a testscript.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
