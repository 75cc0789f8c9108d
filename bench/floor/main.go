// Floor is the least that a gRPC policy server can cost: it decodes an Authorize
// request with stock grpc-go, and allows it at once.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"
	"os/signal"

	"google.golang.org/grpc"

	pb "example.com/interlock/proto/interlock/v1"
)

type floor struct {
	pb.UnimplementedPolicyServiceServer
}

func (floor) Authorize(context.Context, *pb.AuthorizeRequest) (*pb.AuthorizeResponse, error) {
	return &pb.AuthorizeResponse{Verdict: pb.Verdict_VERDICT_ALLOW}, nil
}

func main() {
	address := flag.String("listen", "127.0.0.1:7420", "the `ADDR` to serve gRPC on")
	flag.Parse()
	if err := serve(*address); err != nil {
		log.Fatal(err)
	}
}

func serve(address string) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	s := grpc.NewServer()
	pb.RegisterPolicyServiceServer(s, floor{})
	context.AfterFunc(interrupted, s.Stop)
	return s.Serve(l)
}
