//go:build !amd64

package search

func leastKey(blocks []block, row []float32, length, wait float32) uint32 {
	return portableLeastKey(blocks, row, length, wait)
}
