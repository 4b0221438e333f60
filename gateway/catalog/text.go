package catalog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/search"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// docsFormat changes whenever documents are made differently, which outdates every snapshot.
const docsFormat = 1

func (s *Service) snapshotPath() string {
	return filepath.Join(s.platform.Dir, "index", "search.snapshot")
}

// openText starts from the snapshot, if it can, and adds what has changed since.
func (s *Service) openText() error {
	head := s.platform.Index.Head()
	text, height, err := s.readSnapshot(head)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.platform.Log.Info("building the search index again", "cause", err)
		}
		text, height = search.New(), 0
	}
	s.text = text
	s.saved.Store(height)
	s.indexed.Store(head.Height)
	s.platform.Index.After(s.follow)

	d := s.documents()
	visit := func(item index.Item) error {
		if d.add(item); len(d.put) < 1000 {
			return nil
		}
		return d.flush(text)
	}
	if height == 0 {
		return cmp.Or(s.platform.Index.Each(ledgerpb.EntryKey(""), visit), d.flush(text))
	}
	err = s.platform.Index.Each(ledgerpb.AgencyKey(""), func(agency index.Item) error {
		if agency.Place.Block < height {
			return nil
		}
		return s.addOwned(d, agency.GetAgency().Id, nil)
	})
	return cmp.Or(err, s.platform.Index.Since(index.Entries, height, visit), d.flush(text))
}

// follow keeps the text index level with each block.
func (s *Service) follow(changes []index.Change, height uint64) {
	d := s.documents()
	entries := map[string]index.Item{} // a block may change one twice
	var err error
	for _, change := range changes {
		switch body := change.Body.(type) {
		case *ledgerpb.Record_Version:
			d.fresh[change.Key] = body.Version.Content
		case *ledgerpb.Record_Entry:
			entries[change.Key] = change.Item
		case *ledgerpb.Record_Agency:
			if change.Before.GetAgency().GetName() != body.Agency.Name {
				err = cmp.Or(err, s.addOwned(d, body.Agency.Id, entries))
			}
		}
	}
	for _, change := range changes {
		if last := entries[change.Key]; last.Record == change.Record {
			d.add(last)
		}
	}
	if err = cmp.Or(err, d.flush(s.text)); err != nil {
		// The height stays behind for good, so the next start indexes these blocks again.
		s.platform.Log.Error("updating the search index", "block", height-1, "error", err)
		return
	}
	s.indexed.CompareAndSwap(height-1, height)
}

// addOwned indexes an agency's entries again, under its new name.
func (s *Service) addOwned(d *documents, agency string, except map[string]index.Item) error {
	codes, err := s.platform.Index.Owned(agency)
	for _, code := range codes {
		if item := d.reader.Item(ledgerpb.EntryKey(code)); item.Found() && !except[item.Key].Found() {
			d.add(item)
		}
	}
	return err
}

func (s *Service) readSnapshot(head index.Head) (*search.Index, uint64, error) {
	file, err := os.Open(s.snapshotPath())
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }() // only read
	in := bufio.NewReaderSize(file, 1<<20)
	line, err := in.ReadSlice('\n')
	if err != nil {
		return nil, 0, err
	}
	var at index.Head
	if json.Unmarshal(line, &at) != nil || at.Format != docsFormat || at.Height > head.Height || !bytes.Equal(at.Genesis, head.Genesis) {
		return nil, 0, errors.New("the snapshot is of another chain, height or format")
	}
	text, err := search.Read(in)
	return text, at.Height, err
}

// Snapshot saves the text index, so that the next start need not read every entry.
func (s *Service) Snapshot() error {
	at := index.Head{Format: docsFormat, Height: s.indexed.Load(), Genesis: s.platform.Index.Head().Genesis}
	if at.Height == s.saved.Load() {
		return nil
	}
	file, err := durable.Create(s.snapshotPath())
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := json.NewEncoder(file).Encode(at); err != nil {
		return err
	}
	if _, err := s.text.WriteTo(file); err != nil {
		return err
	}
	// The snapshot may hold later blocks than it says, and must not outlive the records of them.
	if err := s.platform.Index.Sync(); err != nil {
		return err
	}
	s.saved.Store(at.Height)
	return file.Commit()
}
