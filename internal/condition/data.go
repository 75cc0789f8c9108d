package condition

import (
	"errors"
	"reflect"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"example.com/interlock/internal/dataset"
)

// The ways in which reading data can fail.
var (
	ErrNoKey   = errors.New("it looked up a key that the data does not have")
	ErrKeyType = errors.New("it looked up a value that is not a string, as every key of data is")
	ErrNoData  = errors.New("the server has no version of its data that this run's revision can read")
)

// A Table is a data set, and what conditions may read of its rows.
type Table struct {
	Set    *dataset.Set // nil if there is no version to read
	Fields Fields
}

// declareData makes a table a map from keys to rows, and a set one from keys to true.
func declareData(records recordTypes, data map[string]Fields) *types.Type {
	tables := map[string]*types.Type{}
	for name, fields := range data {
		row := types.BoolType
		if len(fields) > 0 {
			row = records.declare(dataType+"."+name, fields)
		}
		tables[name] = types.NewMapType(types.StringType, row)
	}
	records[dataType] = tables
	return types.NewObjectType(dataType)
}

// dataValue returns tables as CEL reads them. If onLookup is set, it hears of each key.
func dataValue(tables map[string]Table, onLookup func(table, key string)) ref.Val {
	values := make(map[string]any, len(tables))
	for name, t := range tables {
		if t.Set == nil {
			values[name] = types.WrapErr(ErrNoData)
		} else {
			values[name] = &tableValue{Table: t, name: name, onLookup: onLookup}
		}
	}
	return types.NewStringInterfaceMap(types.DefaultTypeAdapter, values)
}

// A tableValue is a map in CEL that converts only the row that is asked for.
type tableValue struct {
	Table
	name     string
	onLookup func(table, key string)
}

// Contains refuses a key of another type. To say no would let 1234 past a list that has "1234".
func (t *tableValue) Contains(key ref.Val) ref.Val {
	text, ok := key.(types.String)
	if !ok {
		return types.WrapErr(ErrKeyType)
	}
	if t.onLookup != nil {
		t.onLookup(t.name, string(text))
	}
	return types.Bool(t.Set.Has(string(text)))
}

func (t *tableValue) Get(key ref.Val) ref.Val {
	switch found := t.Contains(key); {
	case found == types.False:
		return types.WrapErr(ErrNoKey)
	case found != types.True, len(t.Fields) == 0:
		return found
	}
	return NewRecord(t.Set.Row(string(key.(types.String))), t.Fields).value()
}

func (t *tableValue) Find(key ref.Val) (ref.Val, bool) {
	row := t.Get(key)
	return row, !types.IsError(row)
}

func (t *tableValue) Iterator() traits.Iterator {
	return types.NewStringList(types.DefaultTypeAdapter, t.Set.Keys()).Iterator()
}

func (t *tableValue) Size() ref.Val { return types.Int(t.Set.Len()) }
func (*tableValue) Type() ref.Type  { return types.MapType }
func (t *tableValue) Value() any    { return t }

// A table is too large to compare or to convert.

func (*tableValue) Equal(ref.Val) ref.Val                     { return types.WrapErr(ErrMisfit) }
func (*tableValue) ConvertToType(ref.Type) ref.Val            { return types.WrapErr(ErrMisfit) }
func (*tableValue) ConvertToNative(reflect.Type) (any, error) { return nil, ErrMisfit }
