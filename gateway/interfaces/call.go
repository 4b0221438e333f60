package interfaces

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/payload"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	callTimeout = time.Minute
	maxValue    = 2000
)

// Faults in calling an interface. None quotes its answer, which may hold anyone's data.
var (
	ErrStatus = fault.Define(fault.Invalid, "interface.status",
		"the interface answered with HTTP status %d", "服务接口返回 HTTP 状态码 %d")
	ErrBroken = fault.Define(fault.Invalid, "interface.broken",
		"the interface cannot be reached, does not speak HTTPS, or broke off", "服务接口无法连接、未使用 HTTPS 或中断了连接")
	ErrFormat = fault.Define(fault.Invalid, "interface.format",
		"the interface is registered to answer in %s, and did not", "服务接口登记的返回格式为 %s，实际返回的不是")
	ErrFailed = fault.Define(fault.Invalid, "interface.failed",
		"the interface's answer does not have %s, so it reports a failure", "服务接口的返回不满足 %s，即调用未成功")
	ErrTotal = fault.Define(fault.Invalid, "interface.total",
		"the interface's answer has no count of rows here", "服务接口的返回在此处没有总行数")
	ErrRow = fault.Define(fault.Invalid, "interface.row",
		"row %d of the interface's answer does not have the entry's items (%s); its agency can try the interface to see why",
		"服务接口返回的第 %d 行与目录的信息项不符（%s）；提供部门可通过试调用查看原因")
)

// Answer is one page of an interface's rows.
type Answer struct {
	// Rows have a value for each item. They are not checked against the items' types.
	Rows  [][]lake.Value
	Total *uint64
	// Next, given as the page parameter, asks for the rows after these. It is empty after the last.
	Next string
}

// Call asks an interface for one page, with those of its parameters that a caller may set. The page
// parameter is one of them.
func (s *Service) Call(ctx context.Context, i Interface, items []*ledgerpb.Item, params map[string]string) (Answer, error) {
	var a Answer
	body, err := i.request(params)
	if err != nil {
		return a, err
	}
	got, err := s.fetch(ctx, i, items, body, func(r *payload.Record) error {
		if r.Problems != nil {
			return ErrRow.New(r.Line, r.Problems[0].Code)
		} else if r.Op != lake.Delete {
			a.Rows = append(a.Rows, slices.Clone(r.Values))
		}
		return nil
	})
	if err != nil {
		return Answer{}, err
	}
	a.Total = got.total
	if next := i.next(body, got); next != nil {
		a.Next = fmt.Sprint(next)
	}
	return a, nil
}

// request is the body that asks for a page: the first, unless params has the page parameter.
func (s Settings) request(params map[string]string) (map[string]any, error) {
	body, open := map[string]any{}, []string{}
	var problems fault.List
	for _, p := range s.Parameters {
		switch {
		case p.Value != "":
			body[p.Name] = p.Value
			continue
		case p.Required && params[p.Name] == "":
			problems.Add(fault.ErrRequired.New().At(p.Name))
		}
		open = append(open, p.Name)
	}
	if s.Paging != Unpaged {
		open, body[s.SizeParameter] = append(open, s.PageParameter), s.PageSize
	}
	if first, counted := firstPages[s.Paging]; counted {
		body[s.PageParameter] = first
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		value := params[name]
		number, err := strconv.ParseUint(value, 10, 53)
		_, counted := body[name].(uint64)
		switch {
		case !slices.Contains(open, name):
			problems.Add(fault.ErrChoice.New(fmt.Sprintf("%.40s", name), strings.Join(open, ", ")).At("parameters"))
		case len(value) > maxValue:
			problems.Add(fault.ErrTooLong.New(maxValue).At(name))
		case counted && err != nil:
			problems.Add(fault.ErrChoice.New(fmt.Sprintf("%.40s", value), "0, 1, 2…").At(name))
		case counted:
			body[name] = number
		default:
			body[name] = value
		}
	}
	return body, problems.Err()
}

var firstPages = map[string]uint64{ByPage: 1, ByIndex: 0, ByOffset: 0}

// fetched is what an answer has beside its rows.
type fetched struct {
	rows   uint64
	total  *uint64
	cursor string
}

// next gives the page parameter that follows an answer, or nil. A short page is no sign of the end,
// since many servers cap the size.
func (s Settings) next(body map[string]any, got fetched) any {
	number, _ := body[s.PageParameter].(uint64)
	switch {
	case s.Paging == ByCursor && got.cursor != "":
		return got.cursor
	case s.Paging == ByCursor || s.Paging == Unpaged || got.rows == 0:
		return nil
	case s.Paging == ByOffset:
		return number + got.rows
	}
	return number + 1
}

func (s *Service) fetch(ctx context.Context, i Interface, items []*ledgerpb.Item, body map[string]any, use func(*payload.Record) error) (got fetched, err error) {
	if i.HandedOver {
		return got, ErrHandedOver.New()
	}
	message, err := s.post(ctx, i, body)
	if err != nil {
		return got, err
	}
	found := map[string]string{}
	successPath, success, _ := strings.Cut(i.Success, "=")
	for _, path := range []string{successPath, i.TotalPath, i.CursorPath} {
		if path != "" && err == nil {
			found[path], err = message.Find(path)
		}
	}
	total, totalErr := strconv.ParseUint(found[i.TotalPath], 10, 63)
	switch got.cursor = found[i.CursorPath]; {
	case message.Format != i.Format:
		return got, ErrFormat.New(strings.ToUpper(i.Format)).At("format")
	case err != nil:
		return got, err
	case found[successPath] != success:
		return got, ErrFailed.New(i.Success).At("success")
	case i.TotalPath != "" && totalErr != nil:
		return got, ErrTotal.New().At("total_path")
	case i.TotalPath != "":
		got.total = &total
	}
	schema := payload.NewSchema(items)
	schema.IgnoreExtra, schema.Unit = i.IgnoreExtra, i.TimeUnit
	err = message.Rows(schema, strings.Trim(i.RowsPath, "."), func(r *payload.Record) error {
		got.rows++
		return use(r)
	})
	// An answer without a list may be a failure in disguise, unless its total vouches for it.
	if payload.ErrNoList.Is(err) && got.total != nil {
		err = nil
	}
	return got, err
}

func (s *Service) post(ctx context.Context, i Interface, body map[string]any) (payload.Message, error) {
	secret, err := s.secretOf(i)
	if err != nil {
		return payload.Message{}, err
	}
	if body = maps.Clone(body); i.SecretParameter != "" {
		body[i.SecretParameter], secret = secret, ""
	}
	text, err := json.Marshal(body)
	if err != nil {
		return payload.Message{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, i.URL, bytes.NewReader(text))
	if err != nil {
		return payload.Message{}, ErrURL.New().At("url")
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/" + i.Format}, "User-Agent": {"catalogchain"}}
	request.Header["Idempotency-Key"] = nil // not sent; it lets the client repeat a call on a connection that had gone stale
	if secret != "" {
		request.Header.Set("Authorization", secret)
	}
	response, err := s.clientFor(i).Do(request)
	if err != nil {
		return payload.Message{}, explain(ctx, err, request.URL.Host)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return payload.Message{}, ErrStatus.New(response.StatusCode).At("url")
	}
	message, err := payload.Load(response.Body, false, io.Discard)
	return message, explain(ctx, err, request.URL.Host)
}

func explain(ctx context.Context, err error, host string) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		if source.ErrNotAllowed.Is(known) {
			return known.At("url")
		}
		return known
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return source.ErrCertificate.New(host, untrusted.Err.Error()).At("ca")
	}
	switch slow, ok := errors.AsType[net.Error](err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case ok && slow.Timeout():
		return source.ErrTimeout.New(host).At("url")
	}
	return ErrBroken.New().At("url")
}

// client keeps connections to an interface open between calls.
type client struct {
	*http.Client
	ca string
}

func (s *Service) clientFor(i Interface) *http.Client {
	kept, _ := s.clients.Load(i.Entry)
	if c, ok := kept.(*client); ok && c.ca == i.CA {
		return c.Client
	}
	trust := &tls.Config{MinVersion: tls.VersionTLS12}
	if i.CA != "" {
		trust.RootCAs = x509.NewCertPool()
		trust.RootCAs.AppendCertsFromPEM([]byte(i.CA))
	}
	c := &client{ca: i.CA, Client: &http.Client{
		Timeout: callTimeout,
		// A redirect could lead the secret to another server.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:     func(ctx context.Context, _, address string) (net.Conn, error) { return s.sources.Dial(ctx, address) },
			TLSClientConfig: trust, IdleConnTimeout: 15 * time.Second, MaxIdleConnsPerHost: 16, MaxConnsPerHost: 64, MaxResponseHeaderBytes: 64 << 10,
		},
	}}
	s.clients.Store(i.Entry, c)
	return c.Client
}
