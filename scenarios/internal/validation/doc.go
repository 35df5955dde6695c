// Package validation has only tests. They hold whole scenarios to answers from outside Virga:
// real traces, independent calculations, worked cases and queueing theory.
package validation
