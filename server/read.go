package server

import "context"

// read serves every RPC that looks at a run's state and records nothing of its own. It
// can still conflict, because to load a run that has been idle too long expires it.
func read[Resp any](
	ctx context.Context, s *service, sub subject, look policyCall[Resp],
) (Resp, error) {
	return retryConflicts(ctx, func() (Resp, error) { return attemptRead(ctx, s, sub, look) })
}

// inspect is read for a look that brings no text, and so needs no key for the run's secrets.
func inspect[Resp any](
	ctx context.Context, s *service, runID string, look policyCall[Resp],
) (Resp, error) {
	return read(ctx, s, subject{runID: runID, keyless: true}, look)
}

func attemptRead[Resp any](
	ctx context.Context, s *service, sub subject, look policyCall[Resp],
) (_ Resp, err error) {
	var none Resp
	run, err := s.checkOut(ctx, sub)
	if err != nil {
		return none, err
	}
	defer s.runs.Release(run, &err)
	now, err := s.prepare(ctx, sub, run)
	if err != nil {
		return none, err
	}
	return look(run.State(), now)
}
