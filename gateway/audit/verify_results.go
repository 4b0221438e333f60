package audit

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/sandbox"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// checkResults holds the files that left sandboxes, or wait to, against the notes that their records
// cite, and adds them to recorded.
func (v *verification) checkResults(ctx context.Context, recorded map[string]bool) error {
	damaged := v.Damaged
	var checked, unchecked int
	err := v.index.Each(ledgerpb.ResultKey(""), func(item index.Item) error {
		result := item.GetSandboxResult()
		name := sandbox.BlobName(result.GetId())
		if kept, err := v.Lake.HasBlob(ctx, name); !kept {
			return v.foundIn(ctx, PartLake, item, err)
		}
		recorded["blobs/"+name] = true
		var digest string
		var err error
		if v.Notes != nil {
			digest, err = sandbox.FileDigest(ctx, v.Notes, result)
		}
		if digest == "" {
			unchecked++
			return v.foundIn(ctx, PartLake, item, err)
		}
		checked++
		return v.foundIn(ctx, PartLake, item, v.checkBlob(ctx, name, digest))
	})
	if checked > 0 && v.Damaged == damaged {
		v.checked(say("the files of %d sandbox results", "%d 个专库结果文件", checked))
	}
	if unchecked > 0 {
		v.skipped(say("the files of %d sandbox results, whose digests are in the database; the server's own check covers them",
			"%d 个专库结果文件，其摘要存于数据库（由服务器自检核验）", unchecked))
	}
	return err
}

func (v *verification) checkBlob(ctx context.Context, name, digest string) error {
	blob, err := v.Lake.OpenBlob(ctx, name, digest)
	if err == nil {
		return blob.Close()
	} else if kept, failure := v.Lake.HasBlob(ctx, name); !kept { // the server has just swept it
		return failure
	}
	return err
}
