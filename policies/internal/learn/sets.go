package learn

// Each makes a row of every member of a sample, so that the layers after it treat all members alike, however many there are.
type Each struct {
	Inputs  int // of a member
	members int
}

func (e *Each) fit(int) (int, []*parameter) { return e.Inputs, nil }

func (e *Each) forward(in Matrix) Matrix {
	e.members = in.Cols / e.Inputs
	return in.reshaped(e.Inputs)
}

func (e *Each) backward(gradient Matrix, want wanted) Matrix {
	if !want.input {
		return Matrix{}
	}
	return gradient.reshaped(e.members * e.Inputs)
}

// Duel gathers the members of an Each again. Each has two inputs: a value, whose mean is the sample's, and an advantage
// (Wang et al., 2016). The outputs are that mean plus each member's advantage, and last the mean alone.
type Duel struct {
	Of              *Each
	out, inGradient Matrix
}

func (*Duel) fit(int) (int, []*parameter) { return 0, nil }

func (d *Duel) forward(in Matrix) Matrix {
	n := d.Of.members
	d.out.Resize(in.Rows/n, n+1)
	for i := range d.out.Rows {
		members, out, mean := in.Data[2*n*i:][:2*n], d.out.Row(i), float32(0)
		for j := range n {
			mean += members[2*j]
		}
		mean /= float32(n)
		for j := range n {
			out[j] = mean + members[2*j+1]
		}
		out[n] = mean
	}
	return d.out
}

func (d *Duel) backward(gradient Matrix, _ wanted) Matrix {
	n := d.Of.members
	d.inGradient.Resize(gradient.Rows*n, 2)
	for i := range gradient.Rows {
		members, row, total := d.inGradient.Data[2*n*i:][:2*n], gradient.Row(i), float32(0)
		for _, g := range row {
			total += g
		}
		for j := range n {
			members[2*j], members[2*j+1] = total/float32(n), row[j]
		}
	}
	return d.inGradient
}
