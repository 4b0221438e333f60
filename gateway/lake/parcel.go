package lake

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A batch that is made for another node lists its rows' attachments in parcels, which are files of its
// own. It may so have those of any number of batches, and its manifest stays small.
const (
	parcelSuffix = ".json" + encryptedSuffix
	// A parcel ends once it names so many rows and chunks.
	parcelWeight = 20_000
)

// packed is an attachment as a parcel lists it.
type packed struct {
	File
	Batch uint64 `json:"batch"` // the provider's, that it came with
}

// Packer writes rows to a batch together with files that other batches hold.
type Packer struct {
	writer *Writer
	order  int64
	files  []packed
	places map[string]int // of the files, by where they are held
	weight int
}

// Packer starts on the attachments. Of the batches that will be read together, a later one must
// have a higher series. Call Flush before Commit.
func (w *Writer) Packer(series uint64) *Packer {
	return &Packer{writer: w, order: int64(series) << 32, places: map[string]int{}}
}

// Write adds a row. One with files gets an order of its own, so that its mark is no other row's,
// even where the values are the same.
func (p *Packer) Write(ctx context.Context, row Row, files []Attachment) error {
	if len(files) > 0 {
		p.order++
		row.Order = p.order
		mark := p.writer.manifest.Columns.Mark(&row)
		for _, file := range files {
			if err := p.add(ctx, mark, file); err != nil {
				return err
			}
		}
	}
	if err := p.writer.Write(ctx, row); err != nil || p.weight < parcelWeight {
		return err
	}
	return p.Flush(ctx)
}

func (p *Packer) add(ctx context.Context, mark string, a Attachment) error {
	held := path.Join(a.holder.dir, a.file.Name)
	i, listed := p.places[held]
	if !listed {
		file := a.file
		file.Name, file.Owners = fmt.Sprintf("%s/%05d%s", p.name(), len(p.files)+1, encryptedSuffix), nil
		if err := a.storeAs(ctx, p.writer.lake, path.Join(p.writer.dir, file.Name)); err != nil {
			return err
		}
		i, p.files, p.weight = len(p.files), append(p.files, packed{file, a.Batch}), p.weight+len(file.Chunks)
		p.places[held] = i
	}
	p.files[i].Owners, p.weight = append(p.files[i].Owners, mark), p.weight+1
	return nil
}

// storeAs gives the file a further name in a lake under the same keys.
func (a Attachment) storeAs(ctx context.Context, to *Lake, name string) error {
	held := path.Join(a.holder.dir, a.file.Name)
	if err := CopyStored(ctx, a.holder.lake.store, held, to.store, name); err != nil {
		return explain(held, err)
	}
	return to.rewrapCopy(ctx, name)
}

func (p *Packer) name() string { return fmt.Sprintf("parcel-%05d", len(p.writer.manifest.Parcels)+1) }

// Flush ends the parcel that is being filled, if it has anything.
func (p *Packer) Flush(ctx context.Context) error {
	if len(p.files) == 0 {
		return nil
	}
	list, err := json.Marshal(p.files)
	if err != nil {
		return err
	}
	w := p.writer
	parcel, err := w.lake.storeWhole(ctx, w.dir, p.name()+parcelSuffix, bytes.NewReader(list))
	for _, file := range p.files {
		parcel.Packed += file.Size
	}
	w.manifest.Parcels, p.files, p.weight = append(w.manifest.Parcels, parcel), nil, 0
	clear(p.places)
	return err
}

// parcel reads a list of files, which another node may have written.
func (b *Batch) parcel(ctx context.Context, parcel File) (files []packed, err error) {
	var list bytes.Buffer
	if parcel.Size <= maxManifest {
		if err := b.Copy(ctx, &list, parcel); err != nil {
			return nil, err
		}
	}
	err = json.Unmarshal(list.Bytes(), &files)
	if err != nil || slices.ContainsFunc(files, func(f packed) bool {
		return f.uncovered() || !parcel.lists(f.Name) || !strings.HasSuffix(f.Name, encryptedSuffix)
	}) {
		return nil, damaged(path.Join(b.dir, parcel.Name), "it is not a list of attachments", "不是有效的附件清单").Because(err)
	}
	return files, nil
}

// lists reports whether a name is in a parcel's folder.
func (f File) lists(name string) bool { return path.Dir(name)+parcelSuffix == f.Name }

// eachParcel passes on the files of one parcel at a time.
func (b *Batch) eachParcel(ctx context.Context, use func([]packed) error) error {
	for _, parcel := range b.Parcels {
		files, err := b.parcel(ctx, parcel)
		if err := cmp.Or(err, use(files)); err != nil {
			return err
		}
	}
	return nil
}

func filesOf(list []packed) []File {
	files := make([]File, len(list))
	for i := range list {
		files[i] = list[i].File
	}
	return files
}

// Attachments opens the files that the state's own batches hold for its rows.
func (s *State) Attachments(ctx context.Context) (*Attachments, error) {
	return s.lake.Attachments(ctx, s.Records)
}
