//go:build ignore

// This program writes the AVX2 form of portableLeastKey.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	numbers := GLOBL("numbers", RODATA|NOPTR)
	for i, v := range []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 0xffffff00} {
		DATA(4*i, U32(v))
	}
	TEXT("vectorLeastKey", NOSPLIT, "func(blocks, row *float32, count int, length, wait float32) uint32")
	Pragma("noescape")
	blocks, row, count := Load(Param("blocks"), GP64()), Load(Param("row"), GP64()), Load(Param("count"), GP64())
	length, wait, lanes, eight, mask, zero, least := YMM(), YMM(), YMM(), YMM(), YMM(), YMM(), YMM()
	for _, p := range []struct {
		name string
		into Op
	}{{"length", length}, {"wait", wait}} {
		at, _ := Param(p.name).Resolve()
		VBROADCASTSS(at.Addr, p.into)
	}
	VMOVDQU(numbers, lanes)
	VPBROADCASTD(numbers.Offset(32), eight)
	VPBROADCASTD(numbers.Offset(36), mask)
	VXORPS(zero, zero, zero)
	VPCMPEQD(least, least, least)

	Label("next")
	field := func(i int) Mem { return Mem{Base: blocks, Disp: 32 * i} }
	ready, takes, cost, over := YMM(), YMM(), YMM(), YMM()
	VMOVUPS(field(0), ready)
	VMULPS(Mem{Base: row}, length, takes)
	VADDPS(takes, ready, over)
	VSUBPS(field(3), over, over)
	VMAXPS(zero, over, over)
	VMULPS(field(2), over, over)
	VMULPS(wait, ready, cost)
	VMULPS(field(1), takes, takes)
	VADDPS(takes, cost, cost)
	VADDPS(over, cost, cost)
	VPAND(mask, cost, cost)
	VPOR(lanes, cost, cost)
	VPMINUD(cost, least, least)
	VPADDD(eight, lanes, lanes)
	ADDQ(U32(128), blocks)
	ADDQ(U8(32), row)
	DECQ(count)
	JNZ(LabelRef("next"))

	half, key := XMM(), GP32()
	VEXTRACTI128(U8(1), least, half)
	VPMINUD(half, least.AsX(), least.AsX())
	for _, shuffle := range []uint8{0x4e, 0xb1} {
		VPSHUFD(U8(shuffle), least.AsX(), half)
		VPMINUD(half, least.AsX(), least.AsX())
	}
	VMOVD(least.AsX(), key)
	VZEROUPPER()
	Store(key, ReturnIndex(0))
	RET()
	Generate()
}
