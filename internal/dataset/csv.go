package dataset

import (
	"encoding/csv"
	"slices"
	"strings"
)

func (b *builder) readCSV(text string) {
	r := csv.NewReader(strings.NewReader(text))
	if extensionOf(b.spec) == ".tsv" {
		r.Comma = '\t'
	}
	records, err := r.ReadAll()
	if err != nil {
		b.stop(&fault{place{1, 1}, err.Error(), "save the file again as CSV"})
		return
	}
	for i, record := range records {
		cell := func(name string) value {
			v := value{at: place{int32(i + 1), 1}}
			if j := slices.Index(records[0], name); j >= 0 {
				v.kind, v.text = scalar, trim(record[j])
			}
			return v
		}
		switch {
		case b.spec.Key == "":
			b.add(value{kind: scalar, at: place{int32(i + 1), 1}, text: record[0]})
		case i > 0:
			for j, c := range b.columns {
				b.cells[j] = cell(c.name)
			}
			b.add(cell(b.spec.Key))
		}
	}
}
