package server

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha512"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger"
)

// A ticket is how a request with a request id finds its answer again. Both may
// hold a secret. So the ledger has only a keyed digest of the request, and the
// answer under a key that takes both the server's key and that request to make.
type ticket struct {
	caller, requestID string
	digest            []byte
	box               cipher.AEAD
}

// ticketFor returns nil for a request that has no id.
func (s *service) ticketFor(ctx context.Context, req writeRequest) (*ticket, error) {
	t := &ticket{caller: callerOf(ctx).Name, requestID: req.GetRequestId()}
	if t.requestID == "" {
		return nil, nil
	}
	if size := len(t.requestID); size > pb.MaxLabelBytes {
		return nil, invalid("request_id", fmt.Sprintf("%d bytes, and the limit is %d", size, pb.MaxLabelBytes))
	}
	content, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(fmt.Appendln(nil, t.caller, proto.MessageName(req)), req)
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha512.New, s.keys.requests)
	mac.Write(content)
	sum := mac.Sum(nil)
	block, err := aes.NewCipher(sum[:32])
	if err != nil {
		return nil, err
	}
	t.digest = sum[32:]
	t.box, err = cipher.NewGCMWithRandomNonce(block)
	return t, err
}

// seal returns what the ledger keeps of resp, which is nil if t is.
func (t *ticket) seal(resp proto.Message) (*ledger.Answer, error) {
	if t == nil {
		return nil, nil
	}
	plain, err := proto.Marshal(resp)
	return &ledger.Answer{Caller: t.caller, RequestID: t.requestID, Digest: t.digest, Response: t.box.Seal(nil, nil, plain, nil)}, err
}

// replay returns the first answer to a request, or nil if there is none.
func replay[Resp proto.Message](ctx context.Context, store ledger.Store, t *ticket) (none Resp, err error) {
	if t == nil {
		return none, nil
	}
	stored, err := store.Answer(ctx, t.caller, t.requestID)
	if stored == nil {
		return none, err
	}
	if !hmac.Equal(stored.Digest, t.digest) {
		return none, &policy.Error{Code: pb.CodeRequestIDReused, Field: "request_id", Message: "it was used for a request with other content"}
	}
	plain, err := t.box.Open(nil, nil, stored.Response, nil)
	if err != nil {
		return none, mark(fmt.Errorf("a stored answer was changed: %w", err))
	}
	m := none.ProtoReflect().New()
	if err := proto.Unmarshal(plain, m.Interface()); err != nil {
		return none, err
	}
	m.Set(m.Descriptor().Fields().ByName("replayed"), protoreflect.ValueOfBool(true))
	return m.Interface().(Resp), nil
}
