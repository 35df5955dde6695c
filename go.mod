module github.com/virga/virga

go 1.26.8

require (
	github.com/klauspost/compress v1.20.5
	golang.org/x/text v0.45.0
	gonum.org/v1/gonum v0.17.0
)

require github.com/valyala/fastjson v1.6.10

require github.com/google/btree v1.1.3 // indirect
