package dataset

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
)

func extensionOf(spec *packspec.Data) string { return strings.ToLower(path.Ext(spec.File)) }

// CheckSpec returns the faults of a declaration, at their places in the pack.
func CheckSpec(spec *packspec.Data) document.Errors {
	errs := checkFields(spec)
	if !fs.ValidPath(path.Clean(spec.File)) || strings.ContainsAny(spec.File, `\:`) {
		errs.Add(spec.At("file"), fmt.Sprintf("%q is not a file inside the pack's folder", spec.File),
			"write a path from that folder, with / and without .., such as data/blocked.txt")
	}
	switch extensionOf(spec) {
	case ".json", ".yaml", ".yml":
	case ".txt":
		const hint = "a .txt file holds one value a line; use .csv for columns"
		if len(spec.Fields) > 0 {
			errs.Add(spec.KeyAt("fields"), "a .txt file has no fields", hint)
		} else if spec.Key != "" {
			errs.Add(spec.KeyAt("key"), "a .txt file has no key column", hint)
		}
	case ".csv", ".tsv":
		checkColumns(&errs, spec)
	case ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers":
		errs.Add(spec.At("file"), fmt.Sprintf("%q is a workbook, which is not read", spec.File),
			"save the sheet as CSV (UTF-8), and name that file")
	default:
		errs.Add(spec.At("file"), fmt.Sprintf("the format of %q is not known", spec.File),
			document.Choices("its name must end in one of", packspec.Names(readers)))
	}
	return errs
}

func checkColumns(errs *document.Errors, spec *packspec.Data) {
	if len(spec.Fields) > 0 && spec.Key == "" {
		errs.Add(spec.KeyAt("fields"), "a table in a CSV file needs a key",
			"name the column that rows are found by, as in key: role")
	}
	for _, c := range columnsOf(spec.Fields) {
		if c.IsNested() && c.Kind != packspec.Map {
			errs.Add(spec.KeyAt("fields", spec.Fields.Key(c.name)),
				fmt.Sprintf("field %q is %s, which a cell cannot hold", c.name, kindNames[c.Kind]),
				"keep this table in a JSON or YAML file")
		}
	}
}

func hasMap(t packspec.FieldType) bool {
	return t.Kind == packspec.Map || t.Kind == packspec.List && hasMap(*t.Element) ||
		slices.ContainsFunc(slices.Collect(maps.Values(t.Fields)), hasMap)
}

// checkFields returns the faults that do not depend on the file's format.
func checkFields(spec *packspec.Data) document.Errors {
	var errs document.Errors
	for _, name := range packspec.Names(spec.Fields) {
		if hasMap(spec.Fields[name]) {
			errs.Add(spec.KeyAt("fields", spec.Fields.Key(name)), "a field of data cannot hold a map",
				"a table is a map already: make this one a table of its own, or a list of objects")
			return errs
		}
	}
	spec.Fields.EachPlain(func(t packspec.FieldType, at []any) {
		if t.Kind != packspec.Number && t.Kind != packspec.String && t.Kind != packspec.Boolean {
			errs.Add(spec.At(at...), fmt.Sprintf("a field of data cannot have the type %q", t.Kind),
				"use string, number or boolean, or a list or an object of those")
		}
	}, "fields")
	if t, ok := spec.Fields[spec.Key]; ok && spec.Key != "" && t.Kind != packspec.String {
		errs.Add(spec.KeyAt("fields", spec.Fields.Key(spec.Key)),
			fmt.Sprintf("%q is the key, which is always text", spec.Key),
			"declare it as a string, or leave it out of fields")
	}
	return errs
}
