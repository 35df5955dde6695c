// Virga simulates cloud systems and compares their policies.
package main

import "github.com/virga/virga/scenarios/cli"

func main() { cli.Main() }
