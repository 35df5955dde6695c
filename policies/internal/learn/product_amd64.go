package learn

import "golang.org/x/sys/cpu"

type kernel func(c, a, b *float32, cRow, aRow, aStep, bRow, depth uintptr, mask *int32)

// These tables never change. They are here, and not in the function, so that it need not build them on the heap.
var (
	wideKernels   = [...]kernel{wide1, wide2, wide3, wide4, wide5, wide6}
	narrowKernels = [...]kernel{narrow1, narrow2, narrow3, narrow4, narrow5, narrow6}
	masks         = [16]int32{-1, -1, -1, -1, -1, -1, -1, -1} // the eight from 8-n on select n columns
)

// addProductByKernel covers c with tiles, or reports that this processor cannot run them.
func addProductByKernel(c, a, b Matrix, transposed bool) bool {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return false
	}
	const bytes = 4
	aRow, aStep := a.Cols, 1
	if transposed {
		aRow, aStep = aStep, aRow
	}
	stride := uintptr(bytes * c.Cols)
	for col := 0; col < c.Cols; {
		kernels, width := &wideKernels, 16
		if c.Cols-col < width {
			kernels, width = &narrowKernels, min(8, c.Cols-col)
		}
		for row := 0; row < c.Rows; row += len(kernels) {
			kernels[min(len(kernels), c.Rows-row)-1](&c.Data[row*c.Cols+col], &a.Data[row*aRow], &b.Data[col],
				stride, uintptr(bytes*aRow), uintptr(bytes*aStep), stride, uintptr(b.Rows), &masks[max(0, 8-width)])
		}
		col += width
	}
	return true
}
