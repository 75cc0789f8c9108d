package engine

import (
	"context"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
	"example.com/interlock/bench/internal/proc"
)

// A grpcServer is a process and the one connection that its callers share, as
// those of a gRPC client do.
type grpcServer struct {
	*proc.Process
	conn *grpc.ClientConn
}

// startGRPC runs a program whose last argument is listen and then an address.
func (l Launcher) startGRPC(
	ctx context.Context, dir, program, listen string, args ...string,
) (grpcServer, error) {
	address, err := freeAddress()
	if err != nil {
		return grpcServer{}, err
	}
	p, err := l.start(ctx, dir, address, program, append(args, listen+address)...)
	if err != nil {
		return grpcServer{}, err
	}
	conn, err := grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return grpcServer{}, errors.Join(err, p.Stop())
	}
	return grpcServer{p, conn}, nil
}

func (s grpcServer) Stop() error {
	_ = s.conn.Close() // fails only if it is closed already
	return s.Process.Stop()
}

// caller sends encoded requests to a method, and has verdict read each reply.
func (s grpcServer) caller(
	ctx context.Context, method string, requests [][]byte, verdict func(reply []byte) (bool, error),
) load.Caller {
	var reply []byte
	return func(i int) (bool, error) {
		if err := s.conn.Invoke(ctx, method, &requests[i], &reply, rawMessages...); err != nil {
			return false, err
		}
		return verdict(reply)
	}
}

var rawMessages = []grpc.CallOption{grpc.ForceCodecV2(rawCodec{})}

// rawCodec passes each message, a *[]byte, as it is.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(*v.(*[]byte))}, nil
}

func (rawCodec) Unmarshal(data mem.BufferSlice, v any) error {
	into := v.(*[]byte)
	*into = (*into)[:0]
	for _, buffer := range data {
		*into = append(*into, buffer.ReadOnlyData()...)
	}
	return nil
}

// encode returns the request for each case, as it goes on the wire.
func encode[M proto.Message](cases []mix.Case, request func(mix.Case) M) ([][]byte, error) {
	requests := make([][]byte, len(cases))
	for i, c := range cases {
		encoded, err := proto.Marshal(request(c))
		if err != nil {
			return nil, err
		}
		requests[i] = encoded
	}
	return requests, nil
}

// enumAt follows field numbers into a message, and returns the enum at their end.
// Like protobuf, it takes one that is absent as 0, which no engine has for a verdict.
func enumAt(message []byte, path ...protowire.Number) int32 {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		value := message[protowire.SizeTag(number):size]
		switch {
		case number != path[0]: // another field
		case kind == protowire.VarintType && len(path) == 1:
			enum, _ := protowire.ConsumeVarint(value)
			return int32(enum)
		case kind == protowire.BytesType && len(path) > 1:
			inner, _ := protowire.ConsumeBytes(value)
			return enumAt(inner, path[1:]...)
		}
		message = message[size:]
	}
	return 0
}

// bytesAt returns the content of a message's field, or nil if it is absent.
func bytesAt(message []byte, field protowire.Number) []byte {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if number == field && kind == protowire.BytesType {
			content, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):size])
			return content
		}
		message = message[size:]
	}
	return nil
}
