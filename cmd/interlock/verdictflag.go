package main

import (
	"errors"
	"strings"

	pb "example.com/interlock/proto/interlock/v1"
)

// A verdictFlag is an enumFlag that also takes "approval" for needs_approval.
type verdictFlag enumFlag[pb.Verdict]

func (f verdictFlag) Type() string { return "word" }

func (f verdictFlag) String() string { return enumFlag[pb.Verdict](f).String() }

func (f verdictFlag) Set(text string) error {
	if strings.EqualFold(text, "approval") {
		*f.value = pb.Verdict_VERDICT_NEEDS_APPROVAL
		return nil
	}
	if err := enumFlag[pb.Verdict](f).Set(text); err != nil {
		return errors.New("write one of allow, deny, approval")
	}
	return nil
}
