package search

import "golang.org/x/sys/cpu"

//go:generate go run -modfile=../../.ci/tools.mod generate.go -out kernel_amd64.s -stubs kernel_amd64.go -pkg search

func leastKey(blocks []block, row []float32, length, wait float32) uint32 {
	if !cpu.X86.HasAVX2 {
		return portableLeastKey(blocks, row, length, wait)
	}
	return vectorLeastKey(&blocks[0].ready[0], &row[:len(blocks)*blockLanes][0], len(blocks), length, wait)
}
