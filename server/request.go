package server

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/footprint"
)

// maxReadBytes is the size past which gRPC refuses a request unread, with an
// error that has no details. It is above the limit so that a request which is
// somewhat too large gets an error like any other.
const maxReadBytes = 2 * pb.MaxRequestBytes

// maxWaitBytes bounds the request of a call that waits, which no pool counts.
const maxWaitBytes = 8 << 10

// smallRequestBytes is the size up to which a request cannot take much memory,
// whatever it holds. Most are smaller, and are spared an estimate.
const smallRequestBytes = 2 << 10

// codec is gRPC's own, except that it can hand over a request undecoded.
type codec struct{ encoding.CodecV2 }

var protoCodec = codec{encoding.GetCodecV2(grpcproto.Name)}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	if wire, ok := v.(*mem.BufferSlice); ok {
		data.Ref()
		*wire = data
		return nil
	}
	return c.CodecV2.Unmarshal(data, v)
}

// receive reads the call's request, and checks what holds for every request. One
// takes many times its size once it is decoded, so its size is admitted first.
func (c *call) receive(req any) error {
	var wire mem.BufferSlice
	defer func() { wire.Free() }()
	if err := c.recv(&wire); err != nil {
		return err
	}
	size, limit := wire.Len(), pb.MaxRequestBytes
	if c.waits {
		limit = maxWaitBytes
	}
	if size > limit {
		return &policy.Error{
			Code: pb.CodeLimitExceeded, Size: size, Limit: limit,
			Message: fmt.Sprintf("the request is %d bytes, and the limit is %d", size, limit),
		}
	}
	if !c.waits {
		if !c.service.bytes.take(&c.caller.bytes, size) {
			return errOverloaded
		}
		c.bytes += size
	}
	whole := wire.MaterializeToBuffer(mem.DefaultBufferPool())
	defer whole.Free()
	if size > smallRequestBytes {
		release, err := c.admitValues(whole.ReadOnlyData(), req.(proto.Message))
		if err != nil {
			return err
		}
		// The context ends with the reply, or when the caller goes. Deferred, so that
		// a caller cannot free the memory while it is being filled.
		defer func() { context.AfterFunc(c.ctx, release) }()
	}
	if decode(whole.ReadOnlyData(), req.(proto.Message)) != nil {
		return invalid("", "the request cannot be decoded: it is malformed, nested thousands deep, or holds text that is not UTF-8")
	}
	if m := req.(proto.Message).ProtoReflect(); ours(m.Descriptor()) {
		return cmp.Or(c.check(c.caller, req), understood(m))
	}
	return nil
}

// admitValues waits until there is memory for a request's values, unless they are
// too many for any request.
func (c *call) admitValues(wire []byte, req proto.Message) (release func(), err error) {
	bytes := footprint.OfWire(wire, req.ProtoReflect().Descriptor())
	if bytes > footprint.Limit {
		return nil, &policy.Error{
			Code:    pb.CodeLimitExceeded,
			Message: footprint.TooManyValues,
		}
	}
	return c.service.decoded.Take(c.ctx, c.caller.Name, bytes)
}

// understood refuses a message with a field that this release does not know. A
// newer client may have meant it to restrict the action.
func understood(m protoreflect.Message) (err error) {
	if len(m.GetUnknown()) > 0 {
		return invalid("", fmt.Sprintf("%s has a field that this server does not know", m.Descriptor().FullName()))
	}
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len() && err == nil; i++ {
		if field := fields.Get(i); field.Message() != nil && ours(field.Message()) && field.Cardinality() != protoreflect.Repeated && m.Has(field) {
			err = understood(m.Get(field).Message())
		}
	}
	return err
}

func ours(m protoreflect.MessageDescriptor) bool {
	return m.ParentFile().Package() == pb.File_interlock_v1_service_proto.Package()
}
