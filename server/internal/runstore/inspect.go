package runstore

import pb "example.com/interlock/proto/interlock/v1"

// This file shows what a store holds in memory, so that the tests and benchmarks of a
// whole server can check its bounds. No call depends on it.

// Cached returns the runs that are cached and not in use, the longest idle first, and
// an estimate of their size.
func (s *Store) Cached() (ids []string, bytes int) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	return s.cache.idle.Keys(), s.cache.bytes
}

// Evict drops a run from the cache, unless it is in use.
func (s *Store) Evict(id string) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	s.cache.removeIdle(id)
}

// History returns the events that a run keeps since it was first invalidated.
func (r *Run) History() []*pb.Event {
	if r.history == nil {
		return nil
	}
	var events []*pb.Event
	for _, past := range r.history.events {
		events = append(events, past.event)
	}
	return events
}
