//go:build unix

package external

import (
	"os"
	"os/exec"
	"syscall"
)

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killGroup has no error, since the only likely one is that all have ended already.
func killGroup(p *os.Process) { syscall.Kill(-p.Pid, syscall.SIGKILL) }
