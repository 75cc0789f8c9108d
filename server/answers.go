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
	"example.com/interlock/server/internal/auth"
	"example.com/interlock/server/internal/ledger"
)

// An answerKey is how a request with a request id finds its answer again. Both may
// hold a secret. So the ledger has only a keyed digest of the request, and the
// answer under a cipher that takes both the server's key and that request to make.
//
// A request with no id has a nil key, which stores nothing and finds nothing.
type answerKey struct {
	caller    string
	requestID string
	digest    []byte
	cipher    cipher.AEAD
}

var errRequestIDReused = &policy.Error{
	Code:    pb.CodeRequestIDReused,
	Field:   "request_id",
	Message: "it was used for a request with other content",
}

func (s *service) answerKeyFor(caller *auth.Caller, req writeRequest) (*answerKey, error) {
	id := req.GetRequestId()
	if id == "" {
		return nil, nil
	}
	if len(id) > pb.MaxLabelBytes {
		message := fmt.Sprintf("%d bytes, and the limit is %d", len(id), pb.MaxLabelBytes)
		return nil, invalid("request_id", message)
	}

	prefix := fmt.Appendln(nil, caller.Name, proto.MessageName(req))
	content, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(prefix, req)
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha512.New, s.keys.requests)
	mac.Write(content)
	sum := mac.Sum(nil)
	cipherKey, digest := sum[:32], sum[32:]

	block, err := aes.NewCipher(cipherKey)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	return &answerKey{caller: caller.Name, requestID: id, digest: digest, cipher: gcm}, nil
}

// encrypt returns what the ledger keeps of resp.
func (k *answerKey) encrypt(resp proto.Message) (*ledger.Answer, error) {
	if k == nil {
		return nil, nil
	}
	plain, err := proto.Marshal(resp)
	if err != nil {
		return nil, err
	}
	return &ledger.Answer{
		Caller:    k.caller,
		RequestID: k.requestID,
		Digest:    k.digest,
		Sealed:    k.cipher.Seal(nil, nil, plain, nil),
	}, nil
}

// storedAnswer returns the first answer to a request, if it has had one.
func storedAnswer[Resp proto.Message](
	ctx context.Context, store ledger.Store, key *answerKey,
) (resp Resp, found bool, err error) {
	var none Resp
	if key == nil {
		return none, false, nil
	}
	stored, err := store.Answer(ctx, key.caller, key.requestID)
	if stored == nil {
		return none, false, err
	}
	if !hmac.Equal(stored.Digest, key.digest) {
		return none, false, errRequestIDReused
	}
	plain, err := key.cipher.Open(nil, nil, stored.Sealed, nil)
	if err != nil {
		return none, false, mark(fmt.Errorf("a stored answer was changed: %w", err))
	}
	m := none.ProtoReflect().New()
	if err := proto.Unmarshal(plain, m.Interface()); err != nil {
		return none, false, err
	}
	m.Set(m.Descriptor().Fields().ByName("replayed"), protoreflect.ValueOfBool(true))
	return m.Interface().(Resp), true, nil
}
