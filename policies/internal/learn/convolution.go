package learn

// An Extent is a height and a width, in pixels.
type Extent struct{ Height, Width int }

func (e Extent) area() int { return e.Height * e.Width }

// Convolution slides filters over an image, with a stride of one and no padding. A sample holds its pixels row by row,
// and each pixel holds all its channels. The output has the same layout, with a channel for each filter.
//
// A patch is the part of an image that the kernel covers at one position. The layer copies every patch of every image
// into a row of one matrix (the im2col method), so that the convolution becomes a dense layer and one large product.
type Convolution struct {
	Image, Kernel Extent
	Filters       int

	dense    Dense // maps a patch to one output pixel
	channels int   // in the input
	output   Extent
	segments []segment

	// These buffers are reused from batch to batch.
	patches, inGradient Matrix
}

// A segment is a run of numbers that is copied from a sample's image into that sample's patches.
type segment struct{ patchOffset, imageOffset, length int32 }

func (c *Convolution) build(inputs int) (int, []*parameter) {
	c.channels = inputs / c.Image.area()
	c.output = Extent{
		Height: c.Image.Height - c.Kernel.Height + 1,
		Width:  c.Image.Width - c.Kernel.Width + 1,
	}
	if c.channels*c.Image.area() != inputs || c.output.Height < 1 || c.output.Width < 1 {
		panic("learn: a convolution does not fit its input")
	}
	c.findSegments()
	c.dense.Outputs = c.Filters
	_, parameters := c.dense.build(c.patchSize())
	return c.output.area() * c.Filters, parameters
}

func (c *Convolution) patchSize() int { return c.Kernel.area() * c.channels }

// findSegments lists a segment for each row of each patch.
func (c *Convolution) findSegments() {
	for position := range c.output.area() {
		top, left := position/c.output.Width, position%c.output.Width
		for y := range c.Kernel.Height {
			patchPixel := position*c.Kernel.area() + y*c.Kernel.Width
			imagePixel := (top+y)*c.Image.Width + left
			c.addSegment(segment{
				patchOffset: int32(patchPixel * c.channels),
				imageOffset: int32(imagePixel * c.channels),
				length:      int32(c.Kernel.Width * c.channels),
			})
		}
	}
}

// addSegment appends a segment, or extends the last segment if the two adjoin in both the patches and the image.
func (c *Convolution) addSegment(next segment) {
	if len(c.segments) > 0 {
		last := &c.segments[len(c.segments)-1]
		adjoinsInPatches := next.patchOffset == last.patchOffset+last.length
		adjoinsInImage := next.imageOffset == last.imageOffset+last.length
		if adjoinsInPatches && adjoinsInImage {
			last.length += next.length
			return
		}
	}
	c.segments = append(c.segments, next)
}

// patchesEqualImage reports whether the patches, laid end to end, are the image itself. Nothing need then be copied.
func (c *Convolution) patchesEqualImage() bool { return len(c.segments) == 1 }

func (c *Convolution) forward(in Matrix) Matrix {
	patches := in
	if !c.patchesEqualImage() {
		c.copyPatches(in)
		patches = c.patches
	}
	pixels := c.dense.forward(patches.reshaped(c.patchSize()))
	return pixels.reshaped(c.output.area() * c.Filters)
}

// copyPatches fills each row of c.patches with all the patches of one image.
func (c *Convolution) copyPatches(images Matrix) {
	c.patches.Resize(images.Rows, c.output.area()*c.patchSize())
	for i := range images.Rows {
		patches, image := c.patches.Row(i), images.Row(i)
		for _, s := range c.segments {
			if s.length == 4 {
				// Assigning an array of four numbers is far quicker than the call that copy would make.
				*(*[4]float32)(patches[s.patchOffset:]) = [4]float32(image[s.imageOffset:])
			} else {
				copy(patches[s.patchOffset:][:s.length], image[s.imageOffset:])
			}
		}
	}
}

func (c *Convolution) backward(outGradient Matrix, want wantedGradients) Matrix {
	patchGradient := c.dense.backward(outGradient.reshaped(c.Filters), want)
	if !want.input {
		return Matrix{}
	}
	inputs := c.Image.area() * c.channels
	if c.patchesEqualImage() {
		return patchGradient.reshaped(inputs)
	}

	// A pixel's gradient is the sum of its gradients in all the patches that it was copied to.
	c.inGradient.Resize(outGradient.Rows, inputs)
	clear(c.inGradient.Data)
	patchGradient = patchGradient.reshaped(c.patches.Cols)
	for i := range outGradient.Rows {
		image, patches := c.inGradient.Row(i), patchGradient.Row(i)
		for _, s := range c.segments {
			addTo(image[s.imageOffset:][:s.length], patches[s.patchOffset:])
		}
	}
	return c.inGradient
}
