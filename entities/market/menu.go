package market

// A Menu is the service profiles on offer: the whole points of two features, such as cost and bandwidth, around a centre.
type Menu struct {
	Profiles []Profile
	Moves    int // how many of the moves are allowed, in their order
	next     [][Stay + 1]int32
}

// A Profile is its two features, measured from the centre.
type Profile [2]int

// A Move asks for a neighbouring profile.
type Move uint8

// The moves.
const (
	MoreOfFirst Move = iota
	LessOfFirst
	MoreOfSecond
	LessOfSecond
	Stay
)

// NewMenu offers the profiles in a disc or a square. The centre is in the middle of the list.
func NewMenu(radius int, square, mayStay bool) *Menu {
	m, numbers := &Menu{Moves: int(Stay)}, map[Profile]int32{}
	if mayStay {
		m.Moves++
	}
	for x := -radius; x <= radius; x++ {
		for y := -radius; y <= radius; y++ {
			if square || x*x+y*y <= radius*radius {
				numbers[Profile{x, y}], m.Profiles = int32(len(m.Profiles)), append(m.Profiles, Profile{x, y})
			}
		}
	}
	m.next = make([][Stay + 1]int32, len(m.Profiles))
	for from, p := range m.Profiles {
		for move, step := range [...]Profile{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {}} {
			to, exists := numbers[Profile{p[0] + step[0], p[1] + step[1]}]
			if m.next[from][move] = to; !exists {
				m.next[from][move] = int32(from)
			}
		}
	}
	return m
}

// After gives the profile that a move leads to. One that would leave the menu changes nothing.
func (m *Menu) After(profile int32, move Move) int32 { return m.next[profile][move] }
