//go:build !unix

package external

import (
	"os"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

// killGroup ends only the process itself, since there are no groups here.
func killGroup(p *os.Process) { p.Kill() }
