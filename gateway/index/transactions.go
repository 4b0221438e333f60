package index

import "encoding/binary"

// addTransactions files each transaction that wrote a record under its id.
func (u *update) addTransactions(items []Item) {
	for i, item := range items {
		if i == 0 || item.Place != items[i-1].Place {
			u.set(txKeys+item.Place.Transaction, binary.AppendUvarint(nil, item.Place.Block))
		}
	}
}

// BlockOf returns the block in which a transaction wrote its records, if it wrote any.
func (x *Index) BlockOf(transaction string) (block uint64, found bool, err error) {
	value, err := get(x.db, txKeys+transaction)
	block, _ = binary.Uvarint(value)
	return block, value != nil, err
}
