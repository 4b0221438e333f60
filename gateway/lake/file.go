package lake

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/keys"
)

// encryptedSuffix ends the name of every encrypted file, and of no other.
const encryptedSuffix = ".enc"

// fileWriter takes a file's plain bytes, and encrypts them if its name says so.
type fileWriter struct {
	io.Writer
	upload    Upload
	encrypter *keys.Encrypter
	// rewrap gives the committed file another header.
	rewrap func(header []byte) error
}

func (l *Lake) createFile(ctx context.Context, name string) (*fileWriter, error) {
	upload, err := l.store.Create(ctx, name)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(name, encryptedSuffix) {
		return &fileWriter{Writer: upload, upload: upload}, nil
	}
	encrypter := l.ring.Encrypt(upload)
	return &fileWriter{encrypter, upload, encrypter, func(header []byte) error {
		return replaceHeader(ctx, l.store, name, func([]byte) ([]byte, error) { return header, nil })
	}}, nil
}

func (w *fileWriter) commit() error {
	if w.encrypter == nil {
		return w.upload.Commit()
	}
	if err := w.encrypter.Close(); err != nil {
		return err
	}
	if err := w.upload.Commit(); err != nil {
		return err
	}
	if header := w.encrypter.Overtaken(); header != nil {
		return w.rewrap(header)
	}
	return nil
}

func (l *Lake) writeFile(ctx context.Context, name string, data []byte) error {
	file, err := l.createFile(ctx, name)
	if err != nil {
		return err
	}
	defer file.upload.Abort()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.commit()
}

// maxManifest is far above any real manifest. It keeps a swapped file from filling the memory.
const maxManifest = 256 << 20

func (l *Lake) readFile(ctx context.Context, name string) ([]byte, error) {
	file, err := l.openFile(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxManifest))
	return data, explain(name, err)
}

// Reader gives the plain bytes of a file in the lake.
type Reader struct {
	*io.SectionReader
	io.Closer
}

// openFile decrypts a file if its name says so. The caller checks its digest.
func (l *Lake) openFile(ctx context.Context, name string) (*Reader, error) {
	object, size, err := l.store.Open(ctx, name)
	if err != nil {
		return nil, explain(name, err)
	}
	if !strings.HasSuffix(name, encryptedSuffix) {
		return &Reader{io.NewSectionReader(object, 0, size), object}, nil
	}
	plain, err := l.ring.Decrypt(object, size)
	if err != nil {
		_ = object.Close()
		return nil, explain(name, err)
	}
	return &Reader{plain, object}, nil
}

// explain turns the errors that mean damage into faults that name the file and the place.
func explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(name, "it is missing", "文件不存在")
	}
	if altered, ok := errors.AsType[*keys.AlteredError](err); ok {
		return damaged(name, "bytes %d to %d were altered, or are under another node's keys",
			"第 %d 至 %d 字节被改动，或不是本节点密钥所加密", altered.Offset, altered.Offset+altered.Length-1)
	}
	return err
}

func wrongDigest(name string) error {
	return damaged(name, "its digest is not the one on the ledger", "其摘要与链上记录不符")
}
