//go:build !amd64

package learn

func addProductByKernel(c, a, b Matrix, transposed bool) bool { return false }
