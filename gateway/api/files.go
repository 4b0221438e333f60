package api

import (
	"errors"
	"io"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Upload is embedded in the input of an operation whose body is a file. Nothing is buffered and no
// size is set here: the use case reads File, and has its own limit.
type Upload struct {
	Filename string `query:"filename" maxLength:"255" doc:"The file's name"`
	File     io.Reader
}

func (*Upload) isUpload() {}

// Resolve is called by huma before the handler.
func (u *Upload) Resolve(h huma.Context) []error {
	if strings.HasPrefix(h.Header("Content-Type"), "multipart/") {
		return []error{errMediaType.New(fault.Text{EN: "the file's own bytes, not a form", ZH: "文件本身的字节，而不是表单"}).At("Content-Type")}
	}
	u.File = uploadReader{h.BodyReader()}
	return nil
}

// uploadReader blames a broken upload on the request. It also hides io.ErrUnexpectedEOF, which
// callers of io.ReadFull take for a short last block.
type uploadReader struct{ body io.Reader }

func (r uploadReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errBodyCut.New()
	}
	return n, err
}

func stream(file server.File) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(h huma.Context) {
		c := humagin.Unwrap(h)
		if err := file.Send(c.Writer, requestOf(h.Context()).log); err != nil {
			refuse(c, err)
		}
	}}
}

func fileContent() map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: "string", Format: "binary"}}}
}
