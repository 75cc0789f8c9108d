package evidence

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/condition"
	"example.com/interlock/policy/internal/jsonval"
	pb "example.com/interlock/proto/interlock/v1"
)

// A Store is the evidence of one run: a fold of what was sorted for it.
// Most of its maps start as nil, and are written with put.
type Store struct {
	Module    string    // of the incident
	Permitted []string  // the sources that the run's starter may supply; nil for any
	Now       time.Time // of the event that is being folded, as rules read it

	catalog *Catalog
	version int
	world   *condition.World // for trusted_when; nil if no source has one

	trusted       []*Item
	trustedByID   map[string]*Item
	untrusted     []*structpb.Struct
	untrustedByID map[string]*structpb.Struct
	contested     map[string]bool
	rejected      []string
	dropped       uint32
	withholdings  []*pb.Withholding
	usage         *pb.Usage

	all      selection // every trusted item
	arrivals int       // counts those that were read again too

	keys      map[Series][]Series // those with a key, by the one that stands for all of them
	lastOfKey map[Series]*Item

	twins     map[string]*Item // the first with each twinKey
	firstTwin map[*condition.Record]*condition.Record

	unknown   map[Series]*condition.Record // what stands in latest after a rejected update
	lost      map[string]*condition.Record // what stands for a source's lost result
	mayBeGone map[*condition.Record]bool   // those of unknown whose sources have trusted_when
	concealed bool                         // whether a value of any item repeated a secret

	tainted bool
}

// An Item is a trusted one that a run has admitted.
type Item struct {
	View    *structpb.Struct // for the model
	Content *structpb.Struct // for conditions, so that the screen decides nothing
	Source  *Source          // empty if the record is of another pack, which declared it
	Series  Series

	order  int // of its last arrival
	record *condition.Record
}

// NewStore returns the evidence of a run that has none.
func NewStore(catalog *Catalog) *Store {
	return &Store{catalog: catalog, trustedByID: map[string]*Item{}, usage: new(pb.Usage)}
}

// put sets a key in a map that is made at its first use. Most runs never need most of
// theirs, and a one-call run is made for each decision.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Catalog returns what the run's pack says of evidence.
func (s *Store) Catalog() *Catalog { return s.catalog }

// Trusts reports whether this run takes a source's word.
func (s *Store) Trusts(source *Source) bool { return source.Trusted && source.IsAmong(s.Permitted) }

// Version changes whenever anything does that a condition can read.
func (s *Store) Version() int { return s.version }

// IsTainted reports whether the model was shown text that nobody vouches for.
func (s *Store) IsTainted() bool { return s.tainted }

// Taint has the run count as one that has read such text.
func (s *Store) Taint() { s.tainted = true }

// Apply folds in what was recorded of a delivery.
func (s *Store) Apply(sorted *pb.Evidence, withheld *pb.Withheld) { s.apply(sorted, withheld, nil) }

// apply is Apply. If the delivery is a result that repeats earlier ones under ids: digest,
// readAgain has the ids of all its items in order.
func (s *Store) apply(sorted *pb.Evidence, withheld *pb.Withheld, readAgain []string) {
	added := sorted.GetAdded()
	repeats := len(readAgain) > 0
	count := len(added.GetTrustedTelemetry())
	s.trusted = slices.Grow(s.trusted, count)
	s.all.grow(count)
	for i, view := range added.GetTrustedTelemetry() {
		content := cmp.Or(withheld.GetUnscreened()[uint32(i)], view)
		isTwin := s.addTrusted(view, content)
		repeats = repeats || isTwin
	}
	for _, id := range readAgain {
		if item := s.trustedByID[id]; item != nil {
			s.makeLast(item)
		}
	}
	if repeats {
		s.all.dropRepeats(s.firstTwin)
	}
	for i, fact := range sorted.GetUnknownFacts() {
		s.markUnknown(fact, cmp.Or(withheld.GetUnscreened()[uint32(count+i)], fact.Key))
	}
	s.addUntrusted(added)
	s.Contest(withheld.GetContestedIds())
	s.withholdings = append(s.withholdings, sorted.GetWithholdings()...)
	if sorted.GetUsage() != nil {
		s.usage = sorted.Usage
	}
}

// Contest notes ids on which trusted items disagreed, so that no item gets them.
func (s *Store) Contest(ids []string) {
	for _, id := range ids {
		put(&s.contested, id, true)
	}
}

func (cat *Catalog) newItem(view, content *structpb.Struct) *Item {
	source := cat.SourceOf(content)
	if source == nil {
		source = new(Source)
	}
	return &Item{
		View:    view,
		Content: content,
		Source:  source,
		Series:  source.seriesOf(content),
		record:  source.recordOf(content),
	}
}

func (s *Source) recordOf(content *structpb.Struct) *condition.Record {
	record := condition.NewRecord(content, s.Readable)
	if unknown := s.concealedFields(content); unknown != nil {
		return record.WithUnknown(unknown)
	}
	return record
}

// Record returns the item as conditions read it.
func (item *Item) Record() *condition.Record { return item.record }

// addTrusted folds in a new trusted item, and reports whether it is another's twin.
func (s *Store) addTrusted(view, content *structpb.Struct) (isTwin bool) {
	item := s.catalog.newItem(view, content)
	s.concealed = s.concealed || item.record.HasUnknown()
	s.trusted = append(s.trusted, item)
	s.trustedByID[ID(content)] = item
	s.tainted = s.tainted || item.hasUntrustedText()
	s.makeLast(item)
	return s.noteTwin(item)
}

func (item *Item) hasUntrustedText() (found bool) {
	if item.Source.hasFreeText {
		item.Source.Visit(item.Content, func(f *Field, v *structpb.Value) {
			found = found || f.IsUntrustedText() && jsonval.HasText(v)
		})
	}
	return found
}

func (s *Store) noteTwin(item *Item) (isTwin bool) {
	key := item.Source.twinKey(item.Content)
	if key == "" {
		return false
	}
	if first := s.twins[key]; first != nil {
		put(&s.firstTwin, item.record, first.record)
		return true
	}
	put(&s.twins, key, item)
	return false
}

// makeLast makes an item the last of the run's, and of its series.
func (s *Store) makeLast(item *Item) {
	s.arrivals++
	item.order = s.arrivals
	item.record.SetArrived(s.Now)
	s.all.add(item)
	if item.Series.Key != "" {
		s.noteKey(item)
	}
	delete(s.mayBeGone, s.unknown[item.Series])
	delete(s.unknown, item.Series)
	delete(s.lost, item.Series.Source)
	s.version++
}

func (s *Store) noteKey(item *Item) {
	if s.lastOfKey[item.Series] == nil {
		all := item.Series.withAnyKey()
		put(&s.keys, all, append(s.keys[all], item.Series))
	}
	put(&s.lastOfKey, item.Series, item)
}

// addUntrusted folds in the items that are shown as untrusted, rejected or dropped.
func (s *Store) addUntrusted(added *pb.Bundle) {
	shown, rejected := added.GetUntrusted().GetEvents(), added.GetRejectedEventIds()
	for _, view := range shown {
		s.untrusted = append(s.untrusted, view)
		put(&s.untrustedByID, ID(view), view)
	}
	s.rejected = append(s.rejected, rejected...)
	s.dropped += added.GetUntrusted().GetDropped()
	s.tainted = s.tainted || len(shown) > 0 || len(rejected) > 0
}
