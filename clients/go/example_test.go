package interlock_test

import (
	"context"
	"fmt"
	"log"

	interlock "example.com/interlock/clients/go"
	pb "example.com/interlock/proto/interlock/v1"
)

type Refund struct {
	Amount int64  `json:"amount"`
	To     string `json:"to"`
}

func Example() {
	conn, stop := serve() // in a program: grpc.NewClient("127.0.0.1:7420", ...)
	defer stop()

	ctx := context.Background()
	req := &pb.StartRunRequest{Pack: "refunds", Task: "Refund Ada."}
	run, err := interlock.Start(ctx, conn, req, interlock.Options{})
	if err != nil {
		log.Fatal(err)
	}
	refund := interlock.Guard(run, "refund", func(_ context.Context, r Refund) (string, error) {
		return fmt.Sprintf("refunded %d to %s", r.Amount, r.To), nil
	})

	result, _ := refund(ctx, Refund{Amount: 40, To: "ada"})
	fmt.Println(string(result))
	_, err = refund(ctx, Refund{Amount: 5000, To: "ada"})
	fmt.Println(err)

	ended, _ := run.Finish(ctx, "", nil)
	fmt.Println(ended.GetProgress().GetStatus())
	// Output:
	// "refunded 40 to ada"
	// Interlock refused this call, so it did not run.
	// RULE_FAILED: rule cap does not hold (hint: refund at most 1000)
	// RUN_STATUS_COMPLETE
}
