package sandbox

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Limits on results, which a person has to review.
const (
	MaxResultRows  = 100_000
	MaxResultBytes = 64 << 20
	// MaxFiles is the most results whose files one grant has on the node.
	MaxFiles = 100

	maxReadTime = 45 * time.Second
	longestText = 4000
)

// Why a table cannot become a result.
var (
	ErrNoTable = fault.Define(fault.Invalid, "sandbox.no_table",
		"the schema work has no table or view %q with columns", "work 模式中没有名为 %q 且含有列的表或视图")
	ErrTooLarge = fault.Define(fault.Invalid, "sandbox.result_size",
		"a result has at most %d rows and %d MB, and is read within %d seconds; aggregate further, into a table",
		"结果不能超过 %d 行、%d MB，且须在 %d 秒内读完；请进一步汇总后存为表")
	ErrTooManyFiles = fault.Define(fault.Conflict, "sandbox.too_many_results",
		"the grant has %d results awaiting review or download; withdraw some", "该授权已有 %d 项结果待审核或待下载，请先撤回部分结果")
)

// Submission asks to take a table out of a sandbox.
type Submission struct {
	Table   string `json:"table" doc:"A table or view in the schema work"`
	Purpose string `json:"purpose" doc:"What it holds and what it is for, for the provider"`
}

// statement is the note that a result's record cites, and so what ties the record to one file.
type statement struct {
	Submission
	File string `json:"file"`
	Size int64  `json:"size"`
}

func checkText(problems *fault.List, field, text string, required bool) {
	if required && text == "" {
		problems.Add(fault.ErrRequired.New().At(field))
	} else if utf8.RuneCountInString(text) > longestText {
		problems.Add(fault.ErrTooLong.New(longestText).At(field))
	}
}

// Submit copies a table into a file, which nothing changes afterwards, and puts that before the provider.
func (s *Service) Submit(ctx context.Context, p access.Principal, grant string, in Submission) (Result, error) {
	outcome, err := s.platform.Ledger.Do(ctx, p, []any{grant, in}, func() (*ledgerpb.Command, error) {
		permit, b, err := s.enter(ctx, p, grant, 1)
		if err != nil {
			return nil, err
		}
		var problems fault.List
		said := statement{Submission: Submission{strings.TrimPrefix(strings.TrimSpace(in.Table), workSchema+"."), strings.TrimSpace(in.Purpose)}}
		checkText(&problems, "table", said.Table, true)
		checkText(&problems, "purpose", said.Purpose, true)
		if err := problems.Err(); err != nil {
			return nil, err
		}
		result := &ledgerpb.SandboxResult{Grant: grant, GrantRevision: permit.Revision}
		if result.Id, err = s.platform.NewID(ctx, ledgerpb.ResultKey); err != nil {
			return nil, err
		} else if err := s.reserveFile(ctx, b, result.Id); err != nil {
			return nil, err
		}
		if result.Rows, err = s.writeFile(ctx, permit, b, result.Id, &said); err == nil {
			result.Statement, err = s.platform.Notes.Save(ctx, said)
		}
		if err != nil {
			return nil, cmp.Or(err, s.removeFile(context.WithoutCancel(ctx), result.Id))
		}
		return &ledgerpb.Command{Body: &ledgerpb.Command_SubmitResult{SubmitResult: result}}, nil
	})
	if err != nil {
		return Result{}, err
	}
	return s.Result(ctx, p, strings.TrimPrefix(outcome.Key, ledgerpb.ResultKey("")))
}

// reserveFile comes before the file, so that none is left without a row.
func (s *Service) reserveFile(ctx context.Context, b box, id string) error {
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		if kept, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) FROM sandbox_files WHERE grant_id = $1", b.grant)); err != nil {
			return err
		} else if kept >= MaxFiles {
			return ErrTooManyFiles.New(kept)
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO sandbox_files (id, grant_id, scope, created_at) VALUES ($1, $2, $3, $4)", id, b.grant, store.JSON(b.scope), time.Now().UnixMilli())
		return err
	})
}

func tooLarge() *fault.Error {
	return ErrTooLarge.New(MaxResultRows, MaxResultBytes>>20, int(maxReadTime.Seconds())).At("table")
}

func (s *Service) writeFile(ctx context.Context, permit *sharing.Permit, b box, id string, said *statement) (rows uint64, err error) {
	session, err := s.connectReader(ctx, b, permit)
	if err != nil {
		return 0, err
	}
	defer session.Disconnect()
	blob, err := s.platform.Lake.CreateBlob(ctx, BlobName(id))
	if err != nil {
		return 0, err
	}
	defer blob.Abort()
	if err := session.LimitRow(MaxResultBytes, tooLarge()); err != nil {
		return 0, err
	}
	reading, stop := context.WithTimeout(ctx, maxReadTime)
	defer stop()
	if rows, err = copyTable(reading, session, said.Table, s.sharing.Watermark(permit), blob); errors.Is(err, context.DeadlineExceeded) {
		return 0, tooLarge()
	} else if err != nil {
		return 0, err
	}
	if said.File, said.Size, err = blob.Commit(); err != nil {
		return 0, err
	}
	// An erasure meanwhile has found no file to delete.
	erased, err := s.erasedSince(b.grant, b.scope)
	if erased {
		err = ErrLoading.New(b.grant)
	}
	return rows, err
}

// connectReader signs in with no more rights than the consumer has. Reading a view, or even planning
// a query on a table, can run the consumer's functions, and SET ROLE is something they could undo.
func (s *Service) connectReader(ctx context.Context, b box, permit *sharing.Permit) (*source.Session, error) {
	server, err := s.server(ctx, b.environment)
	if err != nil {
		return nil, err
	}
	secret := hex.EncodeToString(s.platform.Keys.DeriveAt(time.Now(), "sandbox reader "+b.grant))
	password, err := withPassword(secret)
	if err == nil {
		err = s.exec(ctx, b.environment, "", alter(b.reader(), admitting(leaseOf(permit))+password))
	}
	if err != nil {
		return nil, err
	}
	return s.dial(ctx, server.Address, b.name, workSchema, source.Credentials{User: b.reader(), Password: secret})
}

// copyTable writes CSV, in which a reviewer sees all that there is. It adds the watermark's column if the table lacks it.
func copyTable(ctx context.Context, session *source.Session, table string, mark watermark.Mark, to io.Writer) (rows uint64, err error) {
	if err := session.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"); err != nil {
		return 0, err
	}
	columns, err := session.Rows(ctx, `SELECT attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
		WHERE relnamespace = '`+workSchema+`'::regnamespace AND relname::text = `+source.Literal(source.PostgreSQL, table)+`
		AND relkind IN ('r', 'p', 'v', 'm') AND attnum > 0 AND NOT attisdropped ORDER BY attnum`)
	if err != nil {
		return 0, err
	} else if len(columns) == 0 {
		return 0, ErrNoTable.New(table).At("table")
	}
	names, quoted, cells, size := make([]string, len(columns)), make([]string, len(columns)), make([]string, len(columns)), 0
	for i, column := range columns {
		names[i], quoted[i] = column[0], session.Quote(column[0])
	}
	if mark != "" && !slices.ContainsFunc(names, watermark.IsColumn) {
		names, cells = append(names, view.OwnName(nil, watermark.ColumnName)), append(cells, string(mark))
	}
	file, err := tabular.NewWriter(to, tabular.CSV, names)
	if err != nil {
		return 0, err
	}
	err = session.Query(ctx, "SELECT "+strings.Join(quoted, ", ")+" FROM "+session.Qualify(table), func(values [][]byte) error {
		for i, value := range values {
			cells[i], size = string(value), size+len(value)+1
		}
		if rows++; rows > MaxResultRows || size > MaxResultBytes {
			return tooLarge()
		}
		return file.Write(cells)
	})
	if err != nil {
		return 0, err
	}
	return rows, file.Close()
}
