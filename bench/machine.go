package main

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

type hardware struct {
	CPU        string `json:"cpu"`
	Cores      int    `json:"cores"`
	Memory     string `json:"memory"`
	Kernel     string `json:"kernel"`
	FileSystem string `json:"file_system"`
}

func findHardware(scratch string) (hardware, error) {
	kernel, err := lastLine("uname", "-srm")
	if err != nil {
		return hardware{}, err
	}
	fileSystem, err := lastLine("df", "--output=fstype", scratch)
	if err != nil {
		return hardware{}, err
	}
	if fileSystem == "tmpfs" {
		return hardware{}, fmt.Errorf("%s is in memory, where nothing is durable\n"+
			"hint: name a folder on a disk with --scratch", scratch)
	}
	return hardware{
		CPU:        procValue("cpuinfo", "model name"),
		Cores:      runtime.NumCPU(),
		Memory:     procValue("meminfo", "MemTotal"),
		Kernel:     kernel,
		FileSystem: fileSystem,
	}, nil
}

// procValue returns "unknown" for a key that this kind of machine lacks.
func procValue(file, key string) string {
	text, _ := os.ReadFile("/proc/" + file)
	line := regexp.MustCompile(`(?m)^` + key + `\s*:\s*(.+)`)
	if match := line.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}

// findVersions reads each Go program's own record of how it was built.
func findVersions(s settings) (map[string]string, error) {
	versions := map[string]string{}
	programs := []string{"interlock"}
	if !s.NoPeers {
		programs = append(programs, "opa", "cerbos")
	}
	for _, program := range programs {
		built, err := buildinfo.ReadFile(filepath.Join(s.Bin, program))
		if err != nil {
			return nil, err
		}
		if program == "interlock" {
			built.Main.Version = s.Commit // Go records none for a build in a git worktree
		}
		versions[program] = built.Main.Version + " " + built.GoVersion
	}
	postgres, err := lastLine(filepath.Join(s.Postgres, "postgres"), "--version")
	if err != nil {
		return nil, err
	}
	versions["postgres"] = postgres
	return versions, nil
}

// lastLine runs a program, and returns the last line that it prints.
func lastLine(program string, args ...string) (string, error) {
	output, err := exec.Command(program, args...).Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", program, err)
	}
	text := strings.TrimSpace(string(output))
	return text[strings.LastIndexByte(text, '\n')+1:], nil
}
