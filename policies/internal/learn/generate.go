//go:build ignore

// This program writes the AVX2 kernels: of the matrix product, of ReLU and of Adam.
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
	rectify()
	gate()
	adam()
	Generate()
}

// eachVector repeats body for n numbers, a multiple of 8 above 0, of some arrays.
func eachVector(body func(at []Mem), arrays ...string) {
	n, i := Load(Param("n"), GP64()), GP64()
	var at []Mem
	for _, name := range arrays {
		at = append(at, Mem{Base: Load(Param(name), GP64()), Index: i, Scale: 4})
	}
	XORQ(i, i)
	Label("next")
	body(at)
	ADDQ(Imm(8), i)
	CMPQ(i, n)
	JB(LabelRef("next"))
	VZEROUPPER()
	RET()
}

func zeros() reg.VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// As whole numbers, negative floats are negative too.
func rectify() {
	TEXT("rectify", NOSPLIT, "func(values *float32, n uintptr)")
	Pragma("noescape")
	zero, v := zeros(), YMM()
	eachVector(func(at []Mem) {
		VPMAXSD(at[0], zero, v)
		VMOVUPS(v, at[0])
	}, "values")
}

func gate() {
	TEXT("gate", NOSPLIT, "func(gradient, outputs *float32, n uintptr)")
	Pragma("noescape")
	zero, v := zeros(), YMM()
	eachVector(func(at []Mem) {
		VMOVUPS(at[1], v)
		VPCMPGTD(zero, v, v)
		VPAND(at[0], v, v)
		VMOVUPS(v, at[0])
	}, "gradient", "outputs")
}

func adam() {
	TEXT("adam", NOSPLIT, "func(weights, gradients, means, variances, constants *float32, n uintptr)")
	Pragma("noescape")
	constants := Load(Param("constants"), GP64())
	constant := func(i int) reg.VecVirtual {
		v := YMM()
		VBROADCASTSS(Mem{Base: constants, Disp: 4 * i}, v)
		return v
	}
	beta1, rest1, beta2, rest2, floor, rate, least := constant(0), constant(1), constant(2), constant(3), constant(4), constant(5), constant(6)
	eachVector(func(at []Mem) {
		mean, variance, term := YMM(), YMM(), YMM()
		decay := func(moment reg.VecVirtual, beta reg.VecVirtual, stored Mem) {
			VMULPS(stored, beta, moment)
			VADDPS(term, moment, moment)
			VADDPS(floor, moment, moment)
			VMOVUPS(moment, stored)
		}
		VMULPS(at[1], rest1, term)
		decay(mean, beta1, at[2])
		VMULPS(at[1], rest2, term)
		VMULPS(at[1], term, term)
		decay(variance, beta2, at[3])
		VSQRTPS(variance, variance)
		VADDPS(least, variance, variance)
		VMULPS(rate, mean, mean)
		VDIVPS(variance, mean, mean)
		VMOVUPS(at[0], term)
		VSUBPS(mean, term, term)
		VMOVUPS(term, at[0])
	}, "weights", "gradients", "means", "variances")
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
