package main

import (
	"errors"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "example.com/interlock/proto/interlock/v1"
)

type enum interface {
	~int32
	protoreflect.Enum
}

// An enumFlag holds a value of one of the API's enums, as pb.Word writes it.
type enumFlag[E enum] struct{ value *E }

func (f enumFlag[E]) Type() string { return "word" }

func (f enumFlag[E]) String() string {
	if *f.value == 0 {
		return ""
	}
	return pb.Word(*f.value)
}

func (f enumFlag[E]) Set(text string) error {
	var words []string
	values := (*f.value).Descriptor().Values()
	for i := 1; i < values.Len(); i++ { // the first is unspecified
		value := E(values.Get(i).Number())
		if strings.EqualFold(text, pb.Word(value)) {
			*f.value = value
			return nil
		}
		words = append(words, pb.Word(value))
	}
	return errors.New("write one of " + strings.Join(words, ", "))
}
