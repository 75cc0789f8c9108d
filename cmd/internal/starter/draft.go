package starter

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard"
	"example.com/interlock/internal/argschema"
	"example.com/interlock/internal/document"
	"example.com/interlock/internal/safetext"
	"example.com/interlock/internal/screen"
	"example.com/interlock/policy"
)

const draftHead = `# yaml-language-server: $schema=schemas/policy.schema.json
#
# The names, descriptions and parameters below are a tool server's own. An agent will
# read them as yours, so read them first. Every tool needs approval until you take that
# off, or put rules in its place. A tool that differs from its pin is withheld.
format: 1
name: %q

limits:
  idle: 720h # An agent may stay connected for weeks, and its connection is one run.

actions:`

// WriteDraft writes a pack in which each of a server's tools needs approval, and a
// suite for it. warn is told of whatever is left out.
func (p Pack) WriteDraft(tools []*mcp.Tool, warn func(string)) error {
	head := fmt.Sprintf(draftHead, p.name)
	written, taken := head, map[string]bool{}
	var cases suite
	for _, tool := range tools {
		d := drafter{screen.New(), func(what string) { warn(fmt.Sprintf("tool %.64q: %s", tool.Name, what)) }}
		action, err := d.action(tool)
		var alone *policy.Pack
		if err == nil {
			alone, err = policy.CompileFiles(map[string]string{"policy.yaml": head + action})
		}
		if err == nil && (taken[tool.Name] || guard.IsMCPMethod(tool.Name)) {
			err = errors.New("its name is taken")
		}
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			d.warn("it is left out: " + cause)
			continue
		}
		written, taken[tool.Name] = written+action, true
		cases.cover(alone, d.warn)
	}
	if len(taken) == 0 {
		return errors.New("the server offers no tool that a pack could declare")
	}
	return p.write(map[string]string{
		"policy.yaml": written, "suites/baseline.yaml": cases.String(),
		"baseline.json": fmt.Sprintf(`{"case_count": %d, "minimum_score": 1.0}`+"\n", cases.count()),
	})
}

// A drafter writes an action from a tool's definition, none of which is trusted.
type drafter struct {
	screen *screen.Screen
	warn   func(string)
}

func (d drafter) action(tool *mcp.Tool) (string, error) {
	pin := guard.Pin(tool)
	var schema map[string]any
	if err := json.Unmarshal([]byte(inline(tool.InputSchema)), &schema); err != nil {
		return "", errors.New("its input schema is not an object")
	}
	for _, part := range document.Schemas(schema) {
		d.tidy(part)
	}
	if d.suspect(tool.Name) || d.suspect(schema) {
		return "", errors.New("its name or schema holds hidden or instruction-like text")
	}
	text := fmt.Sprintf("\n  %s:\n", inline(tool.Name))
	if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
		text += "    # The server says that this tool only reads. If you know that to be so, it may need no approval.\n"
	}
	text += "    needs: [approval]\n"
	if d.suspect(tool.Description) {
		d.warn("its description holds hidden or instruction-like text, and is left out")
		text += "    # Write a description. The server's held hidden or instruction-like text.\n"
	} else if tool.Description != "" {
		text += "    description: " + inline(tool.Description) + "\n"
	}
	if len(schema) > 0 {
		text += "    parameters:\n" + block(schema, "      ")
	}
	return text + "    mcp: {pin: " + inline(pin) + "}\n", nil
}

// tidy takes out of a schema what no validator reads, unless it is harmless prose.
func (d drafter) tidy(schema map[string]any) {
	maps.DeleteFunc(schema, func(key string, value any) bool {
		if slices.Contains([]string{"description", "title", "$comment", "examples", "default"}, key) && d.suspect(value) {
			d.warn("a " + key + " in its schema holds hidden or instruction-like text, and is left out")
			return true
		}
		return !document.IsKeyword(key)
	})
	// The pack would deny every value of an unknown format, and the tool would be of no use.
	if format, ok := schema["format"].(string); ok && !argschema.IsFormat(format) {
		d.warn(fmt.Sprintf("the format %.64q cannot be checked, and is kept as a note in x-format", format))
		schema["x-format"] = format
		delete(schema, "format")
	}
}

// suspect reports whether any text in a JSON value could mislead a model, or hide
// from the author.
func (d drafter) suspect(value any) bool {
	switch v := value.(type) {
	case string:
		_, flagged := d.screen.Check(v)
		return flagged || strings.ContainsFunc(v, func(r rune) bool { return safetext.Hidden(r) && !strings.ContainsRune("\n\r\t\u00a0\ufe0f", r) })
	case []any:
		return slices.ContainsFunc(v, d.suspect)
	case map[string]any:
		for key, item := range v {
			if d.suspect(key) || d.suspect(item) {
				return true
			}
		}
	}
	return false
}
