package condition

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for a host that has no zones of its own

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

const ageMethod = "age"

// ageMacro makes e.age() the time since the run received the item.
var ageMacro = cel.ReceiverMacro(ageMethod, 0,
	func(h cel.MacroExprFactory, item ast.Expr, _ []ast.Expr) (ast.Expr, *cel.Error) {
		return h.NewCall(operators.Subtract, h.NewIdent(varNow), h.NewSelect(item, ArrivedField)), nil
	})

// calendarMethods take a part of a timestamp, in UTC or in a time zone.
var calendarMethods = []string{
	"getFullYear", "getMonth", "getDate", "getDayOfYear", "getDayOfMonth", "getDayOfWeek",
	"getHours", "getMinutes", "getSeconds", "getMilliseconds",
}

// wallFunction(t, zone) is the time in UTC that reads as the zone's clocks do at t.
const wallFunction = "@wall"

// zoneOptions make t.getHours("Europe/Berlin") load its zone once. CEL would read the zone's
// file at each evaluation.
func zoneOptions() []cel.EnvOption {
	var macros []cel.Macro
	for _, method := range calendarMethods {
		expand := func(h cel.MacroExprFactory, t ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
			zone, isLiteral := args[0].AsLiteral().(types.String)
			if !isLiteral || strings.Contains(string(zone), ":") { // an offset, such as +02:00
				return nil, nil
			}
			return h.NewMemberCall(method, h.NewCall(wallFunction, t, args[0])), nil
		}
		macros = append(macros, cel.ReceiverMacro(method, 1, expand))
	}
	return []cel.EnvOption{
		cel.Macros(macros...),
		cel.Function(wallFunction, cel.Overload("wall",
			[]*cel.Type{cel.TimestampType, cel.StringType}, cel.TimestampType, cel.BinaryBinding(wall),
		)),
	}
}

func wall(at, name ref.Val) ref.Val {
	zone, err := loadZone(string(name.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	t := at.(types.Timestamp).In(zone)
	_, offset := t.Zone()
	return types.Timestamp{Time: t.UTC().Add(time.Duration(offset) * time.Second)}
}

// zones holds, by name, those that packs have written.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

// unknownZones finds the zones that do not exist, or that differ from one server to the next.
func unknownZones(tree *ast.AST) (found []Problem) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.AsCall().FunctionName() != wallFunction {
			return
		}
		written := e.AsCall().Args()[1]
		name := string(written.AsLiteral().(types.String))
		if zone, err := loadZone(name); err != nil || zone == time.Local {
			p := problemAt(tree, written, fmt.Sprintf("unknown time zone %q", name))
			p.Hint = `name it as the IANA database does, such as "Europe/Berlin" or "UTC"`
			found = append(found, p)
		}
	}))
	return found
}
