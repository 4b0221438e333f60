package search

// counter holds a number for each of a segment's documents, and works on 64 at a time: set i has
// those whose number has bit i.
type counter struct{ bits []docSet }

// reset makes every number 0.
func (c *counter) reset() { c.bits = c.bits[:0] }

// add counts one more for each document of a set.
func (c *counter) add(docs docSet) {
	for i := 0; !docs.empty(); i++ {
		if i == len(c.bits) {
			c.bits = append(c.bits, docs)
			return
		}
		bit := &c.bits[i]
		for n, carry := range &docs {
			bit[n], docs[n] = bit[n]^carry, bit[n]&carry
		}
	}
}

func (c *counter) of(doc int) (n int) {
	for i := range c.bits {
		n |= int(c.bits[i][doc>>6]>>(doc&63)&1) << i
	}
	return n
}

// atLeast narrows docs to those whose number is n or more.
func (c *counter) atLeast(n int, docs *docSet) {
	if n>>len(c.bits) != 0 {
		*docs = docSet{}
		return
	}
	enough := *docs // going by the bits so far, from the lowest
	for i := range c.bits {
		if n>>i&1 == 1 {
			enough.and(&c.bits[i])
		} else {
			enough.or(&c.bits[i])
		}
	}
	docs.and(&enough)
}
