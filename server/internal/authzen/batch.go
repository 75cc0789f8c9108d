package authzen

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	maxItems = 1000
	// maxDefaultBytes bounds the defaults of a batch, counted once for each item that takes them.
	maxDefaultBytes = 4 << 20
	// itemsAtOnce is how many evaluations of a batch can share a commit of the ledger.
	itemsAtOnce = 16
	// A default past largeDefaultBytes is too large to have in memory so many times.
	largeDefaultBytes = 16 << 10
)

// The values of options.evaluations_semantic.
const (
	executeAll          = "execute_all"
	denyOnFirstDeny     = "deny_on_first_deny"
	permitOnFirstPermit = "permit_on_first_permit"
)

// parts are the members of an evaluation, for each of which a batch may have a default.
var parts = []string{"subject", "action", "resource", "context"}

type batch struct {
	defaults object
	items    []any
	semantic string
	// defaultBytes has the size of each default's JSON.
	defaultBytes map[string]int
}

func answerMany(ctx context.Context, e *evaluator, body object) (any, error) {
	b, err := readBatch(body)
	if err != nil {
		return nil, err
	}
	if len(b.items) == 0 {
		return answerOne(ctx, e, body)
	}
	declared, err := e.declared()
	if err != nil {
		return nil, err
	}
	var decisions []decision
	areIndependent := b.semantic == executeAll && len(declared.spec.Budgets) == 0
	if areIndependent && !b.hasLargeDefault() {
		decisions = b.sideBySide(ctx, e)
	} else {
		decisions = b.inOrder(ctx, e)
	}
	if !slices.ContainsFunc(decisions, concernsItem) {
		return nil, decisions[0].Context.Error
	}
	return map[string][]decision{"evaluations": decisions}, nil
}

// concernsItem is false for a failure that any item would have met, such as a rate limit.
func concernsItem(d decision) bool {
	f := d.Context.Error
	return f == nil || f.Status == http.StatusBadRequest || f.Status == http.StatusForbidden
}

func readBatch(body object) (*batch, error) {
	var r reader
	defaultBytes := map[string]int{}
	for _, part := range parts {
		text, _ := json.Marshal(r.optionalObject(body, part)) // it came from JSON
		defaultBytes[part] = len(text)
	}
	options := r.optionalObject(body, "options")
	b := &batch{
		defaults:     body,
		defaultBytes: defaultBytes,
		items:        optional[[]any](&r, body, "evaluations"),
		semantic:     executeAll,
	}
	if options["evaluations_semantic"] != nil {
		b.semantic = optional[string](&r, options, "options.evaluations_semantic")
	}
	if !slices.Contains([]string{executeAll, denyOnFirstDeny, permitOnFirstPermit}, b.semantic) {
		r.fail("options.evaluations_semantic",
			"send "+executeAll+", "+denyOnFirstDeny+" or "+permitOnFirstPermit)
	}
	return b, cmp.Or(r.err(), b.checkSize())
}

func (b *batch) checkSize() error {
	if len(b.items) > maxItems {
		return malformed("evaluations: there are %d, and a batch may have %d; send several batches",
			len(b.items), maxItems)
	}
	total := 0
	for part, size := range b.defaultBytes {
		for _, item := range b.items {
			if asObject(item)[part] == nil {
				total += size
			}
		}
	}
	if total > maxDefaultBytes {
		const format = "evaluations: written out in each item, the defaults would take %d bytes, " +
			"and they may take %d; send smaller batches"
		return malformed(format, total, maxDefaultBytes)
	}
	return nil
}

func (b *batch) hasLargeDefault() bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		return b.defaultBytes[part] > largeDefaultBytes
	})
}

// inOrder evaluates no item after the one that decides the batch.
func (b *batch) inOrder(ctx context.Context, e *evaluator) (decisions []decision) {
	for i := range b.items {
		d := b.evaluate(ctx, e, i)
		decisions = append(decisions, d)
		if b.semantic == denyOnFirstDeny && !d.Decision || b.semantic == permitOnFirstPermit && d.Decision {
			break
		}
	}
	return decisions
}

func (b *batch) sideBySide(ctx context.Context, e *evaluator) []decision {
	decisions := make([]decision, len(b.items))
	var group errgroup.Group
	group.SetLimit(itemsAtOnce)
	for i := range b.items {
		group.Go(func() error {
			decisions[i] = b.evaluate(ctx, e, i)
			return nil
		})
	}
	_ = group.Wait() // errors are in the decisions

	// The batch's own items may have crowded one out, which recorded nothing.
	for i, d := range decisions {
		if f := d.Context.Error; f != nil && f.Code == pb.CodeOverloaded {
			decisions[i] = b.evaluate(ctx, e, i)
		}
	}
	return decisions
}

// evaluate decides one item. A part that it has replaces the default whole.
func (b *batch) evaluate(ctx context.Context, e *evaluator, i int) decision {
	item, isObject := b.items[i].(object)
	if !isObject {
		return undecided(malformed("evaluations[%d]: it is %s; send an object", i, typeName(b.items[i])))
	}
	whole := object{}
	for _, part := range parts {
		whole[part] = item[part]
		if item[part] == nil {
			whole[part] = b.defaults[part]
		}
	}
	asked, err := readEvaluation(whole)
	if err != nil {
		return undecided(err)
	}
	return e.evaluate(ctx, asked)
}
