package server

import (
	"context"
	"time"

	"go.uber.org/zap"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	probeInterval = time.Second
	probeTimeout  = 5 * time.Second
)

// probe makes the server's health follow whether its ledger takes a write. No call
// is refused for that: each finds out for itself.
func (s *Server) probe(life context.Context) {
	ctx, cancel := context.WithTimeout(life, probeTimeout)
	defer cancel()
	err := s.service.store.Ping(ctx)
	ready := err == nil
	if life.Err() != nil || ready == s.service.ready.Load() {
		return
	}
	if err != nil {
		s.service.log.Error("not ready: the ledger takes no writes", zap.Error(err))
	} else {
		s.service.log.Info("ready again: the ledger takes writes")
	}
	s.setReady(ready)
}

func (s *Server) setReady(ready bool) {
	s.service.ready.Store(ready)
	status := healthpb.HealthCheckResponse_NOT_SERVING
	if ready {
		status = healthpb.HealthCheckResponse_SERVING
	}
	s.health.SetServingStatus("", status)
	s.health.SetServingStatus(pb.PolicyService_ServiceDesc.ServiceName, status)
}
