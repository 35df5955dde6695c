// Package learn is the learning core: small neural networks in float32, their optimiser, and the methods
// that train them. It has no word of clouds. After the first batch of a given size, a training step allocates nothing.
package learn

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

//go:generate go run -modfile=../../../.ci/tools.mod generate.go -out kernel_amd64.s -stubs kernel_amd64.go -pkg learn

// A Matrix is stored row by row. In a batch, a row is one sample.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix gives a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Matrix{rows, cols, make([]float32, rows*cols)} }

// Row gives one row, to read or to write.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols] }

// Part gives the rows from first up to end, which share the matrix's data.
func (m Matrix) Part(first, end int) Matrix {
	return Matrix{end - first, m.Cols, m.Data[first*m.Cols : end*m.Cols]}
}

// Resize gives the matrix a new shape and any content. It allocates only to grow.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float32, rows*cols)
	}
	m.Rows, m.Cols, m.Data = rows, cols, m.Data[:rows*cols]
}

// reshaped gives the same data with rows of another length.
func (m Matrix) reshaped(cols int) Matrix { return Matrix{len(m.Data) / cols, cols, m.Data} }

func (m *Matrix) transpose(from Matrix) {
	m.Resize(from.Cols, from.Rows)
	for i := range from.Rows {
		for j, v := range from.Row(i) {
			m.Data[j*m.Cols+i] = v
		}
	}
}

// addProduct adds a, or its transpose, times b to c. The kernel and gonum round differently,
// so trained weights may differ between processors that have AVX2 and those that do not.
func addProduct(c, a, b Matrix, transposed bool) {
	rows, depth := a.Rows, a.Cols
	if transposed {
		rows, depth = depth, rows
	}
	if rows != c.Rows || depth != b.Rows || b.Cols != c.Cols || len(a.Data) != rows*depth || len(b.Data) != depth*c.Cols || len(c.Data) != rows*c.Cols {
		panic("learn: the matrices of a product do not fit")
	}
	if len(c.Data) > 0 && depth > 0 && !addProductByKernel(c, a, b, transposed) {
		addProductByGonum(c, a, b, transposed)
	}
}

func addProductByGonum(c, a, b Matrix, transposed bool) {
	general := func(m Matrix) blas32.General {
		return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Cols, Data: m.Data}
	}
	form := blas.NoTrans
	if transposed {
		form = blas.Trans
	}
	blas32.Gemm(form, blas.NoTrans, 1, general(a), general(b), 1, general(c))
}
