package rule

import "example.com/interlock/internal/packspec"

// HasTest reports whether a rule is of some kind. One that is not has only once_untrusted.
func HasTest(spec *packspec.Rule) bool { return len(kindsOf(spec)) > 0 }
