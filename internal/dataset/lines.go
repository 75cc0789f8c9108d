package dataset

import "strings"

func (b *builder) readLines(text string) {
	var number int32
	for line := range strings.Lines(text) {
		number++
		if trim(line) != "" && !b.isFull {
			b.add(value{kind: scalar, at: place{number, 1}, text: line})
		}
	}
}
