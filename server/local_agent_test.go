package server

import (
	"testing"

	"google.golang.org/grpc/codes"

	pb "example.com/interlock/proto/interlock/v1"
)

func TestTheLocalAgentIsOnlyAnAgentAndOnlyInItsOwnProcess(t *testing.T) {
	f := serve(t, setup{})
	earlier := f.start()
	bot := f.as("bot", pb.Role_ROLE_AGENT, "desk")
	bots := must(f.StartRun(bot, &pb.StartRunRequest{Pack: "desk"})).RunId
	token := f.server.LocalAgentToken()
	local := f.withToken(token)

	ok(t, errOf(f.Authorize(local, propose(earlier, "PING"))))
	refused(t, errOf(f.Authorize(local, propose(bots, "PING"))), codes.NotFound, pb.CodeRunUnknown)
	err := errOf(f.ListTokens(local, new(pb.ListTokensRequest)))
	refused(t, err, codes.PermissionDenied, pb.CodeOperatorRequired)
	err = errOf(f.GetCaller(f.agent, new(pb.GetCallerRequest)))
	refused(t, err, codes.Unauthenticated, pb.CodeTokenRequired)

	replica := serve(t, setup{dir: f.dir})
	err = errOf(replica.GetCaller(replica.withToken(token), new(pb.GetCallerRequest)))
	refused(t, err, codes.Unauthenticated, pb.CodeTokenInvalid)
}
