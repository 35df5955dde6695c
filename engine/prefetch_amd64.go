package engine

import "unsafe"

//go:noescape
func prefetch(p unsafe.Pointer, lines uintptr)
