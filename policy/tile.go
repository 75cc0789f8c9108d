package policy

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/policy/internal/compile"
	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/jsonval"
	"example.com/interlock/policy/internal/redaction"
	pb "example.com/interlock/proto/interlock/v1"
)

func (p *Pack) compileTiles(c *compile.Context) {
	for _, spec := range c.Policy.Tiles {
		if spec.Node().Value == nil {
			continue // the schema has reported it
		}
		tile := &pb.Tile{
			Label:         spec.Label,
			Source:        spec.Source,
			Metric:        spec.Metric,
			Field:         cmp.Or(spec.Field, "value"),
			PreviousField: spec.PreviousField,
			Unit:          spec.Unit,
			UnitField:     spec.UnitField,
			StatusField:   spec.StatusField,
			TrendField:    spec.TrendField,
		}
		p.checkTile(c, tile, spec.At())
		p.info.Tiles = append(p.info.Tiles, tile)
	}
}

// checkTile checks that a tile shows fields that a trusted source vouches for.
func (p *Pack) checkTile(c *compile.Context, tile *pb.Tile, at document.Position) {
	sources := p.sourcesOf(tile)
	if len(sources) == 0 {
		c.Fault(at, fmt.Sprintf("tile %q: no trusted source reports it", tile.Label),
			"its source must be trusted, and its metric one that the source lists")
	}
	for _, source := range sources {
		for _, shown := range fieldsOf(tile) {
			isShown := func(f evidence.Field) bool { return f.Name == shown.Name && f.Kind == shown.Kind }
			if !slices.ContainsFunc(source.Fields, isShown) {
				const format = "tile %q: source %s has no %s field %q"
				c.Fault(at, fmt.Sprintf(format, tile.Label, source.Name, shown.Kind, shown.Name),
					document.Choices("its events have", source.Readable.Names()))
			}
		}
	}
}

// sourcesOf returns the sources whose items a tile shows.
func (p *Pack) sourcesOf(tile *pb.Tile) []*evidence.Source {
	var sources []*evidence.Source
	for _, source := range p.catalog.Sources {
		isNamed := tile.Source == "" || tile.Source == source.Name
		hasMetric := tile.Metric == "" || slices.Contains(source.Metrics, tile.Metric)
		if source.Trusted && isNamed && hasMetric {
			sources = append(sources, source)
		}
	}
	return sources
}

func fieldsOf(tile *pb.Tile) []evidence.Field {
	fields := []evidence.Field{
		{Name: tile.Field, Kind: packspec.Number},
		{Name: tile.PreviousField, Kind: packspec.Number},
		{Name: tile.UnitField, Kind: packspec.String},
		{Name: tile.StatusField, Kind: packspec.String},
		{Name: tile.TrendField, Kind: packspec.String},
	}
	return slices.DeleteFunc(fields, func(f evidence.Field) bool { return f.Name == "" })
}

// tileReadings keeps, for each tile, what it shows of the last reading that fits it.
// They are for operators' eyes: no model sees them, and no rule reads them.
func (r *Run) tileReadings(sent []*structpb.Struct) []*structpb.Struct {
	var kept []*structpb.Struct
	for _, tile := range r.pack.info.Tiles {
		if reading := r.lastReadingFor(tile, sent); reading != nil {
			kept = append(kept, r.pack.shownPart(tile, reading))
		}
	}
	return kept
}

func (r *Run) lastReadingFor(tile *pb.Tile, sent []*structpb.Struct) *structpb.Struct {
	sources := r.pack.sourcesOf(tile)
	for _, reading := range slices.Backward(sent) {
		source, fields := r.pack.catalog.SourceOf(reading), reading.GetFields()
		fromSource := slices.Contains(sources, source) && source.IsAmong(r.caller.Sources)
		ofMetric := tile.Metric == "" || tile.Metric == fields[evidence.KeyMetric].GetStringValue()
		if fromSource && ofMetric && jsonval.Kind(fields[tile.Field]) == jsonval.Number {
			return reading
		}
	}
	return nil
}

func (p *Pack) shownPart(tile *pb.Tile, reading *structpb.Struct) *structpb.Struct {
	shown := map[string]*structpb.Value{evidence.KeySource: reading.Fields[evidence.KeySource]}
	if tile.Metric != "" {
		shown[evidence.KeyMetric] = reading.Fields[evidence.KeyMetric]
	}
	for _, f := range fieldsOf(tile) {
		v := reading.Fields[f.Name]
		fits := f.Accepts(v) && p.checkName(f.Name, v.GetStringValue()) == nil && jsonval.Storable(v) == nil
		if fits && (redaction.Redactor{Finder: p.redacted}).Value(v) == v {
			shown[f.Name] = v
		}
	}
	return &structpb.Struct{Fields: shown}
}
