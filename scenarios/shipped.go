package scenarios

import (
	"embed"
	"io/fs"
)

//go:embed examples/*.toml papers/*.toml benchmarks/*.toml
var shipped embed.FS

// Shipped holds the scenario files that come with Virga, as FOLDER/NAME.toml.
// Each begins with a comment that says what it is.
func Shipped() fs.FS { return shipped }
