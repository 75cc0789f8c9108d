package safetext

import (
	"bytes"
	"encoding/json"
	"unicode/utf16"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Marshal is JSON for any value that encoding/json takes. The spacing that protojson
// varies on purpose does not survive it.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return Escaped(bytes.TrimSpace(out.Bytes())), err
}

// Indented is JSON for reading: indented, and with empty fields shown.
func Indented(m proto.Message) ([]byte, error) {
	options := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}
	data, err := compact(options, m)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, data, "", "  ")
	return out.Bytes(), err
}

func compact(options protojson.MarshalOptions, m proto.Message) ([]byte, error) {
	data, err := options.Marshal(m)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer // protojson varies its spacing on purpose
	err = json.Compact(&out, data)
	return Escaped(out.Bytes()), err
}

// Escaped returns one line of JSON with its hidden characters written as escapes.
func Escaped(line []byte) (out []byte) {
	if !bytes.ContainsFunc(line, Hidden) {
		return line
	}
	for _, r := range string(line) {
		out = appendVisible(out, r)
	}
	return out
}

func appendVisible(out []byte, r rune) []byte {
	if !Hidden(r) {
		return utf8.AppendRune(out, r)
	}
	const hex = "0123456789abcdef"
	for _, unit := range utf16.AppendRune(nil, r) {
		out = append(out, '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
	}
	return out
}
