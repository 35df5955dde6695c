package learn

// An Extent is a height and a width.
type Extent struct{ Height, Width int }

// Convolution slides filters over an image in steps of one. A sample holds its pixels row by row,
// each with all its channels, and so does the output.
type Convolution struct {
	Image, Kernel Extent
	Padding       Extent // of zeros on each side
	Filters       int

	// Every patch of every image becomes a row, which makes the convolution one dense layer and one large product.
	dense               Dense
	channels            int
	out                 Extent
	patches, inGradient Matrix
}

func (c *Convolution) fit(inputs int) (int, []*parameter) {
	c.channels = inputs / (c.Image.Height * c.Image.Width)
	c.out = Extent{c.Image.Height + 2*c.Padding.Height - c.Kernel.Height + 1, c.Image.Width + 2*c.Padding.Width - c.Kernel.Width + 1}
	if c.channels*c.Image.Height*c.Image.Width != inputs || c.out.Height < 1 || c.out.Width < 1 {
		panic("learn: a convolution does not fit its input")
	}
	c.dense.Outputs = c.Filters
	_, parameters := c.dense.fit(c.Kernel.Height * c.Kernel.Width * c.channels)
	return c.out.Height * c.out.Width * c.Filters, parameters
}

// eachStretch pairs every row of every patch with the pixels that it covers, padding left out.
func (c *Convolution) eachStretch(patches, images Matrix, visit func(patch, pixels []float32)) {
	for row := range patches.Rows {
		positions := c.out.Height * c.out.Width
		image, patch := images.Row(row/positions), patches.Row(row)
		top, left := row%positions/c.out.Width-c.Padding.Height, row%c.out.Width-c.Padding.Width
		from, to := max(left, 0), min(left+c.Kernel.Width, c.Image.Width)
		for y := max(top, 0); y < min(top+c.Kernel.Height, c.Image.Height) && from < to; y++ {
			pixels := image[(y*c.Image.Width+from)*c.channels : (y*c.Image.Width+to)*c.channels]
			visit(patch[((y-top)*c.Kernel.Width+from-left)*c.channels:][:len(pixels)], pixels)
		}
	}
}

func (c *Convolution) forward(in Matrix) Matrix {
	positions := c.out.Height * c.out.Width
	c.patches.Resize(in.Rows*positions, c.dense.weights.value.Rows)
	if c.Padding != (Extent{}) {
		clear(c.patches.Data)
	}
	c.eachStretch(c.patches, in, func(patch, pixels []float32) { copy(patch, pixels) })
	return c.dense.forward(c.patches).reshaped(positions * c.Filters)
}

func (c *Convolution) backward(outGradient Matrix, want wanted) Matrix {
	patchGradient := c.dense.backward(outGradient.reshaped(c.Filters), want)
	if !want.input {
		return Matrix{}
	}
	c.inGradient.Resize(outGradient.Rows, c.Image.Height*c.Image.Width*c.channels)
	clear(c.inGradient.Data)
	c.eachStretch(patchGradient, c.inGradient, func(patch, pixels []float32) { add(pixels, patch) })
	return c.inGradient
}
