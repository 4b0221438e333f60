package s3

import (
	"bytes"
	"context"
	"crypto/md5" //nolint:gosec // the protocol's check against damage on the way
	"encoding/base64"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// A file may have 10,000 parts, so they double in size after every partsOfASize.
const (
	partSize     = 8 << 20
	partsOfASize = 2000
	partsAtOnce  = 2
)

// upload sends a small file whole at Commit, and a large one in parts as it is written.
type upload struct {
	store *Store
	ctx   context.Context
	name  string

	buffer    []byte
	id        string // of the upload in parts, once there is one
	parts     []*minio.CompletePart
	sending   *errgroup.Group
	sound     context.Context // until a part fails
	stop      context.CancelFunc
	committed bool
}

// Create implements lake.Store.
func (s *Store) Create(ctx context.Context, name string) (lake.Upload, error) {
	u := &upload{store: s, ctx: ctx, name: name}
	ctx, u.stop = context.WithCancel(ctx)
	u.sending, u.sound = errgroup.WithContext(ctx)
	u.sending.SetLimit(partsAtOnce)
	return u, nil
}

func (u *upload) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		size := partSize << (len(u.parts) / partsOfASize)
		if len(u.buffer) == size {
			if err := u.sendPart(); err != nil {
				return len(p) - len(rest), err
			}
			u.buffer = make([]byte, 0, size)
			continue
		}
		n := min(len(rest), size-len(u.buffer))
		u.buffer, rest = append(u.buffer, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

func checksum(data []byte) string {
	sum := md5.Sum(data) //nolint:gosec // see the import
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (u *upload) sendPart() (err error) {
	s := u.store
	if u.sound.Err() != nil {
		return context.Cause(u.sound)
	}
	if u.id == "" {
		if u.id, err = s.core.NewMultipartUpload(u.ctx, s.bucket, s.key(u.name), minio.PutObjectOptions{}); err != nil {
			return failed(u.ctx, u.name, err)
		}
	}
	data, part := u.buffer, &minio.CompletePart{PartNumber: len(u.parts) + 1}
	u.parts = append(u.parts, part)
	u.sending.Go(func() error {
		ctx, cancel := context.WithTimeout(u.sound, requestTimeout)
		defer cancel()
		sent, err := s.core.PutObjectPart(ctx, s.bucket, s.key(u.name), u.id, part.PartNumber, bytes.NewReader(data), int64(len(data)),
			minio.PutObjectPartOptions{Md5Base64: checksum(data), DisableContentSha256: true})
		part.ETag = sent.ETag
		return failed(u.ctx, u.name, err)
	})
	return nil
}

func (u *upload) Commit() (err error) {
	defer u.stop()
	if u.id != "" {
		if err := u.sendPart(); err != nil {
			return err
		}
		if err := u.sending.Wait(); err != nil {
			return err
		}
	}
	if err := cluster.Held(u.ctx); err != nil {
		return err
	}
	s := u.store
	ctx, cancel := context.WithTimeout(u.ctx, requestTimeout)
	defer cancel()
	if u.id == "" {
		_, err = s.core.PutObject(ctx, s.bucket, s.key(u.name), bytes.NewReader(u.buffer), int64(len(u.buffer)), checksum(u.buffer), "",
			minio.PutObjectOptions{DisableContentSha256: true})
	} else {
		parts := make([]minio.CompletePart, len(u.parts))
		for i, part := range u.parts {
			parts[i] = *part
		}
		_, err = s.core.CompleteMultipartUpload(ctx, s.bucket, s.key(u.name), u.id, parts, minio.PutObjectOptions{})
	}
	u.committed = err == nil
	return failed(u.ctx, u.name, err)
}

func (u *upload) Abort() {
	u.stop()
	_ = u.sending.Wait()
	if u.id != "" && !u.committed {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), 10*time.Second)
		defer cancel()
		// Parts that stay are no file, and the bucket's own rule clears them.
		_ = u.store.core.AbortMultipartUpload(ctx, u.store.bucket, u.store.key(u.name), u.id)
		u.id = ""
	}
}
