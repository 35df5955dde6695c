package learn

import "golang.org/x/sys/cpu"

// Each of these does as many whole vectors as it can, and says how many numbers that was. They round as the plain loops do.

func whole(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ 7
}

func rectifyVectors(values []float32) int {
	n := whole(len(values))
	if n > 0 {
		rectify(&values[0], uintptr(n))
	}
	return n
}

func gateVectors(gradient, outputs []float32) int {
	n := whole(len(gradient))
	if n > 0 {
		gate(&gradient[0], &outputs[:n][0], uintptr(n))
	}
	return n
}

func adamVectors(weights, gradients, means, variances []float32, constants *[7]float32) int {
	n := whole(len(gradients))
	if n > 0 {
		adam(&weights[:n][0], &gradients[0], &means[:n][0], &variances[:n][0], &constants[0], uintptr(n))
	}
	return n
}
