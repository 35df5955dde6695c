//go:build !linux

package cluster

func useHugePages([]byte) {}
