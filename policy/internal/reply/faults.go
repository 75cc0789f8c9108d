package reply

import pb "example.com/interlock/proto/interlock/v1"

// The ways in which a model's text cannot be read. The hint depends on the dialect, and
// is added last.

func malformed(message string) *pb.Reason {
	return &pb.Reason{Code: pb.CodeReplyMalformed, Message: message}
}

func ambiguous(message string) *pb.Reason {
	return &pb.Reason{Code: pb.CodeReplyAmbiguous, Message: message}
}

func tooLarge(message string) *pb.Reason {
	return &pb.Reason{Code: pb.CodeReplyTooLarge, Message: message}
}

func wrongKey(key, message string) *pb.Reason {
	return &pb.Reason{Code: pb.CodeReplyKeysInvalid, Field: key, Message: message}
}

func withHint(hint string, faults ...*pb.Reason) []*pb.Reason {
	for _, fault := range faults {
		fault.Hint = hint
	}
	return faults
}
