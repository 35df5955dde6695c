//go:build ignore

// This program writes the AVX2 kernels of the matrix product.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Six rows of two vectors take 12 of the 16 registers, which leaves two for b and one for a.
const mostRows = 6

func main() {
	for rows := 1; rows <= mostRows; rows++ {
		tile(fmt.Sprint("wide", rows), rows, 2, false)
		tile(fmt.Sprint("narrow", rows), rows, 1, true)
	}
	Generate()
}

// tile adds a times b to some rows of c: to 16 columns, or to those of 8 that mask selects. Strides are in bytes.
func tile(name string, rows, vectors int, masked bool) {
	TEXT(name, NOSPLIT, "func(c, a, b *float32, cRow, aRow, aStep, bRow, depth uintptr, mask *int32)")
	Pragma("noescape")
	param := func(name string) reg.Register { return Load(Param(name), GP64()) }
	c, a, b := param("c"), param("a"), param("b")
	cRow, aRow, aStep, bRow, depth := param("cRow"), param("aRow"), param("aStep"), param("bRow"), param("depth")
	load, store := VMOVUPS, VMOVUPS
	if masked {
		mask := YMM()
		VMOVUPS(Mem{Base: param("mask")}, mask)
		load = func(ops ...Op) { VMASKMOVPS(ops[0], mask, ops[1]) }
		store = func(ops ...Op) { VMASKMOVPS(ops[0], mask, ops[1]) }
	}

	sums := make([][]reg.VecVirtual, rows)
	eachSum := func(do func(sum reg.VecVirtual, at Mem)) {
		row := GP64()
		MOVQ(c, row)
		for i := range sums {
			for j, sum := range sums[i] {
				do(sum, Mem{Base: row, Disp: 32 * j})
			}
			ADDQ(cRow, row)
		}
	}
	for i := range sums {
		for range vectors {
			sums[i] = append(sums[i], YMM())
		}
	}
	eachSum(func(sum reg.VecVirtual, at Mem) { load(at, sum) })

	// An address can reach three rows from one base, so the other three have a base of their own.
	bases := []reg.Register{a}
	if rows > 3 {
		lower := GP64()
		LEAQ(Mem{Base: a, Index: aRow, Scale: 2}, lower)
		ADDQ(aRow, lower)
		bases = append(bases, lower)
	}
	Label("next")
	var factors []reg.VecVirtual
	for j := range vectors {
		factors = append(factors, YMM())
		load(Mem{Base: b, Disp: 32 * j}, factors[j])
	}
	for i := range sums {
		at, scalar := Mem{Base: bases[i/3]}, YMM()
		if i%3 > 0 {
			at.Index, at.Scale = aRow, uint8(i%3)
		}
		VBROADCASTSS(at, scalar)
		for j, sum := range sums[i] {
			VFMADD231PS(factors[j], scalar, sum)
		}
	}
	for _, base := range bases {
		ADDQ(aStep, base)
	}
	ADDQ(bRow, b)
	DECQ(depth)
	JNZ(LabelRef("next"))

	eachSum(func(sum reg.VecVirtual, at Mem) { store(sum, at) })
	VZEROUPPER()
	RET()
}
