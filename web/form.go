package web

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gorilla/schema"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on a form, apart from its file, whose size the use case limits.
const (
	maxFormBytes  = 8 << 20
	maxFormFields = 10000
)

var (
	errFormSize = fault.Define(fault.TooLarge, "console.form_size",
		"the form cannot be read; it may hold at most %d fields and %d MB", "无法读取表单：最多 %d 个字段、%d MB")
	errForged = fault.Define(fault.Forbidden, "console.form_origin",
		"this form is out of date or came from another site; open the page again",
		"表单已过期或来自其他网站，请重新打开页面")
	errValue = fault.Define(fault.Invalid, "console.form_value",
		"%q is not a valid value here", "%q 不是有效的值")
)

// upload is a posted file, read straight from the connection.
type upload struct {
	io.Reader
	Name string
}

// readForm reads the posted fields. It stops at a file, which a handler then streams: fields that
// follow the file in the form are not read.
func (r *request) readForm() error {
	unreadable := errFormSize.New(maxFormFields, maxFormBytes>>20)
	parts, err := r.http.MultipartReader()
	if err != nil {
		r.http.Body = http.MaxBytesReader(r.w, r.http.Body, maxFormBytes)
		if err := r.http.ParseForm(); err != nil {
			return unreadable.Because(err)
		}
		r.form = r.http.PostForm
		return nil
	}
	r.form = url.Values{}
	left := int64(maxFormBytes)
	for range maxFormFields {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unreadable.Because(err)
		}
		if part.FileName() != "" {
			r.upload = &upload{part, part.FileName()}
			r.form.Set(part.FormName(), part.FileName())
			return nil
		}
		value, err := io.ReadAll(io.LimitReader(part, left+1))
		if left -= int64(len(value)); err != nil || left < 0 {
			return unreadable.Because(err)
		}
		r.form.Add(part.FormName(), string(value))
	}
	return unreadable
}

// file returns the posted file, or a problem beside the field "file" if none was chosen.
func (r *request) file() (*upload, error) {
	if r.upload == nil {
		return nil, fault.ErrRequired.New().At("file")
	}
	return r.upload, nil
}

// csrfToken ties a form to the session that it was shown in.
func (r *request) csrfToken() string {
	mac := hmac.New(sha256.New, []byte(r.session))
	mac.Write([]byte("csrf"))
	return hex.EncodeToString(mac.Sum(nil))
}

// formKey is the same when a form is sent twice, and differs once the page is opened anew or the
// user goes back and changes a value.
func (r *request) formKey() string {
	sum := sha256.Sum256([]byte(r.http.URL.RequestURI() + "\n" + r.form.Encode()))
	return hex.EncodeToString(sum[:16])
}

var (
	formDecoder = newFormDecoder()
	// A field is named by its JSON path, "items[2].name", which the decoder writes "items.2.name".
	toDecoderPath = strings.NewReplacer("[", ".", "]", "")
	decoderIndex  = regexp.MustCompile(`\.(\d+)`)
)

func newFormDecoder() *schema.Decoder {
	d := schema.NewDecoder()
	d.SetAliasTag("json")
	d.IgnoreUnknownKeys(true)
	d.MaxSize(maxFormFields)
	return d
}

// decode copies the posted fields into a use case's input, by their JSON names.
func (r *request) decode(input any) error {
	fields := url.Values{}
	for name, values := range r.form {
		for _, value := range values {
			// Browsers send every line break as CRLF.
			fields.Add(toDecoderPath.Replace(name), strings.ReplaceAll(strings.TrimSpace(value), "\r\n", "\n"))
		}
	}
	err := formDecoder.Decode(input, fields)
	wrong, ok := errors.AsType[schema.MultiError](err)
	if !ok {
		return err
	}
	var problems fault.List
	for _, name := range slices.Sorted(maps.Keys(wrong)) {
		problems.Add(errValue.New(fields.Get(name)).At(decoderIndex.ReplaceAllString(name, "[$1]")))
	}
	return problems.Err()
}

// fill gives the page's forms their first values, by the JSON names of a struct or a map.
func (r *request) fill(values any) error {
	encoded, err := json.Marshal(values)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	flatten(r.defaults, "", tree)
	return nil
}

func flatten(fields url.Values, path string, node any) {
	switch node := node.(type) {
	case nil:
	case map[string]any:
		for name, child := range node {
			flatten(fields, strings.TrimPrefix(path+"."+name, "."), child)
		}
	case []any:
		for i, child := range node {
			if _, isObject := child.(map[string]any); isObject {
				flatten(fields, fmt.Sprintf("%s[%d]", path, i), child)
			} else {
				flatten(fields, path, child)
			}
		}
	default:
		fields.Add(path, fmt.Sprint(node))
	}
}
