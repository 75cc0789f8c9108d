package command

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test binary act as the program that a command runs.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "child" {
		os.Exit(m.Run())
	}
	if err := runChild(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
}

func runChild(role string, args []string) error {
	switch role {
	case "arguments":
		fmt.Printf("%q", args)
	case "print":
		fmt.Print(args[0])
	case "garble":
		fmt.Print("a\xffb")
	case "environment":
		fmt.Print(strings.Join(os.Environ(), "\n"))
	case "cat":
		data, err := os.ReadFile(args[0])
		fmt.Printf("%s", data)
		return err
	case "stdin":
		n, err := io.Copy(io.Discard, os.Stdin)
		fmt.Print(n)
		return err
	case "fail":
		return fmt.Errorf("%s", args[0])
	case "hold": // keep a connection to the test open until either side ends
		conn, err := net.Dial("tcp", args[0])
		if err != nil {
			return err
		}
		fmt.Print("!")
		_, err = io.Copy(io.Discard, conn)
		return err
	case "spawn":
		return spawn(args[0], args[1])
	}
	return nil
}

// spawn starts a grandchild that holds a connection to address, and then does as told.
func spawn(address, then string) error {
	grandchild := exec.Command(os.Args[0], "child", "hold", address)
	grandchild.Stderr = os.Stderr
	connected, err := grandchild.StdoutPipe()
	if err != nil {
		return err
	}
	if err := grandchild.Start(); err != nil {
		return err
	}
	if _, err := connected.Read(make([]byte, 1)); err != nil || then == "exit" {
		return err
	}
	for then == "flood" {
		fmt.Print("flood")
	}
	return grandchild.Wait()
}

func child(t *testing.T, args ...string) Command {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	return Command{Argv: append([]string{program, "child"}, args...)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}
