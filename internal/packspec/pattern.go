package packspec

import "strings"

// Wildcard stands for any characters, or none, in a pattern of actions.
const Wildcard = "*"

// maxMatchedName is the length of the longest name that a pattern takes, which is MCP's
// limit on the name of a tool.
const maxMatchedName = 128

// IsPattern reports whether the name of an action stands for many.
func IsPattern(name string) bool { return strings.Contains(name, Wildcard) }

// IsActionName reports whether text is an id, or a pattern that stands for some.
func IsActionName(text string) bool { return IsID(strings.ReplaceAll(text, Wildcard, "x")) }

// Matches reports whether a name or a pattern stands for the action that a model named. A
// pattern takes only plain names, since reasons, logs and approvals repeat them.
func Matches(pattern, name string) bool {
	return isPlainName(name, maxMatchedName) && Covers(pattern, name)
}

// Covers reports whether a pattern matches every name that another, or a name, does.
func Covers(pattern, other string) bool {
	literal, rest, hasWildcard := strings.Cut(pattern, Wildcard)
	if !hasWildcard {
		return pattern == other
	}
	other, ok := strings.CutPrefix(other, literal)
	for ok {
		literal, rest, hasWildcard = strings.Cut(rest, Wildcard)
		if !hasWildcard {
			return strings.HasSuffix(other, literal)
		}
		_, other, ok = strings.Cut(other, literal)
	}
	return false
}

// Overlap reports whether some name matches both of two patterns.
func Overlap(a, b string) bool {
	aParts, bParts := strings.Split(a, Wildcard), strings.Split(b, Wildcard)
	aStart, aEnd := aParts[0], aParts[len(aParts)-1]
	bStart, bEnd := bParts[0], bParts[len(bParts)-1]
	startsAgree := strings.HasPrefix(aStart, bStart) || strings.HasPrefix(bStart, aStart)
	endsAgree := strings.HasSuffix(aEnd, bEnd) || strings.HasSuffix(bEnd, aEnd)
	return startsAgree && endsAgree // what lies between can be written one after the other
}

// Specificity counts a pattern's literal characters. Of two that match, the higher wins.
func Specificity(pattern string) int { return len(pattern) - strings.Count(pattern, Wildcard) }

// DeclaredAs returns the name or the pattern under which a policy has a proposed action, or "".
func DeclaredAs(actions map[string]*Action, name string) string {
	if actions[name] != nil && !IsPattern(name) {
		return name
	}
	best := ""
	for pattern := range actions {
		wins := best == "" || Specificity(pattern) > Specificity(best)
		if wins && Matches(pattern, name) {
			best = pattern
		}
	}
	return best
}
