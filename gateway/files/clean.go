package files

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/remote"
)

// Stages is always true: a task's folder holds only what is on its way to the node.
func (puller) Stages(json.RawMessage) bool { return true }

// clean deletes the files of rows of old periods that are still byte for byte what was collected.
func (v *visit) clean(ctx context.Context) error {
	if v.settings.Convention == Shandong {
		for _, name := range slices.Sorted(maps.Keys(v.marks)) {
			if _, err := v.cleanFile(ctx, v.marks[name], name); err != nil {
				return err
			}
		}
		return nil
	}
	var pairs []pair
	if err := v.findPairs(v.settings.Folder, 1, &pairs, new(int)); err != nil {
		return err
	}
	for _, p := range pairs {
		if err := v.cleanPair(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// cleanPair leaves a pair whose reconciliation file was written again. That file goes last, since a
// run passes over one whose data was cleared away.
func (v *visit) cleanPair(ctx context.Context, p pair) error {
	m, statement := v.marks[p.period], path.Join(p.dir, p.statement.Name)
	if len(p.data) != 1 || !m.Matched {
		return nil
	}
	text, written, err := v.readStatement(statement)
	if err != nil || !strings.HasPrefix(m.Stamp, stampOf(string(text), written.Unix())) {
		return err
	}
	if deleted, err := v.cleanFile(ctx, m, path.Join(p.dir, p.data[0].Name)); !deleted {
		return err
	}
	return v.conn.Remove(statement)
}

func (v *visit) cleanFile(ctx context.Context, m mark, name string) (deleted bool, err error) {
	if !m.Matched || m.Content == "" {
		return false, nil
	}
	before, err := v.conn.Stat(name)
	if remote.ErrMissing.Is(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if batch, err := v.Spent(ctx, m.Period); err != nil || batch == nil {
		return false, err
	}
	digest, err := v.digestOf(name, lake.AlgorithmOf(m.Content))
	if err != nil {
		return false, err
	}
	after, err := v.conn.Stat(name)
	if err != nil {
		return false, err
	} else if digest != m.Content || after.Size != before.Size || !after.Time.Equal(before.Time) {
		v.Cleaned(0, 1)
		return false, nil
	}
	if err = v.Cleaning(ctx, m.Period, false); err == nil {
		err = v.conn.Remove(name)
	}
	if err == nil {
		v.Cleaned(1, 0)
	}
	return err == nil, err
}

func (v *visit) digestOf(name string, algorithm lake.Algorithm) (string, error) {
	file, err := v.conn.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // only read
	sum := algorithm.New()
	_, err = io.Copy(sum, file)
	return algorithm.Name(sum.Sum(nil)), err
}
