package sharing

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path"
	"slices"

	"filippo.io/age"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/remote"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// BlobName is what the lake calls a delivery's file while it is kept.
func BlobName(delivery string) string { return "deliveries/" + delivery }

// prepareFile seals a request's file in the lake, unless that is done, and records it on the ledger.
func (s *Service) prepareFile(ctx context.Context, r *request, permit *Permit) error {
	if r.record == nil {
		record, err := s.writeFile(ctx, r, permit)
		if err != nil {
			return err
		}
		if err := s.keepRecord(ctx, r, permit, record); err != nil {
			return err
		}
	}
	return s.Record(ctx, r.who, r.record)
}

func (s *Service) writeFile(ctx context.Context, r *request, permit *Permit) (record *ledgerpb.Delivery, err error) {
	if r.Attachments && !permit.showsAll() {
		return nil, ErrAttachments.New()
	}
	key, err := s.keyFor(ctx, permit)
	if err != nil {
		return nil, err
	}
	since, err := s.recorded(ctx, r.Since)
	if err != nil {
		return nil, err
	}
	replayed, err := s.recorded(ctx, r.Replays)
	if err != nil {
		return nil, err
	}
	// A file that changes may follow needs a key. A replay has one if it had.
	reading := Reading{Since: MarkOf(since), Until: MarkOf(replayed), Identify: r.subscription != "" || since != nil, Watermark: true, attachments: r.Attachments}
	if replayed != nil && !reading.Identify {
		earlier, err := s.request(ctx, r.Replays)
		if err != nil {
			return nil, err
		}
		reading.Identify = earlier.subscription != "" || earlier.Since != ""
	}
	rows, err := s.Read(ctx, permit, reading)
	if err != nil {
		return nil, err
	} else if r.subscription != "" && rows.Unchanged() {
		return nil, errUnchanged
	}
	blob, err := s.platform.Lake.CreateBlob(ctx, BlobName(r.id))
	if err != nil {
		return nil, err
	}
	defer blob.Abort()
	plain, err := encrypted(blob, key, s.platform.Lake.Algorithm(), func(w io.Writer) (err error) {
		if r.Attachments {
			record, err = rows.writeArchive(ctx, w, r.id, r.Format)
		} else {
			record, err = rows.writeRows(ctx, w, r.id, r.Format)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	digest, size, err := blob.Commit()
	record.Since, record.Key, record.Plain, record.File, record.Size = r.Since, key.ID, plain, digest, uint64(size)
	return record, err
}

func (r *Reader) writeRows(ctx context.Context, to io.Writer, id, format string) (*ledgerpb.Delivery, error) {
	file, err := sink.NewFile(to, format, r.Columns, !r.Whole)
	if err != nil {
		return nil, err
	}
	record, err := r.Send(ctx, id, file.Write)
	if err != nil {
		return nil, err
	}
	return record, file.Close()
}

// encrypted passes on what write gives, encrypted to the key if there is one. It then returns the
// digest of the plain bytes.
func encrypted(to io.Writer, key apps.Key, algorithm lake.Algorithm, write func(io.Writer) error) (string, error) {
	if key.ID == "" {
		return "", write(to)
	}
	recipient, err := key.Age()
	if err != nil {
		return "", err
	}
	out, err := age.Encrypt(to, recipient)
	if err != nil {
		return "", err
	}
	plain := algorithm.New()
	if err := write(io.MultiWriter(out, plain)); err != nil {
		return "", err
	}
	return algorithm.Name(plain.Sum(nil)), out.Close()
}

// standing returns a file's record from the ledger, or nil if the file may hold what no longer leaves:
// it was made under other terms or another key, or before a withdrawal.
func (s *Service) standing(ctx context.Context, permit *Permit, id string) (*ledgerpb.Delivery, []*ledgerpb.Batch, error) {
	record, err := s.recorded(ctx, id)
	if err != nil || record.GetGrant() != permit.Grant.Id || record.GrantRevision != permit.Revision || (record.Version != permit.Entry.Live.Number || permit.Elsewhere || permit.Resource.GetErasures() > 0 || permit.Norms != rules.Norms{}) && !s.sameView(permit, record) {
		return nil, nil, err
	}
	if key, err := s.keyFor(ctx, permit); err != nil || key.ID != record.Key {
		return nil, nil, err
	}
	batches, err := s.batches(ctx, record.Entry, record.FirstBatch, record.LastBatch)
	batches = slices.DeleteFunc(batches, func(b *ledgerpb.Batch) bool { return !MarkOf(record).Has(b.Number) })
	if err != nil || slices.ContainsFunc(batches, func(b *ledgerpb.Batch) bool { return b.WithdrawnAt != 0 }) {
		return nil, nil, err
	}
	return record, batches, nil
}

// sameView reports whether later norms or a later version would show what a delivery did. One that
// grades an item higher masks it.
func (s *Service) sameView(permit *Permit, record *ledgerpb.Delivery) bool {
	return slices.ContainsFunc([]bool{false, true}, func(identify bool) bool {
		v, err := s.compile(permit, Reading{Identify: identify, Watermark: true})
		return err == nil && v.Digest == record.View
	})
}

func (r *request) fileName(entry string, record *ledgerpb.Delivery) string {
	ending := "." + record.Format
	if r.Attachments {
		ending = ".zip"
	}
	if record.Changes {
		ending = "_changes" + ending
	}
	if record.Key != "" {
		ending += ".age"
	}
	return sink.FileName(entry, record.Id, ending)
}

// sendFile puts a file on the consumer's server, and then a reconciliation file of the same name,
// which tells whoever waits there that it is whole.
func (s *Service) sendFile(ctx context.Context, r *request, permit *Permit, conn *remote.Conn, folder string) error {
	if err := s.prepareFile(ctx, r, permit); err != nil {
		return err
	}
	record, _, err := s.standing(ctx, permit, r.id)
	if err != nil {
		return err
	} else if record == nil {
		return ErrOvertaken.New(r.id)
	}
	blob, err := s.platform.Lake.OpenBlob(ctx, BlobName(r.id), record.File)
	if err != nil {
		return err
	}
	defer func() { _ = blob.Close() }() // only read
	name := r.fileName(permit.Live.Name, record)
	if err := conn.Put(path.Join(folder, name), blob); err != nil {
		return err
	}
	report, err := json.MarshalIndent(struct {
		Name string `json:"name"`
		*ledgerpb.Delivery
		Rows     uint64 `json:"rows"` // also when they are 0
		SetAside uint64 `json:"set_aside"`
	}{name, record, record.Rows, record.SetAside}, "", "  ")
	if err != nil {
		return err
	}
	return conn.Put(path.Join(folder, name+".json"), bytes.NewReader(append(report, '\n')))
}
