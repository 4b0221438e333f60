package audit

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Limits on what a bundle may hold, far above what a node writes.
const (
	maxBlock = 256 << 20
	maxLine  = 1 << 20
)

// ErrTwice refuses a bundle that can be read in two ways.
var ErrTwice = fault.Define(fault.Invalid, "evidence.twice", "the bundle has a second file named %q", "证据包中有重名文件 %q")

// Evidence is an open bundle.
type Evidence struct {
	files fs.FS
	cover cover
}

// OpenEvidence reads a bundle's cover.
func OpenEvidence(r io.ReaderAt, size int64) (*Evidence, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, ErrDocument.New(evidenceNoun).Because(err)
	}
	// Of two files with one name, the auditor's unzip could show the one that was not checked.
	names := map[string]bool{}
	for _, file := range archive.File {
		name := strings.ToLower(path.Base(strings.ReplaceAll(file.Name, `\`, "/")))
		if names[name] {
			return nil, ErrTwice.New(file.Name)
		}
		names[name] = true
	}
	head, err := archive.Open(evidenceHead)
	if err != nil {
		return nil, ErrDocument.New(evidenceNoun).Because(err)
	}
	defer head.Close()
	e := &Evidence{files: archive}
	return e, readDocument(head, evidenceNoun, &e.cover)
}

// Chaincode is the name of the contract, as the bundle has it.
func (e *Evidence) Chaincode() string { return e.cover.Chaincode }

// Chain returns the bundle's blocks, or nil if it has none.
func (e *Evidence) Chain() Chain {
	if _, err := fs.Stat(e.files, evidenceBlocks); err != nil {
		return nil
	}
	return func(yield func(*common.Block, error) bool) {
		file, err := e.files.Open(evidenceBlocks)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		for in := bufio.NewReaderSize(file, 1<<20); ; {
			block := new(common.Block)
			err := protodelim.UnmarshalOptions{MaxSize: maxBlock}.UnmarshalFrom(in, block)
			if errors.Is(err, io.EOF) || !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// summed is what a bundle's lines under one anchor come to.
type summed struct {
	root        string
	first, last int // line numbers in the file
}

// sumLines takes each anchor's lines to be together and in order.
func (e *Evidence) sumLines(ctx context.Context) (map[string]summed, error) {
	file, err := e.files.Open(evidenceLines)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sums, in := map[string]summed{}, bufio.NewScanner(file)
	in.Buffer(nil, maxLine)
	var tree lake.Tree
	var anchor string
	var spelt bytes.Buffer
	number, speller := 0, lineEncoder(&spelt)
	end := func() {
		if count := int(tree.Rows()); count > 0 {
			sums[anchor], tree = summed{tree.Root(), number - count + 1, number}, lake.Tree{}
		}
	}
	for ; in.Scan() && ctx.Err() == nil; number++ {
		var line evidenceLine
		err := json.Unmarshal(in.Bytes(), &line)
		salt, saltErr := hex.DecodeString(line.Salt)
		// A line with a further or a repeated field would show people something other than what is hashed.
		spelt.Reset()
		if errors.Join(err, saltErr, speller.Encode(line)) != nil || len(salt) != len(lake.Salt{}) || !bytes.Equal(bytes.TrimSpace(spelt.Bytes()), in.Bytes()) {
			return nil, fmt.Errorf("line %d is not a line of a log as a node writes it", number+1)
		}
		if name := line.Log + " " + line.Anchor; name != anchor {
			if end(); sums[name].root != "" {
				return nil, fmt.Errorf("line %d is apart from the others of anchor %s", number+1, line.Anchor)
			}
			anchor = name
		}
		tree.Add(&lake.Row{Salt: lake.Salt(salt), Order: line.Time.UnixMicro(), Values: lake.Texts(line.Values...)})
	}
	end()
	return sums, in.Err()
}

// checkEvidence holds a bundle to its inquiry on the chain, and so shows what is missing as well as what is changed.
func (v *verification) checkEvidence(ctx context.Context, whole bool) error {
	if v.Evidence == nil || !whole {
		return nil
	}
	answered, err := v.index.Get(ledgerpb.InquiryKey(v.Evidence.cover.Inquiry))
	if inquiry := answered.GetInquiry(); inquiry.GetAnsweredAt() == 0 {
		v.found(PartLog, say("the chain has no answered inquiry %q, which the bundle claims to answer", "链上没有证据包所称的已答复调证请求 %q", v.Evidence.cover.Inquiry))
		return err
	}
	sums, err := v.Evidence.sumLines(ctx)
	if err != nil {
		v.found(PartLog, say("%s: %v", "%s：%v", evidenceLines, err))
		return nil
	}
	damaged, columns := v.Damaged, map[string][]string{}
	var lines, expired uint64
	err = eachAsked(v.index, answered, func(item index.Item) error {
		anchor := item.GetAnchor()
		columns[anchor.Kind] = anchor.Columns
		name, minute := anchor.Kind+" "+anchor.Id, time.UnixMilli(anchor.FirstAt).UTC().Truncate(time.Minute).Format(time.RFC3339)
		switch sum, present := sums[name]; {
		case !present && anchor.Count > 0 && trail.Lapsed(item.Record, time.Now()):
			expired++
		case !present && anchor.Count > 0:
			v.found(PartLog, say("the %d lines of the log %s under %s, from %s, are missing", "日志 %[2]s 中 %[3]s 下的 %[1]d 行（%[4]s 起）缺失", anchor.Count, anchor.Kind, item.Key, minute))
		case present && sum.root != anchor.Root:
			v.found(PartLog, say("lines %d to %d of %s are not the %d lines of the log %s under %s, from %s", "%[3]s 第 %[1]d 至 %[2]d 行与日志 %[5]s 中 %[6]s 下的 %[4]d 行（%[7]s 起）不符",
				sum.first, sum.last, evidenceLines, anchor.Count, anchor.Kind, item.Key, minute))
		default:
			v.Anchors, lines = v.Anchors+1, lines+anchor.Count
		}
		delete(sums, name)
		v.noteUnreadable(item)
		return ctx.Err()
	})
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		v.found(PartLog, say("lines %d to %d of %s are under no anchor of this inquiry", "%[3]s 第 %[1]d 至 %[2]d 行不属于本次调证的任何锚定记录", sums[name].first, sums[name].last, evidenceLines))
	}
	if err == nil && !maps.EqualFunc(columns, v.Evidence.cover.Columns, slices.Equal) {
		v.found(PartLog, say("%s does not name the logs' columns as their anchors do", "%s 所列的日志列名与锚定记录不符", evidenceHead))
	}
	if v.Damaged == damaged {
		v.checked(say("the evidence: all %d log lines under the %d anchors that %s asked of %s", "证据包：%[3]s 向 %[4]s 调取的 %[2]d 条锚定记录下的全部 %[1]d 行日志",
			lines, v.Anchors, answered.Key, answered.GetInquiry().Node))
	}
	if v.noteExpired(expired); len(v.Evidence.cover.Names) > 0 {
		v.skipped(say("the names of %d accounts, which are the node's word", "%d 个账号的姓名（以该节点的陈述为准）", len(v.Evidence.cover.Names)))
	}
	return err
}
