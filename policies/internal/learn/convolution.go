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
	stretches           []stretch
	patches, inGradient Matrix
}

func (c *Convolution) fit(inputs int) (int, []*parameter) {
	c.channels = inputs / (c.Image.Height * c.Image.Width)
	c.out = Extent{c.Image.Height + 2*c.Padding.Height - c.Kernel.Height + 1, c.Image.Width + 2*c.Padding.Width - c.Kernel.Width + 1}
	if c.channels*c.Image.Height*c.Image.Width != inputs || c.out.Height < 1 || c.out.Width < 1 {
		panic("learn: a convolution does not fit its input")
	}
	c.dense.Outputs = c.Filters
	c.findStretches()
	_, parameters := c.dense.fit(c.Kernel.Height * c.Kernel.Width * c.channels)
	return c.out.Height * c.out.Width * c.Filters, parameters
}

// A stretch is a row of a patch, and the pixels that it covers, as positions in one sample's patches and in its image.
type stretch struct{ patch, pixels, length int32 }

// findStretches leaves the padding out, and joins stretches that follow each other on both sides.
func (c *Convolution) findStretches() {
	for position := range c.out.Height * c.out.Width {
		top, left := position/c.out.Width-c.Padding.Height, position%c.out.Width-c.Padding.Width
		from, to := max(left, 0), min(left+c.Kernel.Width, c.Image.Width)
		for y := max(top, 0); y < min(top+c.Kernel.Height, c.Image.Height) && from < to; y++ {
			patch := (position*c.Kernel.Height+y-top)*c.Kernel.Width + from - left
			s := stretch{int32(patch * c.channels), int32((y*c.Image.Width + from) * c.channels), int32((to - from) * c.channels)}
			if last := len(c.stretches) - 1; last >= 0 && s.patch-c.stretches[last].patch == c.stretches[last].length && s.pixels-c.stretches[last].pixels == c.stretches[last].length {
				c.stretches[last].length += s.length
			} else {
				c.stretches = append(c.stretches, s)
			}
		}
	}
}

// plain reports whether the patches are just the image.
func (c *Convolution) plain() bool { return len(c.stretches) == 1 && c.Padding == Extent{} }

func (c *Convolution) forward(in Matrix) Matrix {
	positions, size := c.out.Height*c.out.Width, c.dense.weights.value.Rows
	if c.plain() {
		return c.dense.forward(in.reshaped(size)).reshaped(positions * c.Filters)
	}
	if c.patches.Resize(in.Rows, positions*size); c.Padding != (Extent{}) {
		clear(c.patches.Data)
	}
	for i := range in.Rows {
		patches, image := c.patches.Row(i), in.Row(i)
		for _, s := range c.stretches {
			if s.length == 4 { // a call would take far longer
				*(*[4]float32)(patches[s.patch:]) = [4]float32(image[s.pixels:])
			} else {
				copy(patches[s.patch:][:s.length], image[s.pixels:])
			}
		}
	}
	return c.dense.forward(c.patches.reshaped(size)).reshaped(positions * c.Filters)
}

func (c *Convolution) backward(outGradient Matrix, want wanted) Matrix {
	patchGradient, pixels := c.dense.backward(outGradient.reshaped(c.Filters), want), c.Image.Height*c.Image.Width*c.channels
	if !want.input {
		return Matrix{}
	} else if c.plain() {
		return patchGradient.reshaped(pixels)
	}
	c.inGradient.Resize(outGradient.Rows, pixels)
	clear(c.inGradient.Data)
	patchGradient = patchGradient.reshaped(c.patches.Cols)
	for i := range outGradient.Rows {
		for _, s := range c.stretches {
			add(c.inGradient.Row(i)[s.pixels:][:s.length], patchGradient.Row(i)[s.patch:])
		}
	}
	return c.inGradient
}
