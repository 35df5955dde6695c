//go:build !amd64

package learn

func rectifyVectors([]float32) int                        { return 0 }
func gateVectors(_, _ []float32) int                      { return 0 }
func adamVectors(_, _, _, _ []float32, _ *[7]float32) int { return 0 }
