package server

import (
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

func TestATileShowsWhatRulesTakeForTheLatest(t *testing.T) {
	const text = `{format: 1, name: oven, actions: {read: {result: OVEN}},
		sources: {OVEN: {trust: trusted, ids: digest, fields: {value: number}}},
		tiles: [{label: Heat, source: OVEN, unit: C}]}`
	pack := must(policy.CompileFiles(map[string]string{"policy.yaml": text}))
	f := serve(t, setup{packs: []*policy.Pack{pack}}).withHTTP(HTTPConfig{})
	run := must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "oven"})).RunId
	v := f.asOperator()
	for _, c := range []struct {
		value any
		want  string
	}{{95, "Heat 95 C"}, {20, "Heat 20 C"}, {95, "Heat 95 C"}, {"hot", "Heat – No reading"}} {
		allowed := f.decides(propose(run, "read"), allow).DecisionId
		f.executed(allowed, must(structpb.NewValue(c.value)))
		v.visit("GET", "/runs/"+run).shows(t, 200, c.want)
	}
}
