package sandbox

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// KeepFor is how long after its release a result can be downloaded.
const KeepFor = 30 * 24 * time.Hour

// Why a result's file cannot be had.
var (
	ErrNotReleased = fault.Define(fault.Conflict, "sandbox.not_released",
		"result %s has not been released: its state is %q", "专库结果 %s 未获放行，当前状态为“%s”")
	ErrGone = fault.Define(fault.Conflict, "sandbox.result_gone",
		"the file of result %s is no longer offered: it is old or was turned down, rows have been erased, or its grant has been narrowed or has ended",
		"专库结果 %s 的文件已不再提供：已过期、未获放行、数据已被依法删除，或授权已收窄、已终止")
)

// BlobName is where the lake keeps a result's file.
func BlobName(result string) string { return "results/" + result }

// FileDigest gives the digest that a result's record holds its file to, or "" if the node lacks the note.
func FileDigest(ctx context.Context, from *notes.Store, result *ledgerpb.SandboxResult) (string, error) {
	var said statement
	_, err := from.Get(ctx, result.GetStatement(), &said)
	return said.File, err
}

// file is the node's own record of a result's file.
type file struct {
	id, grant string
	scope     *scope
	created   int64
}

const selectFiles = "SELECT id, grant_id, scope, created_at FROM sandbox_files "

func scanFile(row store.Row) (f file, err error) {
	var scope []byte
	if err := row.Scan(&f.id, &f.grant, &scope, &f.created); err != nil {
		return file{}, err
	}
	return f, json.Unmarshal(scope, &f.scope)
}

// file returns the zero file if there is none.
func (s *Service) file(ctx context.Context, id string) (file, error) {
	f, err := scanFile(s.platform.DB.QueryRowContext(ctx, selectFiles+"WHERE id = $1", id))
	if errors.Is(err, sql.ErrNoRows) {
		return file{}, nil
	}
	return f, err
}

// offer is a result's file as the ledger itself describes it, for review and for leaving alike.
type offer struct {
	sharing.File
	state string
	scope *scope
	open  func(context.Context) (io.ReadCloser, error)
}

func (s *Service) offer(ctx context.Context, result Result) (offer, error) {
	records, err := s.platform.Ledger.Read(ctx, ledgerpb.ResultKey(result.ID))
	if err != nil {
		return offer{}, err
	}
	var said statement
	record := records[0].GetSandboxResult()
	found, err := s.platform.Notes.Get(ctx, record.GetStatement(), &said)
	f, fileErr := s.file(ctx, result.ID)
	if err := cmp.Or(err, fileErr); err != nil {
		return offer{}, err
	} else if !found || f.id == "" || record.Grant != result.Grant {
		return offer{}, ErrGone.New(result.ID)
	}
	return offer{
		sharing.File{Name: sink.FileName(said.Table, result.ID, ".csv"), Type: tabular.CSV.ContentType(), Size: said.Size}, record.State, f.scope,
		func(ctx context.Context) (io.ReadCloser, error) {
			return s.platform.Lake.OpenBlob(ctx, BlobName(result.ID), said.File)
		},
	}, nil
}

// Download gives a result's file: to the provider's approver for review, and to the consumer once it
// is released, for as long as the grant shows all that the sandbox did.
func (s *Service) Download(ctx context.Context, p access.Principal, id string) (sharing.File, error) {
	result, err := s.Result(ctx, p, id)
	if err != nil {
		return sharing.File{}, err
	} else if p.Agency != result.Consumer {
		o, err := s.review(ctx, p, result)
		o.Write = func(w io.Writer) error {
			return o.read(ctx, func(from io.Reader) error {
				_, err := io.Copy(w, from)
				return err
			})
		}
		return o.File, err
	}
	permit, err := s.admit(ctx, p, result.Grant, 0)
	if err != nil {
		return sharing.File{}, err
	}
	switch o, err := s.offer(ctx, result); {
	case err != nil:
		return sharing.File{}, err
	case o.state != rules.ResultReleased:
		return sharing.File{}, ErrNotReleased.New(id, rules.ResultStates.Label(o.state))
	case !s.scopeOf(permit).covers(o.scope):
		return sharing.File{}, ErrGone.New(id)
	default:
		return s.sharing.Leave(ctx, permit, o.File, o.open)
	}
}

func (s *Service) review(ctx context.Context, p access.Principal, result Result) (offer, error) {
	if err := p.Require(access.Approver); err != nil {
		return offer{}, err
	} else if p.Agency != result.Provider {
		return offer{}, rules.ErrOtherAgency.New()
	}
	return s.offer(ctx, result)
}

func (o offer) read(ctx context.Context, use func(io.Reader) error) error {
	from, err := o.open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // only read
	return use(from)
}

// Rows is a page of a result's file.
type Rows struct {
	Columns []string `json:"columns"`
	page.Of[[]string]
}

// Rows pages a result's file for the provider's approver.
func (s *Service) Rows(ctx context.Context, p access.Principal, id string, r page.Request) (shown Rows, err error) {
	result, err := s.Result(ctx, p, id)
	if err != nil {
		return Rows{}, err
	}
	o, err := s.review(ctx, p, result)
	if err != nil {
		return Rows{}, err
	}
	rows := page.Gather[[]string](r)
	err = o.read(ctx, func(from io.Reader) error {
		if _, err := io.CopyN(io.Discard, from, int64(len("\ufeff"))); err != nil {
			return err
		}
		lines := csv.NewReader(from)
		if shown.Columns, err = lines.Read(); err != nil {
			return err
		}
		for {
			row, err := lines.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			rows.Add(row)
		}
	})
	shown.Of = rows.Of
	return shown, err
}

// removeFile deletes the file before its row, so that none is left without one.
func (s *Service) removeFile(ctx context.Context, id string) error {
	if err := s.platform.Lake.RemoveBlob(ctx, BlobName(id)); err != nil {
		return err
	}
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM sandbox_files WHERE id = $1", id)
	return err
}

// sweepFiles deletes the files that can no longer leave.
func (s *Service) sweepFiles(ctx context.Context) error {
	files, err := store.All(ctx, s.platform.DB, scanFile, selectFiles)
	for _, f := range files {
		over, failure := s.over(ctx, f.grant)
		item, readErr := s.platform.Index.Get(ledgerpb.ResultKey(f.id))
		switch result := item.GetSandboxResult(); result.GetState() {
		case "": // its submission broke off, unless that is still under way
			over = over || readErr == nil && time.Since(instant(f.created)) > 24*time.Hour
		case rules.ResultReleased:
			over = over || time.Since(instant(result.Since)) > KeepFor
		case rules.ResultRefused, rules.ResultWithdrawn:
			over = true
		}
		erased, erasedErr := s.erasedSince(f.grant, f.scope)
		narrowed := func(permit *sharing.Permit, refusal error) bool {
			return refusal == nil && !s.scopeOf(permit).covers(f.scope)
		}
		if over || erased || narrowed(s.sharing.InForce(ctx, f.grant)) && narrowed(s.fresh(ctx, f.grant)) {
			failure = s.removeFile(ctx, f.id)
		}
		err = errors.Join(err, failure, readErr, erasedErr)
	}
	return err
}
