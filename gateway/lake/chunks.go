package lake

import (
	"context"
	"errors"
	"hash"
	"io"
	"path"
	"sync"
)

// chunkSize is how many plain bytes each digest in a new manifest covers.
const chunkSize = 256 << 10

// chunkWriter writes one of a batch's files, and works out what the manifest says of it.
type chunkWriter struct {
	out       *fileWriter
	file      File
	hash      hash.Hash // of the chunk being filled
	algorithm Algorithm
}

func (l *Lake) createChunked(ctx context.Context, dir, name string, algorithm Algorithm) (*chunkWriter, error) {
	out, err := l.createFile(ctx, path.Join(dir, name))
	if err != nil {
		return nil, err
	}
	return &chunkWriter{out, File{Name: name, ChunkSize: chunkSize, Chunks: []string{}}, algorithm.New(), algorithm}, nil
}

func (w *chunkWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(int64(len(rest)), chunkSize-w.file.Size%chunkSize)
		w.hash.Write(rest[:n])
		rest = rest[n:]
		if w.file.Size += n; w.file.Size%chunkSize == 0 {
			w.endChunk()
		}
	}
	return w.out.Write(p)
}

func (w *chunkWriter) endChunk() {
	w.file.Chunks = append(w.file.Chunks, w.algorithm.Name(w.hash.Sum(nil)))
	w.hash.Reset()
}

func (w *chunkWriter) commit() (File, error) {
	if w.file.Size%chunkSize != 0 {
		w.endChunk()
	}
	return w.file, w.out.commit()
}

// chunkReader serves a file only from whole chunks that it has checked and holds in memory, so
// nothing can change between the check and the use.
type chunkReader struct {
	plain *Reader
	name  string
	file  File

	mutex   sync.Mutex
	held    map[int][]byte
	spare   [][]byte
	failure error
}

func (l *Lake) openChunked(ctx context.Context, dir string, file File) (*chunkReader, error) {
	name, err := within(dir, file.Name)
	if err != nil {
		return nil, err
	}
	plain, err := l.openFile(ctx, name)
	if err != nil {
		return nil, err
	}
	if plain.Size() != file.Size {
		_ = plain.Close()
		return nil, damaged(name, "it has %d bytes instead of %d", "大小为 %d 字节，应为 %d 字节", plain.Size(), file.Size)
	}
	return &chunkReader{plain: plain, name: name, file: file, held: map[int][]byte{}}, nil
}

func (r *chunkReader) ReadAt(p []byte, offset int64) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	read := 0
	for read < len(p) {
		at := offset + int64(read)
		if at < 0 || at >= r.file.Size {
			return read, io.EOF
		}
		chunk, err := r.chunk(int(at / r.file.ChunkSize))
		if err != nil {
			r.failure = err
			return read, err
		}
		read += copy(p[read:], chunk[at%r.file.ChunkSize:])
	}
	return read, nil
}

func (r *chunkReader) chunk(number int) ([]byte, error) {
	if chunk := r.held[number]; chunk != nil {
		return chunk, nil
	}
	if len(r.spare) == 0 {
		r.spare = append(r.spare, make([]byte, min(r.file.ChunkSize, r.file.Size)))
	}
	offset := int64(number) * r.file.ChunkSize
	size := min(r.file.ChunkSize, r.file.Size-offset)
	chunk := r.spare[len(r.spare)-1][:size]
	if _, err := r.plain.ReadAt(chunk, offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, explain(r.name, err)
	}
	if !matches(r.file.Chunks[number], chunk) {
		return nil, damaged(r.name, "bytes %d to %d do not match their digest", "第 %d 至 %d 字节与其摘要不符", offset, offset+size-1)
	}
	r.spare = r.spare[:len(r.spare)-1]
	r.held[number] = chunk
	return chunk, nil
}

// release lets go of the chunks read so far. No read may be under way.
func (r *chunkReader) release() {
	for _, chunk := range r.held {
		r.spare = append(r.spare, chunk)
	}
	clear(r.held)
}

// copyTo checks the file from end to end, and writes each chunk once it has passed.
func (r *chunkReader) copyTo(ctx context.Context, w io.Writer) error {
	for number := range r.file.Chunks {
		if err := ctx.Err(); err != nil {
			return err
		}
		chunk, err := r.chunk(number)
		if err != nil {
			return err
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
		r.release()
	}
	return nil
}
